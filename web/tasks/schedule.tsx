import { useState } from 'preact/hooks';
import type { Schedule, ScheduleRun } from '../../lib/client/index.ts';
import { useAction } from '../core/action.ts';
import { api } from '../core/api.ts';
import { useData, usePages } from '../core/data.ts';
import { kept } from '../core/kept.ts';
import { linkTo } from '../core/place.ts';
import { say } from '../core/say.ts';
import { dollars, inWords, watchInWords, when } from '../core/words.ts';
import { confirm } from '../parts/sheet.tsx';
import { Back, Loaded, More, Outcome, Section } from '../parts/states.tsx';
import { EditSchedule, scheduleDraft } from './schedule-form.tsx';
import { Standing } from './schedules.tsx';

interface Ref {
  agent: string;
  id: string;
}

export function SchedulePage({ agent, id }: Ref) {
  const data = useData(id, ['schedules'], () =>
    api.call('GET /v1/agents/{agent}/schedules/{id}', { agent, id }),
  );
  const [isEditing, setEditing] = useState(kept.get(`draft/${scheduleDraft(agent, id)}`) !== undefined);
  return (
    <>
      <Back href={linkTo('tasks', 'plans')}>{say('schedules.title')}</Back>
      <Loaded data={data}>
        {(schedule) =>
          isEditing ? (
            <EditSchedule agent={agent} schedule={schedule} close={() => setEditing(false)} />
          ) : (
            <>
              <Details agent={agent} schedule={schedule} onEdit={() => setEditing(true)} />
              <Runs agent={agent} id={id} />
            </>
          )
        }
      </Loaded>
    </>
  );
}

function Details({ agent, schedule, onEdit }: { agent: string; schedule: Schedule; onEdit(): void }) {
  const [action, { id, name, reminder, message = '', enabled }] = [useAction(), schedule];
  const toggle = () =>
    api.call('PATCH /v1/agents/{agent}/schedules/{id}', { agent, id, json: { enabled: !enabled } });
  const runNow = () => api.call('POST /v1/agents/{agent}/schedules/{id}/run', { agent, id });
  const remove = async () => {
    if (!(await confirm(say('common.askDelete', { title: name }), say('common.delete')))) return;
    await api.call('DELETE /v1/agents/{agent}/schedules/{id}', { agent, id });
    location.replace(linkTo('tasks', 'plans'));
  };
  const terms = [
    say(schedule.deliver ? 'schedules.sendsReply' : 'schedules.sendsNews'),
    say(schedule.model ? 'schedules.smallModel' : 'schedules.mainModel'),
    say('schedules.cost', { cost: dollars(schedule.costLast30DaysUsd) }),
  ];
  return (
    <article class="card">
      <h2 class="title">{inWords(schedule)}</h2>
      <p class="verbatim" dir="auto">
        {say('common.named', {
          name: say(reminder ? 'schedules.remind' : 'schedules.ask'),
          value: reminder ?? message,
        })}
      </p>
      <Watching schedule={schedule} />
      <Standing schedule={schedule} />
      {!reminder && <small>{terms.join(' · ')}</small>}
      <div class="row tight">
        <button type="button" onClick={onEdit}>
          {say('common.edit')}
        </button>
        <button type="button" onClick={() => action.run(toggle)}>
          {say(enabled ? 'schedules.pause' : 'schedules.resume')}
        </button>
        <button type="button" onClick={() => action.run(runNow, say('schedules.started'))}>
          {say('schedules.runNow')}
        </button>
        <button type="button" class="danger" onClick={() => action.run(remove)}>
          {say('common.delete')}
        </button>
      </div>
      <Outcome of={action} />
    </article>
  );
}

function Watching({ schedule: { watch, checks } }: { schedule: Schedule }) {
  return watch ? (
    <>
      <p class="verbatim">{say('watch.only', { what: watchInWords(watch) })}</p>
      <small>
        {checks ? say('watch.checked', { when: when(checks.lastCheckedAt) }) : say('watch.unchecked')}
      </small>
      {checks?.failing && (
        <p class="note problem">
          {say('watch.failing', { when: when(checks.failing.since) })} {say(`watch.${checks.failing.cause}`)}
        </p>
      )}
      {checks?.restless && <p class="note">{say('watch.restless')}</p>}
    </>
  ) : null;
}

function Runs({ agent, id }: Ref) {
  const data = usePages(
    id,
    ['schedules', 'inbox'],
    (most) => api.list('GET /v1/agents/{agent}/schedules/{id}/runs', { agent, id }, most),
    { size: 10 },
  );
  return (
    <Section title={say('runs.title')}>
      <Loaded data={data}>
        {(runs) =>
          runs.length === 0 ? (
            <p class="quiet">{say('runs.none')}</p>
          ) : (
            <ol class="list">
              {runs.map((run) => (
                <Run key={run.number} run={run} />
              ))}
            </ol>
          )
        }
      </Loaded>
      <More of={data} />
    </Section>
  );
}

function Run({ run: { status, scheduledAt, count, reason, manual, error, costUsd } }: { run: ScheduleRun }) {
  const about = [when(scheduledAt), manual && say('runs.manual'), costUsd > 0 && dollars(costUsd)];
  return (
    <li>
      <div>
        <b class={status === 'failed' || status === 'missed' ? 'danger' : undefined}>
          {status === 'missed' ? say('runs.missed', { count }) : say(`status.${status}`)}
        </b>
        {(error || reason) && <span>{error?.message ?? (reason && say(`runs.${reason}`))}</span>}
        <small>{about.filter(Boolean).join(' · ')}</small>
      </div>
    </li>
  );
}
