import type { Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { announce } from '../accounts/announcements.ts';
import { putOnTrail } from '../accounts/trail.ts';

/** What became of one attempt to bring a message to its owner. */
export type DeliveryOutcome = {
  agent: string;
  /** The id of the inbox item, or of the run whose reply it is. */
  message?: string;
  kind?: string;
  schedule?: string;
  /** `inbox`, a push platform, or a channel. `push` stands for all platforms. */
  via: string;
  device?: string;
  outcome:
    | 'held'
    | 'stored'
    /** The push or chat service has accepted it. None says whether it was shown. */
    | 'sent'
    | 'retrying'
    | 'no_device'
    /** The device or the chat is no longer the user's. */
    | 'gone'
    | 'refused'
    /** It may have arrived, and so was not sent again. */
    | 'unsure'
    | 'given_up';
  /** A code or a status. */
  why?: string;
};

/** The writes that record, log and announce an outcome. */
export function noteDelivery(user: UserScope, { outcome, ...more }: DeliveryOutcome): Write[] {
  const facts = { outcome, ...more };
  const isUsual = ['held', 'stored', 'sent', 'no_device'].includes(outcome);
  return [
    putOnTrail(user, 'deliveries', facts, [isUsual ? 'info' : 'warn', 'delivery']),
    ...announce(user, 'delivery.updated', facts),
  ];
}
