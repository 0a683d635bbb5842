import { useState } from 'preact/hooks';
import type { Heartbeat, Input } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { submitted, useAction } from '../core/data.ts';
import { Outcome, ZoneField } from '../parts/states.tsx';

const CORRECT = 'PATCH /v1/agents/{agent}/heartbeat/items/{id}';

export type HeartbeatItem = Heartbeat['items'][number];
type Changes = NonNullable<Input<typeof CORRECT>['json']>;
type Field = (name: string) => string;

export const KINDS = {
  standing: 'Regular check',
  routine: 'Routine',
  once: 'One-off',
  note: 'Note',
  hours: 'Active hours',
};

const WEEK = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'] as const;
const DAYS = [
  ['*', 'Every day'],
  ['1-5', 'Weekdays'],
  ['0,6', 'Weekends'],
  ...WEEK.map((day, index) => [`${(index + 1) % 7}`, day]),
];
const CHOICES = {
  same: 'As it is',
  standing: 'At every regular check',
  times: 'At set times',
  every: 'At an interval',
  once: 'Once',
  note: 'Never: it is only a note',
};

/** The form sends only what was changed, so a timing that it could not express is kept. */
export function Correction({ agent, item, close }: { agent: string; item: HeartbeatItem; close(): void }) {
  const [[choice, choose], action] = [useState('same'), useAction()];
  const save = submitted((field) =>
    action.run(async () => {
      const json = { ...timingIn(field), ...hoursIn(field, item), zone: field('timezone') || null };
      const lines = field('line') ? [Number(field('line'))] : undefined;
      await api.call(CORRECT, { agent, id: item.id, json: { ...json, lines } });
      close();
    }),
  );
  return (
    <form class="fields" onSubmit={save}>
      {item.lines.length > 1 && (
        <label>
          Lines to correct
          <select name="line">
            <option value="">All of them</option>
            {item.lines.map((line) => (
              <option key={line} value={line}>
                Only line {line}
              </option>
            ))}
          </select>
        </label>
      )}
      <label>
        When to do it
        <select name="choice" onChange={(event) => choose(event.currentTarget.value)}>
          {Object.entries(CHOICES).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
      </label>
      <TimingFields choice={choice} />
      <div class="pair">
        <label>
          Only from
          <input name="from" type="time" defaultValue={item.hours[0]?.from} />
        </label>
        <label>
          Only until
          <input name="until" type="time" defaultValue={item.hours[0]?.until} />
        </label>
      </div>
      <ZoneField value={item.zone ?? ''} placeholder="Your own" />
      <div class="row">
        <button type="submit" class="primary">
          Save
        </button>
        <button type="button" onClick={close}>
          Cancel
        </button>
      </div>
      <Outcome of={action} />
    </form>
  );
}

function TimingFields({ choice }: { choice: string }) {
  if (choice === 'every')
    return (
      <label>
        Minutes between
        <input name="minutes" type="number" min="5" required />
      </label>
    );
  if (choice === 'once')
    return (
      <label>
        Date and time, if it has one
        <input name="at" type="datetime-local" />
      </label>
    );
  return choice !== 'times' ? null : (
    <div class="pair">
      <label>
        Times
        <input name="times" placeholder="07:30, 19:00" required />
      </label>
      <label>
        Days
        <select name="days">
          {DAYS.map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
      </label>
    </div>
  );
}

function timingIn(field: Field): Changes {
  const [choice, at] = [field('choice'), field('at')];
  if (choice === 'standing' || choice === 'note') return { kind: choice, timings: [] };
  if (choice === 'once') return { kind: choice, timings: at ? [{ kind: 'at', at }] : [] };
  if (choice === 'every')
    return { kind: 'routine', timings: [{ kind: 'every', everyMs: Number(field('minutes')) * 60_000 }] };
  if (choice !== 'times') return {};
  const timings = field('times')
    .split(/[\s,，]+/)
    .filter(Boolean)
    .map((time) => {
      const [, hour, minute] = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(time) ?? [];
      if (!hour) throw new Error('Give times on the 24-hour clock, such as 07:30, 19:00.');
      return { kind: 'cron' as const, expr: `${Number(minute)} ${Number(hour)} * * ${field('days')}` };
    });
  return { kind: 'routine', timings };
}

function hoursIn(field: Field, { hours: [first, ...others] }: HeartbeatItem): Changes {
  const [from, until] = [field('from'), field('until')];
  if (!from !== !until) throw new Error('Give both ends of the active hours, or neither.');
  if (from === (first?.from ?? '') && until === (first?.until ?? '')) return {};
  return { hours: from ? [{ days: first?.days ?? [...WEEK], from, until }, ...others] : [] };
}
