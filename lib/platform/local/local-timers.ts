import { pause, SECOND, type SimulatedClock } from '../clock.ts';
import { errorFields, type Log } from '../log.ts';
import { oneAtATime } from '../one-at-a-time.ts';
import type { LocalPlatform } from './local-platform.ts';

const TICK_MS = SECOND;

/** Does the work now and after each pause, until the signal aborts. */
export async function repeat(
  work: () => Promise<unknown>,
  pauseMs: number,
  log: Log,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    await work().catch((error: unknown) => log('error', 'sweep.failed', errorFields(error)));
    await pause(pauseMs, signal);
  }
}

/** Stands in for the Scheduler's tick and the table's TTL. */
export function tick(
  platform: LocalPlatform,
  sweep: () => Promise<unknown>,
  signal: AbortSignal,
): Promise<void> {
  return repeat(
    () => sweep().then(() => platform.table.removeExpired(platform.clock.now())),
    TICK_MS,
    platform.log,
    signal,
  );
}

/**
 * Returns a function that moves a simulated clock forward, stopping at each due time until all the work
 * there is done. Calls to it take their turn.
 */
export function clockMover(
  platform: LocalPlatform,
  clock: SimulatedClock,
  sweep: () => Promise<unknown>,
): (ms: number) => Promise<number> {
  const inTurn = oneAtATime();
  const advance = async (ms: number) => {
    const target = clock.now() + ms;
    await platform.queue.idle();
    for (
      let due = platform.table.earliestDue();
      due !== undefined && due <= target;
      due = platform.table.earliestDue()
    ) {
      clock.moveTo(due);
      await sweep();
      await platform.queue.idle();
    }
    clock.moveTo(target);
    return target;
  };

  return (ms) => inTurn(() => advance(ms));
}
