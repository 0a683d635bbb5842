import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTcpServer, type Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import pLimit from 'p-limit';
import { readUpTo } from '../../bounded-response.ts';
import { BOUNDS } from '../bounds.ts';
import type { Sent, ToRunner } from '../protocol.ts';
import { startAuthority } from './certificates.ts';
import { PORTS } from './system.ts';

type Request = Omit<Sent<'request'>, 'type' | 'opened'>;

export interface Proxy {
  respond(response: Extract<ToRunner, { type: 'response' }>, body: Buffer): void;
  /** Drops the requests of a command that has ended. */
  hangUp(): void;
}

/** Takes programs' HTTP and HTTPS requests on loopback, and passes each to the worker whole. It decides nothing. */
export async function startProxy(passOn: (request: Request, body: Buffer) => Promise<void>): Promise<Proxy> {
  const contextFor = await startAuthority();
  const waiting = new Map<number, { response: ServerResponse; done(): void }>();
  const inTurn = pLimit(BOUNDS.requestsAtOnce);
  let [lastId, commands] = [0, 0];

  const take = async (request: IncomingMessage, response: ServerResponse, command: number) => {
    const { bytes, whole } = await readUpTo(
      request.iterator({ destroyOnReturn: false }),
      BOUNDS.requestBytes,
    );
    if (!whole)
      return void response
        .writeHead(413, { connection: 'close' })
        .end(`Wakeful: a request may have ${BOUNDS.requestBytes} bytes.\n`);
    if (command !== commands) return;
    const id = ++lastId;
    const answered = new Promise<void>((done) => waiting.set(id, { response, done }));
    await passOn({ id, ...describe(request) }, bytes);
    await answered;
  };
  const http = createServer({ requestTimeout: 0 }, (request, response) => {
    inTurn(take, request, response, commands).catch(() => response.destroy());
  });
  const secure = (socket: Socket, host: string, greeting = '') =>
    contextFor(host).then(
      (secureContext) => {
        if (greeting) socket.write(greeting);
        http.emit(
          'connection',
          new TLSSocket(socket, { isServer: true, secureContext, ALPNProtocols: ['http/1.1'] }),
        );
      },
      () => socket.destroy(),
    );
  http.on('connect', ({ url = '', socket }: IncomingMessage) => {
    void secure(
      socket.on('error', ignore),
      url.replace(/:\d+$/, '').replace(/^\[|\]$/g, ''),
      'HTTP/1.1 200 OK\r\n\r\n',
    );
  });
  // Node's programs are led here by the preloaded script, and check no host name.
  const direct = createTcpServer(
    { pauseOnConnect: true },
    (socket) => void secure(socket.on('error', ignore), 'localhost'),
  );
  await Promise.all([
    once(http.listen(PORTS.proxy, '127.0.0.1'), 'listening'),
    once(direct.listen(PORTS.tls, '127.0.0.1'), 'listening'),
  ]);

  return {
    respond({ id, status, headers }, body) {
      const { response, done } = waiting.get(id) ?? {};
      waiting.delete(id);
      done?.();
      try {
        response?.writeHead(status, headers.flat()).end(body);
      } catch {
        response?.destroy();
      }
    },
    hangUp() {
      commands++;
      http.closeAllConnections();
      for (const { done } of waiting.values()) done();
      waiting.clear();
    },
  };
}

const ignore = () => undefined;

function describe({
  method = 'GET',
  url = '/',
  headers,
  headersDistinct,
  socket,
}: IncomingMessage): Omit<Request, 'id'> {
  const origin = `${socket instanceof TLSSocket ? 'https' : 'http'}://${headers.host}`;
  return {
    method,
    url: url.startsWith('/') ? origin + url : url,
    headers: Object.entries(headersDistinct).flatMap(([name, values = []]) =>
      values.map((value): [string, string] => [name, value]),
    ),
  };
}
