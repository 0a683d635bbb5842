import { withDeadline } from '../../platform/clock.ts';
import type { Turn } from './head.ts';
import { keys } from './keys.ts';
import { readMailbox } from './mailbox.ts';
import { isCancelled } from './next-step.ts';
import type { Work } from './work.ts';

/** Runs `task` with a signal that aborts if the user cancels, the worker must stop, or the time is up. */
export function untilCancelled<T>(
  { lease, signal: deadline }: Work,
  turn: Turn,
  ms: number,
  task: (signal: AbortSignal) => Promise<T>,
) {
  return withDeadline(deadline, ms, async (signal, stop) => {
    let cancelled = false;
    const watch = async () => {
      for await (const _ of lease.user.records.watch(keys.mailbox(lease.ref), signal)) {
        const mailbox = (await readMailbox(lease.user, lease.ref)).map(({ value }) => value);
        cancelled = mailbox.length === 0 || isCancelled(turn, mailbox);
        if (cancelled) return stop();
      }
    };
    // If watching fails, a cancellation is still seen before the next step.
    const watching = watch().catch(() => undefined);
    const result = await task(signal);
    stop();
    await watching;
    return { result, cancelled };
  });
}
