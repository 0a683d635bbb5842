import { zoneName } from '../../core/accounts/local-time.ts';
import { type Audience, stepInWords, timingInWords, weekdaysInWords } from '../schedules/index.ts';
import type { Meaning } from './meaning.ts';
import { type ActiveHours, scheduled, WEEKDAYS } from './timing.ts';

/** Says what is done with some lines, as in "weekdays at 15:00". */
export function meaningInWords(
  meaning: Meaning,
  active: ActiveHours | undefined,
  audience: Audience,
): string {
  const { words } = audience;
  const { kind, timings } = meaning;
  const zone = meaning.zone ?? audience.zone;
  const limits = active ?? { spans: meaning.hours, zone };
  if (kind === 'note') return words.say('heartbeat.when_note');
  if (kind === 'hours') return words.say('heartbeat.when_hours', { hours: hoursInWords(limits, audience) });

  const times = timings.map((timing) =>
    timing.kind === 'every'
      ? stepInWords(timing.everyMs, words)
      : timingInWords(scheduled(timing, zone), audience),
  );
  const timed = times.length > 0 ? words.list(times) : words.say('heartbeat.when_standing');
  const isUntilDone = kind === 'once' && !timings.some((timing) => timing.kind === 'at');
  const when = isUntilDone ? words.say('heartbeat.when_once', { when: timed }) : timed;
  if (limits.spans.length === 0) return when;
  return words.say('heartbeat.when_within', { when, hours: hoursInWords(limits, audience) });
}

function hoursInWords({ spans, zone }: ActiveHours, { words, zone: userZone }: Audience): string {
  const clock = (time: string) =>
    new Date(`2000-01-01T${time}Z`).toLocaleString(words.locale, {
      hour: 'numeric',
      minute: '2-digit',
      timeZone: 'UTC',
    });
  const when = words.list(
    spans.map(({ days, from, until }) =>
      words.say('heartbeat.span', {
        days: weekdaysInWords(
          WEEKDAYS.flatMap((day, index) => (days.some((one) => one === day) ? index : [])),
          words,
        ),
        from: clock(from),
        until: clock(until),
      }),
    ),
  );
  return zone === userZone ? when : words.say('timing.in_zone', { when, zone: zoneName(zone, words.locale) });
}
