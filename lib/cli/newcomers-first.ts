import type { RequestListener, Server } from 'node:http';
import { setImmediate } from 'node:timers/promises';

/** As many connections as Node lets wait. Requests go on after so many passes, whoever is still arriving. */
const MAX_PASSES = 511;

/**
 * Node accepts one connection in each pass of its event loop. On a busy server a pass is long, so a newcomer would
 * wait seconds while those who are connected are served again and again. This holds requests until nobody is waiting.
 */
export function serveNewcomersFirst(http: Server, listener: RequestListener): void {
  let hasArrived = false;
  let accepting: Promise<void> | undefined;

  const acceptAll = async () => {
    await setImmediate();
    for (let pass = 0; hasArrived && pass < MAX_PASSES; pass++) {
      hasArrived = false;
      await setImmediate();
    }
    accepting = undefined;
  };
  http.on('connection', () => {
    hasArrived = true;
    accepting ??= acceptAll();
  });
  http.on('request', async (request, response) => {
    if (accepting) await accepting;
    if (!request.socket.destroyed) listener(request, response);
  });
}
