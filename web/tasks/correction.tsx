import { useState } from 'preact/hooks';
import type { Heartbeat, Input } from '../../lib/client/index.ts';
import { useAction } from '../core/action.ts';
import { api } from '../core/api.ts';
import { Refusal } from '../core/explain.ts';
import { say } from '../core/say.ts';
import { WEEK, weekdayName } from '../core/words.ts';
import { type Fields, Form } from '../parts/form.tsx';
import { SaveOrCancel, ZoneField } from '../parts/states.tsx';

const CORRECT = 'PATCH /v1/agents/{agent}/heartbeat/items/{id}';

export type HeartbeatItem = Heartbeat['items'][number];
type Changes = NonNullable<Input<typeof CORRECT>['json']>;

const CHOICES = ['same', 'standing', 'times', 'every', 'once', 'note'] as const;

const dayChoices = () => [
  ['*', say('timing.day', { count: 1 })],
  ['1-5', say('correction.weekdays')],
  ['0,6', say('correction.weekends')],
  ...WEEK.map((_, index) => [`${(index + 1) % 7}`, weekdayName(index + 1)]),
];

/** The form sends only what was changed, so a timing that it could not express is kept. */
export function Correction({ agent, item, close }: { agent: string; item: HeartbeatItem; close(): void }) {
  const [[choice, choose], action] = [useState('same'), useAction()];
  const save = async (field: Fields) => {
    const json = { ...timingIn(field), ...hoursIn(field, item), zone: field('timezone') || null };
    const lines = field('line') ? [Number(field('line'))] : undefined;
    await api.call(CORRECT, { agent, id: item.id, json: { ...json, lines } });
    close();
  };
  return (
    <Form class="fields" action={action} onSubmit={save}>
      {item.lines.length > 1 && (
        <label>
          {say('correction.lines')}
          <select name="line">
            <option value="">{say('correction.all')}</option>
            {item.lines.map((line) => (
              <option key={line} value={line}>
                {say('correction.line', { line })}
              </option>
            ))}
          </select>
        </label>
      )}
      <label>
        {say('correction.when')}
        <select name="choice" onChange={(event) => choose(event.currentTarget.value)}>
          {CHOICES.map((value) => (
            <option key={value} value={value}>
              {say(`correction.${value}`)}
            </option>
          ))}
        </select>
      </label>
      <TimingFields choice={choice} />
      <div class="pair">
        <label>
          {say('correction.from')}
          <input name="from" type="time" defaultValue={item.hours[0]?.from} />
        </label>
        <label>
          {say('correction.until')}
          <input name="until" type="time" defaultValue={item.hours[0]?.until} />
        </label>
      </div>
      <ZoneField value={item.zone ?? ''} placeholder={say('correction.ownZone')} />
      <SaveOrCancel action={action} onCancel={close} />
    </Form>
  );
}

function TimingFields({ choice }: { choice: string }) {
  if (choice === 'every')
    return (
      <label>
        {say('timing.minutes')}
        <input name="minutes" type="number" min="5" required />
      </label>
    );
  if (choice === 'once')
    return (
      <label>
        {say('correction.at')}
        <input name="at" type="datetime-local" />
      </label>
    );
  return choice !== 'times' ? null : (
    <div class="pair">
      <label>
        {say('correction.timesLabel')}
        <input name="times" placeholder="07:30, 19:00" required />
      </label>
      <label>
        {say('timing.days')}
        <select name="days">
          {dayChoices().map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
      </label>
    </div>
  );
}

function timingIn(field: Fields): Changes {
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
      if (!hour) throw new Refusal(say('correction.badTimes'));
      return { kind: 'cron' as const, expr: `${Number(minute)} ${Number(hour)} * * ${field('days')}` };
    });
  return { kind: 'routine', timings };
}

function hoursIn(field: Fields, { hours: [first, ...others] }: HeartbeatItem): Changes {
  const [from, until] = [field('from'), field('until')];
  if (!from !== !until) throw new Refusal(say('correction.bothEnds'));
  if (from === (first?.from ?? '') && until === (first?.until ?? '')) return {};
  return { hours: from ? [{ days: first?.days ?? [...WEEK], from, until }, ...others] : [] };
}
