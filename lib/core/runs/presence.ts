import { withDeadline } from '../../platform/clock.ts';
import type { Turn } from './head.ts';
import type { Work } from './work.ts';

/** Returns a function that is told each step's turn, and keeps the `whileAnswering` hooks running for that turn alone. */
export function presenceIn({
  lease: { user },
  features,
  settings,
  signal: parent,
}: Work): (turn: Turn | null) => void {
  let current: { run: string; stop(): void } | undefined;
  return (turn) => {
    if (turn?.runs[0].id === current?.run) return;
    current?.stop();
    current = undefined;
    const via = turn?.via;
    if (!via) return;
    void withDeadline(parent, Number.POSITIVE_INFINITY, (signal, stop) => {
      current = { run: turn.runs[0].id, stop };
      return Promise.allSettled(
        features.map((one) => one.whileAnswering?.({ user, settings, features, signal }, via)),
      );
    });
  };
}
