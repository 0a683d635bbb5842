import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 15;

let busySince: number | undefined;

/**
 * Lets other requests in if this thread has been busy for a while. A long loop needs it when its steps never
 * wait: local storage answers at once, and a settled promise does not let the event loop turn.
 */
export async function giveWay(): Promise<void> {
  while (busySince !== undefined && performance.now() - busySince > SLICE_MS) await setImmediate();
  if (busySince !== undefined) return;
  busySince = performance.now();
  globalThis.setImmediate(() => {
    busySince = undefined;
  });
}
