import type { Input, TaskChange, TaskDetail } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { submitted, useAction, useData } from '../core/data.ts';
import { linkTo } from '../core/place.ts';
import { capitalised, when, whoIs } from '../core/words.ts';
import { Markdown } from '../parts/markdown.tsx';
import { Back, Loaded, Outcome, Section } from '../parts/states.tsx';
import { Marks } from './board.tsx';

const EDIT = 'PATCH /v1/agents/{agent}/tasks/{id}';

export function Card({ agent, id }: { agent: string; id: string }) {
  const data = useData(id, ['tasks'], () =>
    Promise.all([
      api.call('GET /v1/agents/{agent}/tasks/{id}', { agent, id }),
      api.list('GET /v1/agents/{agent}/tasks/{id}/history', { agent, id }),
    ]),
  );
  return (
    <>
      <Back href={linkTo('tasks')}>Board</Back>
      <Loaded data={data}>
        {([task, { items: history }]) => (
          <>
            <Details agent={agent} task={task} />
            {task.verdicts.map(({ round, passed, checks }) => (
              <Section key={round} title={`Review ${round}: ${passed ? 'passed' : 'missed'}`}>
                <ul class="list">
                  {checks.map(({ criterion, met, reason }) => (
                    <li key={criterion}>
                      <div>
                        <b>
                          {met ? 'Met' : 'Not met'}: {criterion}
                        </b>
                        <small>{reason}</small>
                      </div>
                    </li>
                  ))}
                </ul>
              </Section>
            ))}
            <Section title="History">
              <ol class="list">
                {history.map((change) => (
                  <li>
                    <div>
                      <span class="verbatim">{describe(change)}</span>
                      <small>
                        {whoIs(change.by)} · {when(change.at)}
                      </small>
                    </div>
                  </li>
                ))}
              </ol>
            </Section>
          </>
        )}
      </Loaded>
    </>
  );
}

function Details({ agent, task }: { agent: string; task: TaskDetail }) {
  const action = useAction();
  const edit = (json: Input<typeof EDIT>['json']) =>
    action.run(() => api.call(EDIT, { agent, id: task.id, json }));
  const fields = {
    Status: capitalised(task.status),
    Goal: task.goal !== task.title && task.goal,
    'Waiting for': task.blockedBy.map(({ description }) => description).join('\n'),
    Progress: task.progress,
    'Next step': task.nextStep,
    Problem: task.error?.message,
    Result: task.result,
  };
  return (
    <div class="card">
      <h2 class="title">{task.title}</h2>
      <Marks task={task} />
      <dl>
        {Object.entries(fields).map(([name, value]) =>
          value ? (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                <Markdown text={String(value)} />
              </dd>
            </div>
          ) : null,
        )}
      </dl>
      {task.blockedBy.some(({ kind }) => kind === 'answer') && (
        <form class="inline" onSubmit={submitted((field) => edit({ answer: field('answer') }))}>
          <input name="answer" aria-label="Your answer" placeholder="Your answer" required />
          <button type="submit" class="primary">
            Answer
          </button>
        </form>
      )}
      {!task.endedAt && (
        <div class="row">
          {!task.assignee && (
            <button type="button" onClick={() => edit({ status: 'succeeded' })}>
              Mark as done
            </button>
          )}
          <button type="button" class="danger" onClick={() => edit({ status: 'cancelled' })}>
            Cancel task
          </button>
        </div>
      )}
      <Outcome of={action} />
    </div>
  );
}

function describe({ set }: TaskChange): string {
  if (set.title && set.status) return 'Created';
  const named = (field: string) =>
    capitalised(field.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`));
  const shown = (value: unknown): string =>
    Array.isArray(value) ? value.map(shown).join(', ') || 'nothing' : textOf(value);
  return Object.entries(set)
    .map(
      ([field, value]) =>
        `${named(field)}: ${field === 'dueAt' && set.dueAt ? when(set.dueAt) : shown(value)}`,
    )
    .join('\n');
}

function textOf(value: unknown): string {
  if (value === null || typeof value !== 'object') return String(value ?? 'none');
  return String('description' in value ? value.description : 'message' in value ? value.message : '');
}
