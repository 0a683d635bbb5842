import type { Message, RunEvent } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { linkTo, linkToSource, sessionIn } from '../core/place.ts';
import { say, sayIfKnown } from '../core/say.ts';
import { capitalised, inWords, when } from '../core/words.ts';
import { Icon } from '../parts/icon.tsx';

type Receipt = NonNullable<Message['receipts']>[number];

/** For a call that the server has not described. */
const whatToolDoes = (name: string) =>
  sayIfKnown(`tool.${name}`) ?? say('activity.use', { tool: name.replaceAll('_', ' ') });

/** The receipts that a turn's events amount to so far, and the call that is under way. */
export function receiptsIn(events: RunEvent[]): { receipts: Receipt[]; doing: string | undefined } {
  const results = events.filter((event) => event.type === 'tool_result');
  let doing: string | undefined;
  const receipts = events.flatMap((event): Receipt[] => {
    if (event.type === 'recalled' || event.type === 'task' || event.type === 'schedule') return [event];
    if (event.type !== 'tool') return [];
    const result = results.find(({ callId }) => callId === event.callId);
    if (!result) doing ??= whatToolDoes(event.name);
    return result ? [{ ...result, type: 'call', summary: event.summary }] : [];
  });
  return { receipts, doing };
}

/** What a turn recalled, and its calls in words. A tap on a call shows its arguments. */
export function Activity({
  receipts,
  leftOut,
  doing,
}: {
  receipts: Receipt[];
  leftOut?: number;
  doing?: string;
}) {
  const recalled = receipts.filter((one) => one.type === 'recalled');
  const calls = receipts.filter((one) => one.type === 'call');
  const summary = [
    recalled.length > 0 && say('activity.recalled', { count: recalled.length }),
    doing ? `${doing}…` : calls.length > 0 && say('activity.steps', { count: calls.length }),
  ]
    .filter(Boolean)
    .join(' · ');
  if (!summary) return null;
  return (
    <details class="activity">
      <summary>{capitalised(summary)}</summary>
      <ul>
        {recalled.map(({ path, startLine: line }) => (
          <li>
            <a href={linkToSource(path, line)}>
              {sessionIn(path) ? say('activity.earlier') : say('search.line', { path, line })}
            </a>
          </li>
        ))}
        {calls.map(({ name, summary: input, isError, text = whatToolDoes(name) }) => (
          <li>
            <details>
              <summary>{say(isError ? 'activity.notDone' : 'activity.done', { text })}</summary>
              <code>
                {name} {input}
              </code>
            </details>
          </li>
        ))}
        {leftOut && <li>{say('activity.more', { count: leftOut })}</li>}
      </ul>
    </details>
  );
}

/** They show what is stored, whatever the model said. */
export function Receipts({ agent, receipts }: { agent: string; receipts: Receipt[] }) {
  const schedules = new Set(receipts.flatMap((one) => (one.type === 'schedule' ? one.scheduleId : [])));
  const tasks = new Set(receipts.flatMap((one) => (one.type === 'task' ? one.taskId : [])));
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
  const next =
    value?.nextRunAt && value.schedule.kind !== 'at'
      ? ` · ${say('timing.next', { when: when(value.nextRunAt) })}`
      : '';
  return (
    <a class="receipt" href={linkTo('tasks', 'schedule', id)}>
      <Icon name="clock" />
      <span>
        <b>{value?.reminder ?? value?.name ?? say('kind.schedule')}</b>
        <small>{error ? say('activity.gone') : value && inWords(value) + next}</small>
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
        <b>{value?.title ?? say('kind.task')}</b>
        <small>{value && `${say('kind.task')} · ${say(`status.${value.status}`)}`}</small>
      </span>
    </a>
  );
}
