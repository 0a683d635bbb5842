// How a command, in its worker thread, reads files and makes requests through the main thread.
import type { MessagePort } from 'node:worker_threads';

export interface Request {
  method: string;
  url: string;
  headers: [string, string][];
  body: Uint8Array;
}

/** Neither function may reject. */
export interface Calls {
  read(path: string): Promise<Uint8Array | undefined>;
  request(request: Request): Promise<{ status: number; headers: [string, string][]; body: Uint8Array }>;
}

type Call = { id: number } & ({ path: string } | { request: Request });

export function serveCalls(port: MessagePort, calls: Calls): void {
  port.on('message', async (call: Call) => {
    port.postMessage({
      id: call.id,
      answer: await ('path' in call ? calls.read(call.path) : calls.request(call.request)),
    });
  });
}

/** The other end of `serveCalls`. Each file is asked for once. */
export function callsThrough(port: MessagePort): Calls {
  const waiting = new Map<number, (answer: never) => void>();
  port.on('message', ({ id, answer }: { id: number; answer: never }) => waiting.get(id)?.(answer));
  const call = <Answer>(what: { path: string } | { request: Request }) =>
    new Promise<Answer>((resolve) => {
      const id = waiting.size;
      waiting.set(id, resolve);
      port.postMessage({ id, ...what });
    });
  const files = new Map<string, ReturnType<Calls['read']>>();
  return {
    read(path) {
      const body = files.get(path) ?? call<Uint8Array | undefined>({ path });
      files.set(path, body);
      return body;
    },
    request: (request) => call({ request }),
  };
}
