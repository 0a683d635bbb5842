import { WebSocket } from 'ws';
import { SECOND } from '../../clock.ts';
import {
  bytesOf,
  cutWhenSilent,
  onText,
  PING_MS,
  type Request,
  SILENCE_MS,
  SOCKET_OPTIONS,
} from '../../sandbox/door-protocol.ts';
import type { Loan } from '../../sandbox/sandbox.ts';
import { AUTH_HEADER } from './microvm-api.ts';

/** The door's first answer may wait for a machine to resume, and for its self-test. */
const GREETING_MS = 45 * SECOND;

const FAREWELL_MS = 10 * SECOND;

export interface DoorAddress {
  endpoint: string;
  /** What the machine is bound to. Its door serves no other. */
  key: string;
  authToken: string;
}

export interface Connection {
  stream: Loan['stream'];
  /** Returns whether the door confirmed that it has done as it was asked. */
  close(options: { keep: boolean }): Promise<boolean>;
}

export type Greeting =
  | { kind: 'ready'; connection: Connection }
  | { kind: 'refused'; reason: string }
  /** The machine is starting, has ended, or is still serving a dead worker. */
  | { kind: 'unreachable'; detail: string };

export function knock(address: DoorAddress, signal: AbortSignal): Promise<Greeting> {
  const headers = { [AUTH_HEADER]: address.authToken };
  const socket = new WebSocket(new URL(`/runner/${address.key}`, address.endpoint), {
    ...SOCKET_OPTIONS,
    headers,
  });
  const giveUp = () => socket.terminate();
  const timer = setTimeout(giveUp, GREETING_MS);
  signal.addEventListener('abort', giveUp);

  return new Promise<Greeting>((resolve) => {
    socket.on('error', ({ message }) => resolve({ kind: 'unreachable', detail: message }));
    socket.once('close', () => resolve({ kind: 'unreachable', detail: 'It closed the connection.' }));
    // The runner's first bytes may be in the same packet, so the stream is made before this listener returns.
    socket.once('message', (data) => {
      const text = data.toString();
      if (text === 'ready') return resolve({ kind: 'ready', connection: connectionOver(socket, address) });
      const reason = /^refused (.*)/s.exec(text)?.[1];
      resolve(reason ? { kind: 'refused', reason } : { kind: 'unreachable', detail: 'It is busy.' });
      giveUp();
    });
  }).finally(() => {
    clearTimeout(timer);
    signal.removeEventListener('abort', giveUp);
  });
}

function connectionOver(socket: WebSocket, address: DoorAddress): Connection {
  const stream = bytesOf(socket);
  const say = (request: Request) => socket.send(request, () => undefined);
  const pings = setInterval(() => {
    say('ping');
    void keepAwake(address);
  }, PING_MS);
  cutWhenSilent(socket, SILENCE_MS, () => socket.isPaused);

  const confirmed = new Promise<boolean>((resolve) => {
    onText(socket, (text) => text === 'done' && resolve(true));
    socket.once('close', () => {
      clearInterval(pings);
      // The stream ends as that of a runner that has died does: its last bytes are read, and then it closes.
      stream.once('end', () => stream.destroy()).push(null);
      resolve(false);
    });
  });

  return {
    stream,
    async close({ keep }) {
      const isWhole = !stream.destroyed && stream.writableLength === 0;
      stream.destroy();
      socket.resume();
      say(keep && isWhole ? 'keep' : 'end');
      const timer = setTimeout(() => socket.terminate(), FAREWELL_MS);
      const result = await confirmed;
      clearTimeout(timer);
      socket.terminate();
      return result;
    },
  };
}

/** Lambda measures idleness by requests, and does not say that the messages of an open WebSocket count. */
async function keepAwake({ endpoint, authToken }: DoorAddress): Promise<void> {
  const options = { headers: { [AUTH_HEADER]: authToken }, signal: AbortSignal.timeout(PING_MS) };
  await fetch(new URL('/awake', endpoint), { ...options, redirect: 'error' })
    .then((response) => response.body?.cancel())
    .catch(() => undefined);
}
