import { z } from 'zod';
import { type Clock, DAY } from '../../platform/clock.ts';
import { isBackground } from '../../platform/platform.ts';
import type { SessionRef } from './keys.ts';

/** What a background run inherits from whoever started it. */
export const RunOrigin = z.object({
  /** The conversation in which the owner will read and answer what the run sends. */
  replyTo: z.object({ agent: z.string(), session: z.string() }),
  /** Runs with the same budget group share one spending cap. */
  budgetGroup: z.string(),
  /** Every agent that the work has passed through. What binds any of them binds the run. */
  agents: z.array(z.string()),
  /** The schedule that the run is working for. */
  schedule: z.string().optional(),
  /** The number of that schedule's occurrence. */
  occurrence: z.number().optional(),
  /** The work is done on the small model, and so is all that it hands on. */
  model: z.literal('small').optional(),
  /** The background session whose final reply is sent to the owner. Work that it hands on has other sessions. */
  replyFrom: z.string().optional(),
  /** `news`: a message that says nothing new is not sent. `wanted`: the owner chose this moment, quiet or not. */
  sends: z.enum(['news', 'wanted']).optional(),
  /** The follow-ups that the run was woken for, and whether one of them was its only reason. */
  followUps: z.object({ ids: z.array(z.string()), isSole: z.boolean() }).optional(),
});
export type RunOrigin = z.infer<typeof RunOrigin>;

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

/** Upgrades a record from format 1, in which the origin is stored as `errand` and the budget group as `purse`. */
export function withOriginRenamed(old: unknown): Record<string, unknown> {
  const { errand: before, ...rest } = z.looseObject({ errand: z.looseObject({}).optional() }).parse(old);
  return { ...rest, origin: before && { ...before, budgetGroup: before.purse } };
}

/** The origin of a run that nothing else started, such as a chat turn. */
export function ownOrigin({ agent, session }: SessionRef, runId: string): RunOrigin {
  return { replyTo: { agent, session }, budgetGroup: runId, agents: [agent] };
}
