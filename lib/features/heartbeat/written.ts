import { TimeZone } from '../../core/accounts/local-time.ts';
import type { ChecklistItem } from '../../core/workspace/checklist.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../platform/clock.ts';
import { type ItemTiming, LEAST_EVERY_MS, MAX_EVERY_MS, type Meaning, STANDING } from './meaning.ts';
import { refusalOf } from './timing.ts';

const SEARCHED_CHARS = 2000;
const UNITS: Record<string, number> = { s: SECOND, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };
const EXPRESSION = '(?:cron|schedule): *["\'`]?((?:[\\d*/,-]+ ){4}[\\w*/,#-]+)';
const CRON_FIELD = new RegExp(`^${EXPRESSION}["'\`]?$`, 'im');
const CRON_IN_PROSE = new RegExp(`\\b${EXPRESSION}`, 'i');
const INTERVAL_FIELD = /^interval: *["']?((?:\d{1,6}(?:\.\d{1,3})? ?[smhdw] ?){1,4})["']?(?: +#.*)?$/im;
const ZONE_FIELD = /^(?:tz|timezone): *["']?([\w/+-]+)/im;

const ANY_TIME = /(?<![\d.])\d{1,2}[:：]\d\d(?!\d)/g;
const PLAIN_TIME =
  /(?<![\w.:/+-])([01]?\d|2[0-3])[:：]([0-5]\d)(?![\w]|[:：.]\d|[+–~-]\d)[*_`]* ?[([]?(.{0,40})/;
/** The start of a line such as "10:15 shipped" or "[2026-03-02 10:15] shipped". */
const TIME_FIRST = /^\P{L}*\d[:：]\d\d/u;
const HALF_OF_DAY = /^[ap]\.?m\b/i;
const ZONE_MARK = /^(UTC|GMT|MSK|[A-Z]{1,3}[SDE]T|[ECMPB]T|HKT|SGT|ICT|BRT|[WCE]AT)\b/;

/**
 * A timing that needs no model. It is a `field` on a line of its own, as in a `tasks:` block, a `cron` expression
 * among other words, or the one `time` of a top-level list item.
 */
export interface Written {
  form: 'field' | 'cron' | 'time';
  meaning: Meaning;
  /** Its hour has one digit, so the words around it may put it after noon. */
  mayBeAfternoon?: boolean;
  /** No word comes before the time, as in a log. */
  isTimeFirst?: boolean;
}

export function writtenIn({ text: whole, isTopLevel }: ChecklistItem): Written | undefined {
  const text = whole.slice(0, SEARCHED_CHARS);
  const zone = TimeZone.safeParse(ZONE_FIELD.exec(text)?.[1]).data ?? null;
  const routine = (form: Written['form'], timing: ItemTiming | undefined): Written | undefined => {
    const meaning: Meaning = { ...STANDING, kind: 'routine', timings: timing ? [timing] : [], zone };
    return refusalOf(meaning, Date.UTC(2026, 0), 'UTC') ? undefined : { form, meaning };
  };
  const cron = (expr: string | undefined) => (expr ? { kind: 'cron' as const, expr } : undefined);

  const exact =
    routine('field', cron(CRON_FIELD.exec(text)?.[1]) ?? intervalIn(text)) ??
    routine('cron', cron(CRON_IN_PROSE.exec(text)?.[1]));
  const time = isTopLevel && !exact && plainTimeIn(text);
  if (!time) return exact;
  const daily = routine('time', cron(`${Number(time.minute)} ${Number(time.hour)} * * *`));
  return daily && { ...daily, mayBeAfternoon: time.hour.length === 1, isTimeFirst: TIME_FIRST.test(text) };
}

function intervalIn(text: string): ItemTiming | undefined {
  const parts = [...(INTERVAL_FIELD.exec(text)?.[1] ?? '').toLowerCase().matchAll(/([\d.]+) ?([a-z])/g)];
  const ms = parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (UNITS[unit] ?? 0), 0);
  const everyMs = Math.min(Math.max(Math.round(ms), LEAST_EVERY_MS), MAX_EVERY_MS);
  return ms > 0 ? { kind: 'every', everyMs } : undefined;
}

function plainTimeIn(text: string): { hour: string; minute: string } | undefined {
  const [, hour, minute, after = ''] = PLAIN_TIME.exec(text.split('\n')[0] ?? '') ?? [];
  const namesZone = ZONE_MARK.test(after) || TimeZone.safeParse(/^\w+\/[\w/-]+/.exec(after)?.[0]).success;
  const isPlain = text.match(ANY_TIME)?.length === 1 && !HALF_OF_DAY.test(after) && !namesZone;
  return hour && minute && isPlain ? { hour, minute } : undefined;
}
