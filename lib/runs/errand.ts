import { z } from 'zod';
import { type Clock, DAY } from '../platform/clock.ts';
import { isBackground } from '../platform/platform.ts';
import type { SessionRef } from './keys.ts';

/** What a background run inherits from whoever started it. */
export const Errand = z.object({
  /** The conversation in which the owner will read and answer what it sends. */
  replyTo: z.object({ agent: z.string(), session: z.string() }),
  /** Runs with the same purse share one spending cap. */
  purse: z.string(),
  /** Every agent that the work has passed through. What binds any of them binds the run. */
  agents: z.array(z.string()),
  /** The schedule that it is working for. */
  schedule: z.string().optional(),
  /** `news`: a message that says nothing new is not sent. `wanted`: the owner chose this moment, quiet or not. */
  sends: z.enum(['news', 'wanted']).optional(),
});
export type Errand = z.infer<typeof Errand>;

/** A background run's own records are working notes. What came of it is kept elsewhere. */
export const BACKGROUND_KEPT_MS = 30 * DAY;

export function expiryIn({ session }: SessionRef, { clock }: { clock: Clock }): number | undefined {
  return isBackground(session) ? clock.now() + BACKGROUND_KEPT_MS : undefined;
}

/** Erasure finds runs through the history, so that must outlast them, however late DynamoDB removes each. */
export function historyExpiryIn(ref: SessionRef, user: { clock: Clock }): number | undefined {
  const expiry = expiryIn(ref, user);
  return expiry && expiry + BACKGROUND_KEPT_MS;
}
