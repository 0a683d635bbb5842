import { z } from 'zod';
import { LoopEvent, type RunEvent } from './events.ts';
import { MAX_NOTICES } from './message-outcome.ts';
import { Notice } from './notice.ts';
import { type Receipt, Receipts, withReceipts } from './receipts.ts';

/** What a turn has done so far. Its `notices` are those that were only published, and are not the run's. */
export const Done = Receipts.extend({ notices: z.array(Notice).optional() });
export type Done = z.infer<typeof Done>;

/** Adds a step: the receipts of its call, and what its tool or its hooks published. */
export function doneAfter(before: Done | undefined, events: RunEvent[] = [], ofCall: Receipt[] = []): Done {
  const published = events
    .filter(({ type }) => type === 'notice')
    .flatMap((one) => Notice.safeParse(one).data ?? []);
  const notices = [...(before?.notices ?? []), ...published].slice(-MAX_NOTICES);
  return {
    ...withReceipts(before ?? {}, [...ofCall, ...events.filter((one) => !LoopEvent.safeParse(one).success)]),
    notices: notices.length > 0 ? notices : undefined,
  };
}
