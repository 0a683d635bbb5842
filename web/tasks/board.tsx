import { useState } from 'preact/hooks';
import type { Task } from '../../lib/client/index.ts';
import { useAction } from '../core/action.ts';
import { api } from '../core/api.ts';
import { usePages } from '../core/data.ts';
import { linkTo } from '../core/place.ts';
import { say } from '../core/say.ts';
import { when } from '../core/words.ts';
import { type Fields, Form } from '../parts/form.tsx';
import { Icon } from '../parts/icon.tsx';
import { SearchBox } from '../parts/search.tsx';
import { Empty, Loaded, More, Outcome, Outside, Section } from '../parts/states.tsx';
import { attempt, toast } from '../parts/toast.tsx';

/** An agent has at most this many open tasks. All are loaded, so that the most pressing can come first. */
const MAX_OPEN = 2000;

/** A list of open tasks has a search box once it is longer than this. */
const SEARCH_FROM = 10;

const GROUPS = [
  ['tasks.underWay', ['running', 'reviewing']],
  ['tasks.waiting', ['blocked']],
  ['tasks.toDo', ['ready']],
] as const;

const RANKS = { high: 0, normal: 1, low: 2 };

const pressingFirst = (a: Task, b: Task) =>
  (a.dueAt ?? 'z').localeCompare(b.dueAt ?? 'z') ||
  RANKS[a.priority] - RANKS[b.priority] ||
  b.createdAt.localeCompare(a.createdAt);

export const reopenTask = (agent: string, id: string) =>
  api.call('POST /v1/agents/{agent}/tasks/{id}/reopen', { agent, id });

export async function endTask(
  agent: string,
  { id, title }: Task,
  status: 'succeeded' | 'cancelled',
): Promise<void> {
  await api.call('PATCH /v1/agents/{agent}/tasks/{id}', { agent, id, json: { status } });
  toast(say(`tasks.ended.${status}`, { title }), () => reopenTask(agent, id));
}

interface Props {
  agent: string;
  shelf: 'open' | 'ended';
  /** The id of the card that is open beside the list. */
  current: string;
}

export function Board({ agent, shelf, current }: Props) {
  const [q, setQuery] = useState('');
  const data = usePages(
    q,
    ['tasks'],
    (most) => api.list('GET /v1/agents/{agent}/tasks', { agent, query: { status: shelf, q } }, most),
    shelf === 'open' ? { size: MAX_OPEN } : {},
  );
  const rows = (tasks: Task[]) => (
    <ul class="list">
      {tasks.map((task) => (
        <Row key={task.id} agent={agent} task={task} isCurrent={task.id === current} />
      ))}
    </ul>
  );
  const grouped = (tasks: Task[]) =>
    GROUPS.map(([title, statuses]) => {
      const group = tasks.filter(({ status }) => statuses.some((one) => one === status));
      return group.length > 0 && <Section title={say(title)}>{rows(group.sort(pressingFirst))}</Section>;
    });
  const empty = q ? 'search.nothing' : shelf === 'open' ? 'tasks.none' : 'tasks.noneFinished';
  return (
    <>
      {shelf === 'open' && <QuickAdd agent={agent} />}
      {(shelf === 'ended' || q !== '' || (data.value?.length ?? 0) > SEARCH_FROM) && (
        <SearchBox label={say('tasks.search')} value={q} onSearch={setQuery} />
      )}
      <Loaded data={data}>
        {(tasks) =>
          tasks.length === 0 ? (
            <Empty title={say(empty)}>{empty === 'tasks.none' && say('tasks.noneHint')}</Empty>
          ) : shelf === 'open' ? (
            grouped(tasks)
          ) : (
            rows(tasks)
          )
        }
      </Loaded>
      <More of={data} />
    </>
  );
}

function QuickAdd({ agent }: { agent: string }) {
  const action = useAction();
  const add = (field: Fields, key: string) =>
    api.call('POST /v1/agents/{agent}/tasks', {
      agent,
      json: { title: field('title') },
      headers: { 'idempotency-key': key },
    });
  return (
    <>
      <Form class="inline" action={action} draft={`${agent}/task`} resets onSubmit={add}>
        <input
          name="title"
          aria-label={say('tasks.new')}
          placeholder={say('tasks.new')}
          required
          autocomplete="off"
        />
        <button type="submit">{say('common.add')}</button>
        <a class="button round" href={linkTo('tasks', 'card', 'new')} aria-label={say('tasks.newInFull')}>
          <Icon name="compose" />
        </a>
      </Form>
      <Outcome of={action} />
    </>
  );
}

function Row({ agent, task, isCurrent }: { agent: string; task: Task; isCurrent: boolean }) {
  const { id, title, endedAt, assignee, blockedBy, error, activitySummary, nextStep } = task;
  const what = blockedBy[0]?.description;
  const detail = (what && say('tasks.for', { what })) ?? error?.message ?? activitySummary ?? nextStep;
  return (
    <li class="with-tick">
      <a href={linkTo('tasks', 'card', id)} aria-current={isCurrent && 'page'}>
        <b class="two-lines" dir="auto">
          {title}
        </b>
        {detail && <small class="two-lines">{detail}</small>}
        <Marks task={task} />
      </a>
      {!endedAt && !assignee && (
        <button
          type="button"
          class="tick"
          aria-label={say('tasks.tick', { title })}
          onClick={({ detail: clicks }) => clicks < 2 && attempt(() => endTask(agent, task, 'succeeded'))}
        >
          <Icon name="check" />
        </button>
      )}
    </li>
  );
}

export function Marks({ task: { status, priority, dueAt, endedAt, trust } }: { task: Task }) {
  const isLate = dueAt !== null && Date.parse(dueAt) < Date.now();
  return (
    <span class="row">
      {endedAt && (
        <span class={status === 'failed' ? 'tag problem' : 'tag'}>
          {say(`status.${status}`)} · {when(endedAt)}
        </span>
      )}
      {priority === 'high' && !endedAt && <span class="tag warn">{say('tasks.high')}</span>}
      {dueAt && !endedAt && (
        <span class={isLate ? 'tag problem' : 'tag'}>{say('tasks.due', { when: when(dueAt) })}</span>
      )}
      <Outside trust={trust} />
    </span>
  );
}
