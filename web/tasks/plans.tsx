import type { Commitment, Input, Schedule } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { useAction, useData } from '../core/data.ts';
import { counted, dollars, inWords, watchInWords, when } from '../core/words.ts';
import { Empty, Loaded, Outcome, Outside, Section } from '../parts/states.tsx';

const SNOOZE_MS = 86_400_000;
const SETTLE = 'PATCH /v1/agents/{agent}/commitments/{id}';
const WHY_FAILING = {
  failed: 'The checks go on, and catch up once it can be read.',
  refused: 'The limits set for the agent do not allow it.',
  held: 'Each would need your permission, which you can give in Settings.',
  not_a_read: 'It would send or change something. Ask the agent to set it up another way.',
};

export function Plans({ agent }: { agent: string }) {
  const schedules = useData(agent, ['schedules'], () =>
    api.list('GET /v1/agents/{agent}/schedules', { agent }),
  );
  const commitments = useData(agent, ['commitments'], () =>
    api.list('GET /v1/agents/{agent}/commitments', { agent }),
  );
  return (
    <>
      <Section title="Schedules">
        <Loaded data={schedules}>
          {({ items }) =>
            items.length > 0 ? (
              items.map((one) => <ScheduleCard key={one.id} agent={agent} schedule={one} />)
            ) : (
              <Empty title="No schedules">Say “every weekday at 3, ask who picks up the kids”.</Empty>
            )
          }
        </Loaded>
      </Section>
      <Section title="Follow-ups">
        <Loaded data={commitments}>
          {({ items }) =>
            items.length > 0 ? (
              items.map((one) => <CommitmentCard key={one.id} commitment={one} />)
            ) : (
              <Empty title="No follow-ups">
                Mention an interview tomorrow, and the agent asks how it went.
              </Empty>
            )
          }
        </Loaded>
      </Section>
    </>
  );
}

function ScheduleCard({ agent, schedule }: { agent: string; schedule: Schedule }) {
  const { id, name, reminder, message, enabled, nextRunAt, failures, trust } = schedule;
  const action = useAction();
  const toggle = () =>
    api.call('PATCH /v1/agents/{agent}/schedules/{id}', { agent, id, json: { enabled: !enabled } });
  const remove = () =>
    confirm(`Delete “${name}”?`) &&
    action.run(() => api.call('DELETE /v1/agents/{agent}/schedules/{id}', { agent, id }));
  return (
    <article class="card">
      <b>{inWords(schedule)}</b>
      <p class="verbatim">{reminder ? `Remind me: ${reminder}` : `Ask the agent: ${message}`}</p>
      <Watching schedule={schedule} />
      <p class="row">
        <small>{nextRunAt ? `Next: ${when(nextRunAt)}` : enabled ? 'It has run' : 'Paused'}</small>
        {failures > 0 && <span class="tag problem">{counted(failures, 'failure')} in a row</span>}
        {!reminder && <Outside trust={trust} />}
      </p>
      {!reminder && (
        <small>
          {schedule.deliver ? 'Sends you its reply' : 'Writes only if it has news'} ·{' '}
          {schedule.model ? 'Small' : 'Main'} model · {dollars(schedule.costLast30DaysUsd)} in 30 days
        </small>
      )}
      <div class="row">
        <button type="button" onClick={() => action.run(toggle)}>
          {enabled ? 'Pause' : 'Resume'}
        </button>
        <button
          type="button"
          onClick={() =>
            action.run(
              () => api.call('POST /v1/agents/{agent}/schedules/{id}/run', { agent, id }),
              'Started.',
            )
          }
        >
          Run now
        </button>
        <button type="button" class="danger" onClick={remove}>
          Delete
        </button>
      </div>
      <Outcome of={action} />
    </article>
  );
}

function Watching({ schedule: { watch, checks } }: { schedule: Schedule }) {
  return watch ? (
    <>
      <p class="verbatim">Only when this changes: {watchInWords(watch)}</p>
      <small>{checks ? `Last checked: ${when(checks.lastCheckedAt)}` : 'Not checked yet'}</small>
      {checks?.failing && (
        <p class="note problem">
          No check has worked since {when(checks.failing.since)}. {WHY_FAILING[checks.failing.cause]}
        </p>
      )}
      {checks?.restless && (
        <p class="note">
          It differs nearly every time, so the agent looks only every few hours. Ask it to watch just the part
          that matters.
        </p>
      )}
    </>
  ) : null;
}

function CommitmentCard({
  commitment: { id, agent, kind, text, dueAt, status, trust },
}: {
  commitment: Commitment;
}) {
  const action = useAction();
  const edit = (json: Input<typeof SETTLE>['json']) =>
    action.run(() => api.call(SETTLE, { agent, id, json }));
  const until = () => new Date(Math.max(Date.now(), Date.parse(dueAt)) + SNOOZE_MS).toISOString();
  return (
    <article class="card">
      <b>{text}</b>
      <p class="row">
        <small>
          {status === 'sent'
            ? 'It has asked'
            : `${kind === 'promise' ? 'It promised this for' : 'It will ask'} ${when(dueAt)}`}
        </small>
        <Outside trust={trust} />
      </p>
      <div class="row">
        <button type="button" onClick={() => edit({ status: 'snoozed', until: until() })}>
          A day later
        </button>
        <button type="button" onClick={() => edit({ status: 'dismissed' })}>
          Dismiss
        </button>
      </div>
      <Outcome of={action} />
    </article>
  );
}
