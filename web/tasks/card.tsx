import { useState } from 'preact/hooks';
import type { Task, TaskDetail } from '../../lib/client/index.ts';
import { useAction } from '../core/action.ts';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { kept } from '../core/kept.ts';
import { linkTo } from '../core/place.ts';
import { say } from '../core/say.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { Form } from '../parts/form.tsx';
import { Back, Loaded, Outcome } from '../parts/states.tsx';
import { endTask, Marks, reopenTask } from './board.tsx';
import { CardHistory, Reviews } from './card-history.tsx';
import { EditTask, taskDraft } from './task-form.tsx';

export function Card({ agent, id, back }: { agent: string; id: string; back: string }) {
  const data = useData(id, ['tasks'], () => api.call('GET /v1/agents/{agent}/tasks/{id}', { agent, id }));
  const [isEditing, setEditing] = useState(kept.get(`draft/${taskDraft(agent, id)}`) !== undefined);
  return (
    <>
      <Back href={back}>{say('screen.tasks')}</Back>
      <Loaded data={data}>
        {(task) =>
          isEditing ? (
            <EditTask agent={agent} task={task} close={() => setEditing(false)} />
          ) : (
            <>
              <Details agent={agent} task={task} onEdit={() => setEditing(true)} />
              <Reviews verdicts={task.verdicts} />
              <CardHistory agent={agent} id={task.id} />
            </>
          )
        }
      </Loaded>
    </>
  );
}

function Details({ agent, task, onEdit }: { agent: string; task: TaskDetail; onEdit(): void }) {
  const [action, { id, title, status, goal, blockedBy, endedAt }] = [useAction(), task];
  const texts = [
    ['goal', goal !== title && goal],
    ['progress', task.progress],
    ['nextStep', task.nextStep],
    ['error', task.error?.message],
    ['result', task.result],
  ] as const;
  const answer = (text: string) =>
    api.call('PATCH /v1/agents/{agent}/tasks/{id}', { agent, id, json: { answer: text } });
  return (
    <div class="card">
      <h2 class="title" dir="auto">
        {title}
      </h2>
      <Marks task={task} />
      <dl>
        {!endedAt && (
          <div>
            <dt>{say('task.status')}</dt>
            <dd>{say(`status.${status}`)}</dd>
          </div>
        )}
        {blockedBy.length > 0 && (
          <div>
            <dt>{say('task.blockedBy')}</dt>
            {blockedBy.map((wait) => (
              <Blocker key={wait.description} wait={wait} />
            ))}
          </div>
        )}
        {texts.map(([name, value]) =>
          value ? (
            <div key={name}>
              <dt>{say(`task.${name}`)}</dt>
              <dd>
                <Markdown text={String(value)} />
              </dd>
            </div>
          ) : null,
        )}
      </dl>
      {blockedBy.some(({ kind }) => kind === 'answer') && (
        <Form
          class="inline"
          action={action}
          draft={`${agent}/answer/${id}`}
          resets
          onSubmit={(field) => answer(field('answer'))}
        >
          <input name="answer" aria-label={say('task.answer')} placeholder={say('task.answer')} required />
          <button type="submit" class="primary">
            {say('tasks.answer')}
          </button>
        </Form>
      )}
      <div class="row tight">
        {!endedAt && !task.assignee && (
          <button type="button" onClick={() => action.run(() => endTask(agent, task, 'succeeded'))}>
            {say('tasks.markDone')}
          </button>
        )}
        <button type="button" onClick={onEdit}>
          {say('common.edit')}
        </button>
        {!endedAt && (
          <button
            type="button"
            class="danger"
            onClick={() => action.run(() => endTask(agent, task, 'cancelled'))}
          >
            {say('tasks.cancel')}
          </button>
        )}
        {endedAt && !task.parent && (
          <button type="button" onClick={() => action.run(() => reopenTask(agent, id))}>
            {say('tasks.reopen')}
          </button>
        )}
      </div>
      <Outcome of={action} />
    </div>
  );
}

function Blocker({ wait: { kind, id, description } }: { wait: Task['blockedBy'][number] }) {
  const place = kind === 'approval' ? ['today'] : id && kind !== 'answer' ? ['tasks', 'card', id] : undefined;
  return <dd dir="auto">{place ? <a href={linkTo(...place)}>{description}</a> : description}</dd>;
}
