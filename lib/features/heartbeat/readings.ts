import { z } from 'zod';
import { putJob } from '../../core/runs/job.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { DAY, HOUR, MINUTE } from '../../platform/clock.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { recordType, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { Entry } from './meaning.ts';
import type { Section } from './outline.ts';

/** The waits after each try at a section that left lines unread. After the last, it waits for the user. */
const BACK_OFF_MS = [5 * MINUTE, HOUR, 12 * HOUR];
/** A model that has answered this often, and still leaves lines unread, is not asked again about them. */
const MAX_ANSWERS = 3;

/** After this many readings in 24 hours, the rest are spaced out, since a beat may itself edit the file. */
const PROMPT_READINGS = 6;
const SPACING_MS = 2 * HOUR;

/** The limit on one call. */
export const READING_MS = 2 * MINUTE;

const Tries = z.object({
  count: z.number(),
  answers: z.number(),
  at: z.number(),
  /** Every line of the section has its meaning. */
  complete: z.boolean(),
});
export type Tries = z.infer<typeof Tries>;

/** What the small model has made of HEARTBEAT.md. It has digests and timings, and none of the file's words. */
export const Readings = z.object({
  /** A line keeps its meaning while its changed section waits to be read again. */
  entries: z.array(Entry),
  /** By the digest of the section. */
  tries: z.record(z.string(), Tries),
  /** When each call of the last 24 hours began. */
  calls: z.array(z.number()),
  /** When the call that is under way began. */
  busySince: z.number().nullable(),
  /** The owner has asked for a new reading, so it waits for no limit. */
  asked: z.boolean(),
});
export type Readings = z.infer<typeof Readings>;

export const NO_READINGS: Readings = { entries: [], tries: {}, calls: [], busySince: null, asked: false };
export const ReadingsRecord = recordType('heartbeat-readings', Readings, BOOKKEEPING);
export const readingsKey = (agent: string) => `${ownedBy(agent)}heartbeat-readings`;

export const ReaderRecord = recordType('heartbeat-reader', z.object({ agent: z.string() }), BOOKKEEPING);

export function callReader(user: UserScope, agent: string): Write {
  return putJob(user, ReaderRecord, `${ownedBy(agent)}heartbeat-reader`, { agent });
}

/** The times within the last 24 hours. One that a fast clock left in the future is dropped. */
export const inLastDay = (times: number[], now: number) => times.filter((at) => at > now - DAY && at <= now);

export const isBusy = ({ busySince }: Readings, now: number) =>
  busySince !== null && busySince <= now && now < busySince + READING_MS + MINUTE;

/** When a section is next to be read, if it ever is. `activeAt` is when the user last wrote. */
export function sectionDueAt({ digest }: Section, { tries }: Readings, activeAt: number, now: number) {
  const tried = tries[digest];
  if (!tried) return now;
  if (tried.complete || tried.answers >= MAX_ANSWERS) return undefined;
  const [at, wait] = [Math.min(tried.at, now), BACK_OFF_MS[tried.count - 1]];
  if (activeAt > at + HOUR || tried.at > now) return now;
  return wait === undefined ? undefined : at + wait;
}

/** The first moment at which the limit on readings allows another. */
export function readingAllowedAt({ calls }: Readings, now: number): number {
  const recent = inLastDay(calls, now);
  return recent.length < PROMPT_READINGS ? now : Math.max(...recent) + SPACING_MS;
}
