import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';

/**
 * Stands in for one MicroVM: the real door from the image's source, in a process of its own on loopback, behind an
 * endpoint that wants a token. It is no VM: its programs are this machine's, and suspending it stops only the door.
 */
export class Microvm {
  id = `microvm-${randomUUID()}`;
  state = 'PENDING';
  /** The requests that the endpoint has passed on, as `METHOD /path`. */
  requests = [];
  hooks = [];
  #tokens = new Map();
  #sockets = new Set();

  constructor(image, input, now) {
    Object.assign(this, { image, input, now, startedAt: now(), heardAt: now() });
  }

  /** As on Lambda, this returns before the machine can answer. */
  async start(environment) {
    this.proxy = createServer((incoming, outgoing) => this.#pass(incoming, outgoing));
    this.proxy.on('upgrade', (incoming, socket) => this.#tunnel(incoming, socket));
    await once(this.proxy.listen(0, '127.0.0.1').unref(), 'listening');
    this.endpoint = `http://127.0.0.1:${this.proxy.address().port}`;
    this.#boot(environment).catch((error) => this.terminate(error.message));
    return this;
  }

  async #boot(environment) {
    const { folder, EnvironmentVariables } = this.image;
    const [, script, , port] = JSON.parse(
      /^CMD (.*)/m.exec(readFileSync(join(folder, 'Dockerfile'), 'utf8'))[1],
    );
    const env = Object.fromEntries(EnvironmentVariables.map(({ Key, Value }) => [Key, Value]));
    this.guestPort = Number(port);
    // conda-forge's Node 24 needs libraries beside it, which a runner cannot see.
    this.door = spawn(process.execPath, [join(folder, basename(script)), '127.0.0.1', '0'], {
      env: { PATH: process.env.PATH, ...env, ...environment },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    void text(this.door.stderr).then((errors) => this.terminate(`The application exited. ${errors}`));
    const [line] = await once(createInterface(this.door.stdout), 'line');
    this.port = JSON.parse(line).port;
    await this.hook('ready');
    await this.hook('run');
    if (this.state === 'PENDING') this.state = 'RUNNING';
  }

  /** Lambda calls only the hooks that the image enables, on the port that it names. */
  async hook(name) {
    const { Port, MicrovmHooks, MicrovmImageHooks } = this.image.Hooks;
    if ({ ...MicrovmHooks, ...MicrovmImageHooks }[name[0].toUpperCase() + name.slice(1)] !== 'ENABLED')
      return;
    const url = `http://127.0.0.1:${this.port}/aws/lambda-microvms/runtime/v1/${name}`;
    const { status } = await fetch(url, { method: 'POST', body: JSON.stringify({ microvmId: this.id }) });
    if (Port !== this.guestPort || status !== 200) throw new Error(`The ${name} hook answered ${status}.`);
    this.hooks.push(name);
  }

  issueToken({ expirationInMinutes, allowedPorts }) {
    const token = randomUUID();
    this.#tokens.set(token, {
      until: this.now() + expirationInMinutes * 60_000,
      ports: allowedPorts.map(({ port }) => port),
    });
    return token;
  }

  /** Does what the idle policy and the lifetime call for at the present time. */
  async age() {
    const { idlePolicy, maximumDurationInSeconds } = this.input;
    const idleSeconds = (this.now() - this.heardAt) / 1000 - idlePolicy.maxIdleDurationSeconds;
    if (this.now() - this.startedAt >= maximumDurationInSeconds * 1000)
      this.terminate('Its lifetime is over.');
    if (idleSeconds >= idlePolicy.suspendedDurationSeconds) this.terminate('It was suspended for too long.');
    if (idleSeconds < 0 || this.state !== 'RUNNING') return;
    this.state = 'SUSPENDING';
    await this.hook('suspend').catch((error) => this.terminate(error.message));
    if (this.state !== 'SUSPENDING') return;
    for (const socket of this.#sockets) socket.destroy();
    this.door.kill('SIGSTOP');
    this.state = 'SUSPENDED';
  }

  terminate(reason) {
    if (this.state === 'TERMINATED') return;
    Object.assign(this, { state: 'TERMINATED', stateReason: reason });
    this.door?.kill('SIGKILL');
    for (const socket of this.#sockets) socket.destroy();
  }

  close() {
    this.terminate('The rehearsal is over.');
    this.proxy.close().closeAllConnections();
  }

  /** Returns the status with which the endpoint refuses a request, if it does. */
  async #refusal({ method, url, headers }) {
    const token = this.#tokens.get(headers['x-aws-proxy-auth']);
    const port = Number(headers['x-aws-proxy-port'] ?? 8080);
    if (!token || token.until <= this.now() || !token.ports.includes(port)) return 403;
    await this.age();
    if (this.state === 'SUSPENDED' && this.input.idlePolicy.autoResumeEnabled) {
      this.door.kill('SIGCONT');
      this.state = 'RUNNING';
    }
    if (this.state !== 'RUNNING' || port !== this.guestPort) return 502;
    this.heardAt = this.now();
    this.requests.push(`${method} ${url}`);
    return undefined;
  }

  async #pass(incoming, outgoing) {
    const status = await this.#refusal(incoming);
    if (status) return void outgoing.writeHead(status).end();
    const onward = request({
      host: '127.0.0.1',
      port: this.port,
      method: incoming.method,
      path: incoming.url,
    });
    onward.on('response', (answer) => answer.pipe(outgoing.writeHead(answer.statusCode)));
    incoming.pipe(onward.on('error', () => outgoing.destroy()));
  }

  async #tunnel(incoming, socket) {
    socket.on('error', () => undefined);
    const status = await this.#refusal(incoming);
    if (status) return void socket.end(`HTTP/1.1 ${status} Refused\r\nContent-Length: 0\r\n\r\n`);
    const headers = Object.entries(incoming.headers).filter(([name]) => !name.startsWith('x-aws-proxy-'));
    const onward = connect({ host: '127.0.0.1', port: this.port, noDelay: true });
    onward.write(
      [`GET ${incoming.url} HTTP/1.1`, ...headers.map((header) => header.join(': ')), '', ''].join('\r\n'),
    );
    this.#sockets.add(socket);
    pipeline(socket, onward, socket, () => this.#sockets.delete(socket));
  }
}
