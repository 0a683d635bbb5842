import { useRef, useState } from 'preact/hooks';
import type { Input, Schedule } from '../../lib/client/index.ts';
import { useAction } from '../core/action.ts';
import { api } from '../core/api.ts';
import { kept } from '../core/kept.ts';
import { go, linkTo } from '../core/place.ts';
import { say } from '../core/say.ts';
import { type Fields, Form } from '../parts/form.tsx';
import { Back, SaveOrCancel } from '../parts/states.tsx';
import { assertAhead, TimingFields, timingIfChanged, timingIn } from './timing-fields.tsx';

type Changes = Input<'PATCH /v1/agents/{agent}/schedules/{id}'>['json'];

export const scheduleDraft = (agent: string, id: string) => `${agent}/schedule/${id}`;

export function NewSchedule({ agent }: { agent: string }) {
  const add = async (field: Fields, key: string) => {
    assertAhead(timingIn(field));
    const { id } = await api.call('POST /v1/agents/{agent}/schedules', {
      agent,
      json: { ...workIn(field, field('work') === 'reminder'), schedule: timingIn(field) },
      headers: { 'idempotency-key': key },
    });
    location.replace(linkTo('tasks', 'schedule', id));
  };
  return (
    <>
      <Back href={linkTo('tasks', 'plans')}>{say('schedules.title')}</Back>
      <h2 class="title">{say('schedules.new')}</h2>
      <ScheduleForm agent={agent} schedule={undefined} save={add} close={() => go('tasks', 'plans')} />
    </>
  );
}

/** Only what was changed is sent. Text that came from outside would otherwise count as the owner's from then on. */
export function EditSchedule({
  agent,
  schedule: latest,
  close,
}: {
  agent: string;
  schedule: Schedule;
  close(): void;
}) {
  const { current: schedule } = useRef(latest);
  const save = async (field: Fields) => {
    const before = new Map(Object.entries(schedule));
    const work = Object.entries(workIn(field, schedule.message === undefined)).filter(([name, value]) => {
      const old = before.get(name) ?? null;
      return value !== (typeof old === 'string' ? old.trim() : old);
    });
    const json = { ...Object.fromEntries(work), schedule: timingIfChanged(field, schedule) };
    assertAhead(json.schedule);
    await api.call('PATCH /v1/agents/{agent}/schedules/{id}', { agent, id: schedule.id, json });
    close();
  };
  return <ScheduleForm agent={agent} schedule={schedule} save={save} close={close} />;
}

function workIn(field: Fields, isReminder: boolean): Changes {
  if (isReminder) return { reminder: field('text') };
  return {
    message: field('text'),
    deliver: field('deliver') ? 'reply' : null,
    model: field('model') ? 'small' : null,
  };
}

interface Props {
  agent: string;
  schedule: Schedule | undefined;
  save(field: Fields, key: string): Promise<unknown>;
  close(): void;
}

function ScheduleForm({ agent, schedule, save, close }: Props) {
  const [action, [isReminder, setReminder]] = [useAction(), useState(schedule?.message === undefined)];
  const draft = scheduleDraft(agent, schedule?.id ?? 'new');
  const cancel = () => {
    kept.drop(`draft/${draft}`);
    close();
  };
  return (
    <Form class="card" action={action} draft={draft} onSubmit={save}>
      {!schedule && (
        <label>
          {say('schedules.kind')}
          <select
            name="work"
            onChange={({ currentTarget }) => setReminder(currentTarget.value === 'reminder')}
          >
            <option value="reminder">{say('schedules.remind')}</option>
            <option value="message">{say('schedules.ask')}</option>
          </select>
        </label>
      )}
      <label>
        {say(isReminder ? 'schedules.reminderText' : 'schedules.messageText')}
        <textarea
          name="text"
          defaultValue={schedule?.reminder ?? schedule?.message}
          dir="auto"
          rows={2}
          required
        />
      </label>
      <TimingFields schedule={schedule} />
      {!isReminder && (
        <>
          <label class="setting">
            {say('schedules.alwaysReply')}
            <input
              name="deliver"
              type="checkbox"
              defaultChecked={!schedule || schedule.deliver === 'reply'}
            />
          </label>
          <label class="setting">
            {say('schedules.useSmall')}
            <input name="model" type="checkbox" defaultChecked={schedule?.model === 'small'} />
          </label>
        </>
      )}
      <SaveOrCancel action={action} onCancel={cancel} />
    </Form>
  );
}
