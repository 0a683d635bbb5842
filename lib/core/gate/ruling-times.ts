import { z } from 'zod';
import type { LocalTime } from '../accounts/local-time.ts';
import { TimeOfDay } from '../accounts/profile.ts';

const MAX_SPANS = 14;

const Weekday = z.enum(['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday']);

/** A part of the owner's week, in local time. If `until` is not after `from`, it is on the next day. */
export const Span = z.object({ days: z.array(Weekday), from: z.string(), until: z.string() });
export type Span = z.infer<typeof Span>;

/** Gives no spans, which stands for all times, unless every one is sound. */
export function soundSpans(spans: Span[]): Span[] {
  const isSound = ({ days, from, until }: Span) =>
    days.length > 0 && [from, until].every((time) => TimeOfDay.safeParse(time).success);
  return spans.length <= MAX_SPANS && spans.every(isSound)
    ? spans.map((span) => ({ ...span, days: [...new Set(span.days)] }))
    : [];
}

export function isWithin(spans: Span[], { weekday, time }: LocalTime): boolean {
  const today = Weekday.parse(weekday);
  const yesterday = Weekday.options.at(Weekday.options.indexOf(today) - 1);
  const covers = ({ days, from, until }: Span) =>
    from < until
      ? days.includes(today) && time >= from && time < until
      : days.some((day) => (day === today && time >= from) || (day === yesterday && time < until));
  return spans.length === 0 || spans.some(covers);
}
