import type { Task } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { submitted, useAction, useData } from '../core/data.ts';
import { linkTo } from '../core/place.ts';
import { capitalised, when } from '../core/words.ts';
import { Empty, Loaded, Outcome, Outside, Section } from '../parts/states.tsx';

const TASKS = 'GET /v1/agents/{agent}/tasks';
const FINISHED_SHOWN = 20;
const ENDINGS = ['succeeded', 'failed', 'cancelled'] as const;

const COLUMNS: Record<string, readonly Task['status'][]> = {
  'To do': ['ready'],
  'Under way': ['running', 'reviewing'],
  Waiting: ['blocked'],
  Finished: ENDINGS,
};

async function cardsOf(agent: string): Promise<Task[]> {
  const [open, ...ended] = await Promise.all([
    api.list(TASKS, { agent, query: { status: 'open' } }),
    ...ENDINGS.map((status) => api.list(TASKS, { agent, query: { status } }, FINISHED_SHOWN)),
  ]);
  const latest = ended.flatMap(({ items }) => items).sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
  return [...open.items, ...latest.slice(0, FINISHED_SHOWN)];
}

export function Board({ agent }: { agent: string }) {
  const [data, action] = [useData(agent, ['tasks'], () => cardsOf(agent)), useAction()];
  const add = submitted((field, form) =>
    action.run(() =>
      api
        .call('POST /v1/agents/{agent}/tasks', { agent, json: { title: field('title') } })
        .then(() => form.reset()),
    ),
  );
  return (
    <>
      <form class="inline" onSubmit={add}>
        <input name="title" aria-label="New task" placeholder="New task" required autocomplete="off" />
        <button type="submit">Add</button>
      </form>
      <Outcome of={action} />
      <Loaded data={data}>
        {(cards) =>
          cards.length === 0 ? (
            <Empty title="No tasks yet">
              Hand something over in the chat, and its card stays here until it is done.
            </Empty>
          ) : (
            <div class="board">
              {Object.entries(COLUMNS).map(([title, statuses]) => (
                <Section key={title} title={title}>
                  {cards
                    .filter(({ status }) => statuses.includes(status))
                    .map((task) => (
                      <Face key={task.id} task={task} />
                    ))}
                </Section>
              ))}
            </div>
          )
        }
      </Loaded>
    </>
  );
}

function Face({ task }: { task: Task }) {
  const detail =
    task.blockedBy.map((wait) => `For ${wait.description}`)[0] ??
    task.error?.message ??
    task.activitySummary ??
    task.nextStep;
  return (
    <a class="card" href={linkTo('tasks', 'card', task.id)}>
      <b>{task.title}</b>
      {detail && <small>{detail}</small>}
      <Marks task={task} />
    </a>
  );
}

export function Marks({ task: { status, priority, dueAt, endedAt, trust } }: { task: Task }) {
  const isLate = dueAt !== null && Date.parse(dueAt) < Date.now();
  return (
    <span class="row">
      {endedAt && <span class={status === 'failed' ? 'tag problem' : 'tag'}>{capitalised(status)}</span>}
      {priority === 'high' && <span class="tag warn">High priority</span>}
      {dueAt && !endedAt && <span class={isLate ? 'tag problem' : 'tag'}>Due {when(dueAt)}</span>}
      <Outside trust={trust} />
    </span>
  );
}
