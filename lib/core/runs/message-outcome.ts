import { z } from 'zod';
import { Trust } from '../workspace/labels.ts';
import { Notice } from './notice.ts';
import { Receipts } from './receipts.ts';

export const MAX_NOTICES = 20;

/**
 * What became of a message, kept with it for good. Every message of a turn has the status. One has the rest: the
 * reply, or with no reply the message that began the turn. No model is shown any of it.
 */
export const MessageOutcome = z.object({
  status: z.enum(['succeeded', 'failed', 'cancelled']),
  error: Notice.optional(),
  notices: z.array(Notice).optional(),
  ...Receipts.shape,
  /** Set if the turn had read outside text, which its notices and receipts may then hold. */
  trust: Trust.extract(['untrusted']).optional(),
});
export type MessageOutcome = z.infer<typeof MessageOutcome>;

export type TurnReport = Omit<MessageOutcome, 'status'>;

/** An error's `detail` is for an operator, and stays in the run. */
export function reportOf(
  { error, notices: ofRun, trust }: { error: Notice | null; notices: Notice[]; trust: Trust },
  { receipts, receiptsLeftOut, notices: published = [] }: Receipts & { notices?: Notice[] },
): TurnReport {
  const notices = [
    ...published.filter(({ message }) => !ofRun.some((one) => one.message === message)),
    ...ofRun,
  ];
  return {
    error: error ? Notice.parse(error) : undefined,
    // The last notices are the turn's ending, such as its request for approval.
    notices: notices.length > 0 ? notices.slice(-MAX_NOTICES) : undefined,
    receipts,
    receiptsLeftOut,
    trust: trust === 'untrusted' ? trust : undefined,
  };
}
