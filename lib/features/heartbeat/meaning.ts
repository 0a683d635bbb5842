import { z } from 'zod';
import { TimeZone } from '../../core/accounts/local-time.ts';
import { TimeOfDay } from '../../core/accounts/profile.ts';
import { Span } from '../../core/gate/ruling-times.ts';
import { DAY, MINUTE } from '../../platform/clock.ts';

export const LEAST_EVERY_MS = 5 * MINUTE;
export const MAX_EVERY_MS = 366 * DAY;
const MAX_TIMINGS = 12;
const MAX_SPANS = 14;

/**
 * A `standing` item is checked at the heartbeat's own pace, and a `routine` at its timings. One that is done `once`
 * may have a time. A `note` is not acted on, and `hours` only says when other items may run.
 */
export const Kind = z.enum(['standing', 'once', 'routine', 'note', 'hours']);
export type Kind = z.infer<typeof Kind>;

/** A schedule's timing, but in the zone of its item. */
export const ItemTiming = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('cron'), expr: z.string().max(200) }),
  z.strictObject({ kind: z.literal('at'), at: z.string().max(100) }),
  z.strictObject({
    kind: z.literal('every'),
    everyMs: z.number().int().min(LEAST_EVERY_MS).max(MAX_EVERY_MS),
  }),
]);
export type ItemTiming = z.infer<typeof ItemTiming>;

/** With no spans, all hours are active. */
export const Hours = z
  .array(z.object({ days: Span.shape.days.min(1).max(7), from: TimeOfDay, until: TimeOfDay }))
  .max(MAX_SPANS);

/** What some lines of HEARTBEAT.md mean. With no zone, they follow the user's. */
export const Meaning = z.object({
  kind: Kind,
  timings: z.array(ItemTiming).max(MAX_TIMINGS),
  zone: TimeZone.nullable(),
  hours: Hours,
});
export type Meaning = z.infer<typeof Meaning>;

export const ReadBy = z.enum(['code', 'model', 'owner', 'unread']);
export type ReadBy = z.infer<typeof ReadBy>;

/** What the owner changes of an item. With `lines`, only those of its lines are changed, and become an item. */
export const Correction = Meaning.extend({ lines: z.array(z.number().int()).min(1).max(1000) })
  .partial()
  .strict();
export type Correction = z.infer<typeof Correction>;

export const STANDING: Meaning = { kind: 'standing', timings: [], zone: null, hours: [] };

export const isActedOn = ({ kind }: Meaning) => kind !== 'note' && kind !== 'hours';

export const meaningOf = ({ kind, timings, zone, hours }: Meaning): Meaning => ({
  kind,
  timings,
  zone,
  hours,
});

/** A meaning for some lines, which are named by their keys. It holds none of their words. */
export const Entry = z.object({
  ...Meaning.shape,
  keys: z.array(z.string()),
  /** The owner wants to be told each time, even if nothing is new. */
  reminder: z.boolean(),
  /** Its active hours are for the whole file, and not only for its section. */
  wholeFile: z.boolean(),
  /** The owner has set its hours, so even with none it takes none from its section or the file. */
  ownHours: z.boolean().optional(),
});
export type Entry = z.infer<typeof Entry>;
