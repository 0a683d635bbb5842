import { createServer, type IncomingMessage, type Server } from 'node:http';
import { type WebSocket, WebSocketServer } from 'ws';
import { messageOf } from '../fault.ts';
import type { LaunchedRunner } from './bubblewrap.ts';
import { type Answer, bytesOf, cutWhenSilent, onText, SILENCE_MS, SOCKET_OPTIONS } from './door-protocol.ts';
import type { SandboxOffer } from './sandbox.ts';

const HOOKS = '/aws/lambda-microvms/runtime/v1/';

export interface DoorParts {
  launch(): LaunchedRunner;
  selfTest(): Promise<SandboxOffer>;
  log(line: string): void;
  silenceMs?: number;
}

/** The one program that a MicroVM serves: Lambda's lifecycle hooks, and a WebSocket to a runner. */
export class Door {
  readonly server: Server;
  readonly #parts: DoorParts;
  /** It resolves to what the self-test found wrong, if anything. It is unset in the snapshot, so every VM tests itself. */
  #tested: Promise<string | undefined> | undefined;
  /** The path of the first connection, which stands for one agent's generation. No other is ever served. */
  #owner: string | undefined;
  #socket: WebSocket | undefined;
  #runner: LaunchedRunner | undefined;

  constructor(parts: DoorParts) {
    this.#parts = parts;
    this.server = createServer(async (request, response) => {
      request.resume();
      response.writeHead(await this.#statusFor(request)).end();
    });
    new WebSocketServer({ server: this.server, ...SOCKET_OPTIONS }).on('connection', (socket, { url }) => {
      socket.on('error', () => socket.terminate());
      void this.#admit(socket, url ?? '');
    });
  }

  async #statusFor({ method, url }: IncomingMessage): Promise<number> {
    switch (`${method} ${url}`) {
      case `POST ${HOOKS}ready`:
      case 'GET /awake':
        return 200;
      // Lambda calls this on a trial VM, so an image whose sandbox cannot work fails its deployment.
      case `POST ${HOOKS}validate`:
        return (await this.#test()) === undefined ? 200 : 500;
      // Lambda wants this hook to be quick, so the first connection waits for the result instead.
      case `POST ${HOOKS}run`:
        this.#tested ??= this.#test();
        return 200;
      // No connection survives a suspension, and a command must not go on when the VM resumes.
      case `POST ${HOOKS}suspend`:
        this.#socket?.terminate();
        return 200;
      default:
        return 404;
    }
  }

  async #test(): Promise<string | undefined> {
    const offer = await this.#parts.selfTest().catch((error: unknown) => ({ unavailable: messageOf(error) }));
    const problem = 'unavailable' in offer ? offer.unavailable : undefined;
    this.#parts.log(problem ?? 'The self-test passed.');
    return problem;
  }

  async #admit(socket: WebSocket, owner: string): Promise<void> {
    this.#owner ??= owner;
    if (owner !== this.#owner) return closeWith(socket, 'refused This machine serves another agent.');

    this.#tested ??= this.#test();
    const problem = await this.#tested;
    if (problem !== undefined) return closeWith(socket, `refused ${problem}`);
    if (this.#socket) return closeWith(socket, 'busy');
    if (socket.readyState !== socket.OPEN) return;

    try {
      this.#relay(socket, this.#runner ?? this.#launch());
    } catch (error) {
      closeWith(socket, `refused ${messageOf(error)}`);
    }
  }

  #launch(): LaunchedRunner {
    const runner = this.#parts.launch();
    runner.stream.on('error', () => runner.kill());
    void runner.ended.then(() => {
      if (this.#runner !== runner) return;
      this.#runner = undefined;
      this.#socket?.close();
    });
    this.#runner = runner;
    return runner;
  }

  /** The runner outlives the connection only if the worker says `keep`. */
  #relay(socket: WebSocket, runner: LaunchedRunner): void {
    const bytes = bytesOf(socket);
    let isAttached = true;
    const detach = async (keep: boolean) => {
      if (!isAttached) return;
      isAttached = false;
      runner.stream.unpipe(bytes);
      bytes.unpipe(runner.stream).destroy();
      if (!keep) {
        this.#runner = undefined;
        runner.kill();
        await runner.ended;
      }
      this.#socket = undefined;
      socket.resume();
      closeWith(socket, 'done');
    };

    this.#socket = socket;
    say(socket, 'ready');
    bytes.pipe(runner.stream, { end: false });
    runner.stream.pipe(bytes, { end: false });
    cutWhenSilent(socket, this.#parts.silenceMs ?? SILENCE_MS);
    socket.once('close', () => detach(false));
    onText(socket, (text) => {
      if (text === 'ping') return say(socket, 'pong');
      // A runner that has not yet been given all its bytes would take the next loan's as the rest of them.
      void detach(text === 'keep' && bytes.readableLength === 0);
    });
  }
}

function say(socket: WebSocket, answer: Answer): void {
  socket.send(answer, () => undefined);
}

function closeWith(socket: WebSocket, answer: Answer): void {
  say(socket, answer);
  socket.close();
}
