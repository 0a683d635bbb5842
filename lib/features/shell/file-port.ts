// How a command, in its worker thread, reads the workspace's files from the main thread.
import type { MessagePort } from 'node:worker_threads';

type Load = (path: string) => Promise<Uint8Array | undefined>;

interface Reply {
  path: string;
  body: Uint8Array | undefined;
}

/** Answers each request on the port. `load` must not reject. */
export function serveFiles(port: MessagePort, load: Load): void {
  port.on('message', async (path: string) => {
    const reply: Reply = { path, body: await load(path) };
    port.postMessage(reply);
  });
}

/** The other end of `serveFiles`. Each file is asked for once. */
export function filesThrough(port: MessagePort): Load {
  const asked = new Map<string, Promise<Uint8Array | undefined>>();
  const waiting = new Map<string, (body: Uint8Array | undefined) => void>();
  port.on('message', ({ path, body }: Reply) => waiting.get(path)?.(body));
  return (path) => {
    const body =
      asked.get(path) ??
      new Promise((resolve) => {
        waiting.set(path, resolve);
        port.postMessage(path);
      });
    asked.set(path, body);
    return body;
  };
}
