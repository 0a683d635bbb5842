// What a worker and the door of a MicroVM say to each other. Binary messages are the runner's bytes, and text messages are these.
import { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import { SECOND } from '../clock.ts';

/** Lambda's endpoint forwards to this port unless a request names another. */
export const DOOR_PORT = 8080;

/** The worker's messages. After `keep` or `end`, the door answers `done` and closes. */
export type Request = 'ping' | 'keep' | 'end';

/** The door's messages. Its first is `ready`, `busy`, or `refused` followed by the reason. */
export type Answer = 'ready' | 'busy' | `refused ${string}` | 'pong' | 'done';

/** These pings are messages, because a proxy may answer WebSocket's own pings itself. */
export const PING_MS = 10 * SECOND;

/** Each side takes the other for dead after this long with no message. */
export const SILENCE_MS = 30 * SECOND;

/** Small messages keep a ping from waiting long behind one, on a link of about 1 MB a second. */
const MESSAGE_BYTES = 64 * 1024;

export const SOCKET_OPTIONS = { maxPayload: MESSAGE_BYTES, perMessageDeflate: false };

export function onText(socket: WebSocket, listener: (text: string) => void): void {
  socket.on('message', (data, isBinary) => isBinary || listener(data.toString()));
}

/** The socket's binary messages as a stream, with backpressure both ways. Its user decides when each of the two ends. */
export function bytesOf(socket: WebSocket): Duplex {
  const stream = new Duplex({
    read: () => socket.resume(),
    write(chunk: Buffer, _encoding, done) {
      let start = 0;
      for (; chunk.length - start > MESSAGE_BYTES; start += MESSAGE_BYTES)
        socket.send(chunk.subarray(start, start + MESSAGE_BYTES));
      socket.send(chunk.subarray(start), done);
    },
  });
  // A write fails only on a socket that is closing, which the writer's callback and the `close` event both report.
  stream.on('error', () => undefined);
  socket.on('message', (data, isBinary) => {
    if (isBinary && !stream.destroyed && !stream.push(data)) socket.pause();
  });
  return stream;
}

/** Cuts the connection once nothing has come for `ms`, unless `excused` says that the fault is on this side. */
export function cutWhenSilent(socket: WebSocket, ms: number, excused = () => false): void {
  const timer = setTimeout(() => (excused() ? timer.refresh() : socket.terminate()), ms);
  socket.on('message', () => timer.refresh()).once('close', () => clearTimeout(timer));
}
