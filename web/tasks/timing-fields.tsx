import { useState } from 'preact/hooks';
import type { Input, Schedule } from '../../lib/client/index.ts';
import { Refusal } from '../core/explain.ts';
import { deviceZone, inDeviceZone, profile } from '../core/profile.ts';
import { say } from '../core/say.ts';
import { fromLocalInput, inWords, toLocalInput, weekdayName, zoneName } from '../core/words.ts';
import type { Fields } from '../parts/form.tsx';

type Timing = Input<'POST /v1/agents/{agent}/schedules'>['json']['schedule'];

const HOUR_MS = 3_600_000;
const REPEATS = ['once', 'weekly', 'monthly', 'interval'] as const;

/** Monday first, in cron's numbers. */
const DAYS = [1, 2, 3, 4, 5, 6, 0];

/** A timing as the form shows it. `same` stands for one that the form cannot express. */
function shownOf(timing: Schedule['schedule'] | undefined) {
  const nextHour = toLocalInput(Date.now() + HOUR_MS).replace(/\d\d$/, '00');
  const blank = { repeat: 'once', at: nextHour, time: '09:00', days: DAYS, date: '1', minutes: '60' };
  if (!timing) return blank;
  if (timing.kind === 'at') return { ...blank, at: toLocalInput(timing.at) };
  if (timing.kind === 'every')
    return { ...blank, repeat: 'interval', minutes: String(timing.everyMs / 60_000) };

  const [, minute = '', hour, date, days = ''] =
    /^(\d\d?) (\d\d?) (\*|\d\d?) \* (\*|1-5|[0-7](?:,[0-7])*)$/.exec(timing.expr) ?? [];
  if (!hour || !date || (date !== '*' && days !== '*')) return { ...blank, repeat: 'same' };
  const time = `${hour.padStart(2, '0')}:${minute.padStart(2, '0')}`;
  if (date !== '*') return { ...blank, repeat: 'monthly', time, date };
  const listed = days.replace('1-5', '1,2,3,4,5').replace('7', '0');
  return {
    ...blank,
    repeat: 'weekly',
    time,
    days: DAYS.filter((day) => days === '*' || listed.includes(String(day))),
  };
}

function timingOf({ repeat, at, time, days, date, minutes }: ReturnType<typeof shownOf>): Timing {
  if (repeat === 'once') return { kind: 'at', at: fromLocalInput(at) };
  if (repeat === 'interval') return { kind: 'every', everyMs: Math.round(Number(minutes) * 60_000) };
  const clock = time.split(':').map(Number).reverse().join(' ');
  if (repeat === 'monthly') return { kind: 'cron', expr: `${clock} ${date} * *` };
  const listed = days.length === 7 ? '*' : days.join().replace(/^1,2,3,4,5$/, '1-5');
  return { kind: 'cron', expr: `${clock} * * ${listed}` };
}

export function timingIn(field: Fields): Timing {
  const [repeat = '', at = '', time = '', date = '', minutes = ''] = [
    'repeat',
    'at',
    'time',
    'date',
    'everyMs',
  ].map(field);
  const days = DAYS.filter((day) => field(`day${day}`));
  if (repeat === 'weekly' && days.length === 0) throw new Refusal(say('timing.noDays'));
  return timingOf({ repeat, at, time, days, date, minutes });
}

export function assertAhead(timing: Timing | undefined): void {
  if (timing?.kind === 'at' && Date.parse(timing.at) < Date.now()) throw new Refusal(say('timing.past'));
}

/** An interval that is sent again would start counting again, and a time that has passed would be refused. */
export function timingIfChanged(field: Fields, { schedule: before }: Schedule): Timing | undefined {
  if (field('repeat') === 'same') return undefined;
  const [timing, shown] = [timingIn(field), shownOf(before)];
  if (shown.repeat !== 'same' && JSON.stringify(timing) === JSON.stringify(timingOf(shown))) return undefined;
  return timing.kind === 'cron' && before.kind === 'cron' ? { ...timing, tz: before.tz } : timing;
}

export function TimingFields({ schedule }: { schedule: Schedule | undefined }) {
  const [shown] = useState(() => shownOf(schedule?.schedule));
  const [repeat, setRepeat] = useState(shown.repeat);
  const zone =
    (schedule?.schedule.kind === 'cron' ? schedule.timezone : profile.value?.timezone) ?? deviceZone();
  const isByClock = repeat === 'weekly' || repeat === 'monthly';
  return (
    <>
      <label>
        {say('timing.repeat')}
        <select name="repeat" value={repeat} onChange={({ currentTarget }) => setRepeat(currentTarget.value)}>
          {schedule && shown.repeat === 'same' && <option value="same">{inWords(schedule)}</option>}
          {REPEATS.map((one) => (
            <option key={one} value={one}>
              {say(`repeat.${one}`)}
            </option>
          ))}
        </select>
      </label>
      {repeat === 'once' && (
        <label>
          {inDeviceZone(say('timing.at'))}
          <input name="at" type="datetime-local" defaultValue={shown.at} required />
        </label>
      )}
      {repeat === 'interval' && (
        <label>
          {say('timing.minutes')}
          <input
            name="everyMs"
            type="number"
            min="1"
            max="5000000"
            step="any"
            defaultValue={shown.minutes}
            required
          />
        </label>
      )}
      {repeat === 'weekly' && (
        <fieldset class="days" aria-label={say('timing.days')}>
          {DAYS.map((day) => (
            <label key={day}>
              {weekdayName(day, 'short')}
              <input name={`day${day}`} type="checkbox" defaultChecked={shown.days.includes(day)} />
            </label>
          ))}
        </fieldset>
      )}
      {repeat === 'monthly' && (
        <label>
          {say('timing.date')}
          <input name="date" type="number" min="1" max="31" defaultValue={shown.date} required />
        </label>
      )}
      {isByClock && (
        <label>
          {zone === deviceZone()
            ? say('timing.time')
            : say('timing.inZone', { label: say('timing.time'), zone: zoneName(zone) })}
          <input name="time" type="time" defaultValue={shown.time} required />
        </label>
      )}
    </>
  );
}
