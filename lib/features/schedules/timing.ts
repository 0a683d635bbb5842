import { Cron } from 'croner';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { instantOf, readTime, TimeZone, wallTime } from '../../core/accounts/local-time.ts';
import { DAY, iso, MINUTE, SECOND } from '../../platform/clock.ts';
import { Fault, messageOf } from '../../platform/fault.ts';

const MAX_AHEAD_MS = 3660 * DAY;
const TOO_FAST = 'a schedule may run at most once a minute';

/** A timing as a client or the model gives it. */
export const TimingInput = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('cron'), expr: z.string().max(200), tz: TimeZone.nullish() }),
  z.strictObject({ kind: z.literal('at'), at: z.string().max(100), tz: TimeZone.nullish() }),
  z.strictObject({
    kind: z.literal('every'),
    everyMs: z.number().int().min(MINUTE, `${TOO_FAST}, which is 60000`).max(MAX_AHEAD_MS),
    anchorMs: z.number().int().min(0).max(Date.UTC(9000, 0)).optional(),
  }),
]);
export type TimingInput = z.infer<typeof TimingInput>;

export const Timing = z.discriminatedUnion('kind', [
  /** A cron timing with no zone of its own follows the user's. */
  z.object({ kind: z.literal('cron'), expr: z.string(), tz: z.string().optional() }),
  z.object({ kind: z.literal('at'), at: z.number() }),
  /** An interval is elapsed time, counted from the anchor, whatever local clocks do. */
  z.object({ kind: z.literal('every'), everyMs: z.number(), anchorMs: z.number() }),
]);
export type Timing = z.infer<typeof Timing>;

/** Each cached pattern works on wall time, as if in UTC. Time zones are applied in this file, not by the library. */
const patterns = new LRUCache<string, Cron>({
  max: 1000,
  memoMethod: (expr) => new Cron(expr, { utcOffset: 0, sloppyRanges: true }),
});

/**
 * The first occurrence strictly after an instant. A local time that does not exist runs at the first moment
 * after the gap, and one that occurs twice runs the first time.
 */
export function nextOccurrence(timing: Timing, after: number, userZone: string): number | undefined {
  if (timing.kind === 'at') return timing.at > after ? timing.at : undefined;
  if (timing.kind === 'every')
    return (
      timing.anchorMs +
      Math.max(0, Math.floor((after - timing.anchorMs) / timing.everyMs) + 1) * timing.everyMs
    );

  const zone = timing.tz ?? userZone;
  const pattern = patterns.memo(timing.expr);
  for (
    let wall = pattern.nextRun(new Date(wallTime(after, zone) + (after % MINUTE)));
    wall;
    wall = pattern.nextRun(wall)
  ) {
    const instant = instantOf(wall.getTime(), zone);
    if (instant > after) return instant;
  }
  return undefined;
}

export function nextOccurrences(timing: Timing, after: number, userZone: string, count: number): number[] {
  const next = count > 0 ? nextOccurrence(timing, after, userZone) : undefined;
  return next === undefined ? [] : [next, ...nextOccurrences(timing, next, userZone, count - 1)];
}

/** Returns a timing that is sure to occur, or throws a fault that says why it would not. */
export function readTiming(input: TimingInput, now: number, userZone: string): Timing {
  if (input.kind === 'every') return { ...input, anchorMs: input.anchorMs ?? now };
  if (input.kind === 'at') {
    const at = readTime('schedule.at', input.at, input.tz ?? userZone, '09:00');
    if (at <= now) throw refused('at', `${iso(at)} is in the past. It is now ${iso(now)}`);
    if (at - now > MAX_AHEAD_MS) throw refused('at', 'it is over ten years ahead');
    return { kind: 'at', at };
  }

  const timing: Timing = {
    kind: 'cron',
    expr: readExpression(input.expr),
    ...(input.tz && { tz: input.tz }),
  };
  if (nextOccurrence(timing, now, userZone) === undefined)
    throw refused('expr', `"${timing.expr}" names a date that never comes`);
  return timing;
}

function readExpression(given: string): string {
  const fields = given.trim().split(/\s+/);
  const expr = fields.join(' ');
  // The library would take anything with a colon for a date.
  if (!/^(@[a-z]+|[\w*?,/#-]+( [\w*?,/#-]+){4,5})$/i.test(expr))
    throw refused(
      'expr',
      `"${expr}" is not a cron expression, which has five fields: minute, hour, day of month, month and weekday`,
    );
  if (fields.slice(0, -3).some((field) => field.includes('?')))
    throw refused('expr', `"${expr}" is malformed: only a day can be "?"`);
  if (fields.length === 6 && !(/^\d+$/.test(fields[0] ?? '') && Number(fields[0]) < MINUTE / SECOND))
    throw refused('expr', `the first of six fields is the second, and must be one number: ${TOO_FAST}`);

  try {
    patterns.memo(expr);
    return expr;
  } catch (error) {
    throw refused('expr', `"${expr}" is malformed: ${messageOf(error).replace(/^CronPattern: |\.$/g, '')}`);
  }
}

function refused(field: string, cause: string): Fault {
  return new Fault('invalid_request', `schedule.${field}: ${cause}.`);
}
