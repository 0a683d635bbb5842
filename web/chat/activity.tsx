import type { RunEvent } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { linkTo } from '../core/place.ts';
import { capitalised, counted, inWords, sessionIn, when } from '../core/words.ts';
import { Icon } from '../parts/icon.tsx';
import { whatToolDoes } from './tool-names.ts';

/** What a turn recalled, and its calls in words. A tap on a call shows its arguments. */
export function Activity({ events }: { events: RunEvent[] }) {
  const recalled = events.filter((event) => event.type === 'recalled');
  const calls = events.filter((event) => event.type === 'tool');
  const results = events.filter((event) => event.type === 'tool_result');
  const lines = calls.map((call) => {
    const result = results.find(({ callId }) => callId === call.callId);
    const state = result ? (result.isError ? 'not done' : 'done') : 'running';
    return { ...call, state, text: result?.text ?? whatToolDoes(call.name) };
  });
  const running = lines.find(({ state }) => state === 'running');
  const summary = [
    recalled.length > 0 && `recalled ${counted(recalled.length, 'passage')}`,
    calls.length > 0 && (running ? `${running.text}…` : `took ${counted(calls.length, 'step')}`),
  ]
    .filter(Boolean)
    .join(' · ');
  if (!summary) return null;
  return (
    <details class="activity">
      <summary>{capitalised(summary)}</summary>
      <ul>
        {recalled.map(({ id, path, startLine }) => {
          const session = sessionIn(path);
          return (
            <li key={id}>
              {session ? (
                <a href={linkTo('chat', session)}>An earlier conversation</a>
              ) : (
                <a href={linkTo('memory', 'file', path)}>
                  {path}, line {startLine}
                </a>
              )}
            </li>
          );
        })}
        {lines.map(({ id, name, summary: input, state, text }) => (
          <li key={id}>
            <details>
              <summary>
                {text} ({state})
              </summary>
              <code>
                {name} {input}
              </code>
            </details>
          </li>
        ))}
      </ul>
    </details>
  );
}

/** They show what is stored, whatever the model said. */
export function Receipts({ agent, events }: { agent: string; events: RunEvent[] }) {
  const schedules = new Set(events.flatMap((event) => (event.type === 'schedule' ? event.scheduleId : [])));
  const tasks = new Set(events.flatMap((event) => (event.type === 'task' ? event.taskId : [])));
  return (
    <>
      {[...schedules].map((id) => (
        <ScheduleReceipt key={id} agent={agent} id={id} />
      ))}
      {[...tasks].map((id) => (
        <TaskReceipt key={id} agent={agent} id={id} />
      ))}
    </>
  );
}

function ScheduleReceipt({ agent, id }: { agent: string; id: string }) {
  const { value, error } = useData(id, ['schedules'], () =>
    api.call('GET /v1/agents/{agent}/schedules/{id}', { agent, id }),
  );
  const next = value?.nextRunAt && value.schedule.kind !== 'at' ? `. Next: ${when(value.nextRunAt)}` : '';
  return (
    <a class="receipt" href={linkTo('tasks', 'plans')}>
      <Icon name="clock" />
      <span>
        <b>{value?.reminder ?? value?.name ?? 'Schedule'}</b>
        <small>{error ? 'Removed, or out of reach' : value && inWords(value) + next}</small>
      </span>
    </a>
  );
}

function TaskReceipt({ agent, id }: { agent: string; id: string }) {
  const { value } = useData(id, ['tasks'], () =>
    api.call('GET /v1/agents/{agent}/tasks/{id}', { agent, id }),
  );
  return (
    <a class="receipt" href={linkTo('tasks', 'card', id)}>
      <Icon name="tasks" />
      <span>
        <b>{value?.title ?? 'Task'}</b>
        <small>{value && `Task, ${value.status}`}</small>
      </span>
    </a>
  );
}
