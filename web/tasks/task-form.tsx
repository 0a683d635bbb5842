import { useRef } from 'preact/hooks';
import type { Input, Task } from '../../lib/client/index.ts';
import { useAction } from '../core/action.ts';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { kept, useDraft } from '../core/kept.ts';
import { go, linkTo } from '../core/place.ts';
import { inDeviceZone } from '../core/profile.ts';
import { say } from '../core/say.ts';
import { fromLocalInput, toLocalInput } from '../core/words.ts';
import { type Fields, Form } from '../parts/form.tsx';
import { Icon } from '../parts/icon.tsx';
import { Back, SaveOrCancel } from '../parts/states.tsx';

const PRIORITIES = ['low', 'normal', 'high'] as const;

type Changes = Input<'PATCH /v1/agents/{agent}/tasks/{id}'>['json'];

export const taskDraft = (agent: string, id: string) => `${agent}/card/${id}`;

export function NewTask({ agent }: { agent: string }) {
  const add = async (changes: Changes, key: string) => {
    const json = { ...changes, title: changes.title ?? '' };
    const { id } = await api.call('POST /v1/agents/{agent}/tasks', {
      agent,
      json,
      headers: { 'idempotency-key': key },
    });
    location.replace(linkTo('tasks', 'card', id));
  };
  return (
    <>
      <Back href={linkTo('tasks')}>{say('screen.tasks')}</Back>
      <h2 class="title">{say('tasks.new')}</h2>
      <TaskForm agent={agent} task={undefined} save={add} close={() => go('tasks')} />
    </>
  );
}

export function EditTask({ agent, task, close }: { agent: string; task: Task; close(): void }) {
  const save = (json: Changes) =>
    api.call('PATCH /v1/agents/{agent}/tasks/{id}', { agent, id: task.id, json }).then(close);
  return <TaskForm agent={agent} task={task} save={save} close={close} />;
}

interface Props {
  agent: string;
  task: Task | undefined;
  save(changes: Changes, key: string): Promise<unknown>;
  close(): void;
}

/** It sends only the fields that were changed, so that what the agent writes meanwhile stays. */
function TaskForm({ agent, task: latest, save, close }: Props) {
  const [action, { current: task }] = [useAction(), useRef(latest)];
  const draft = taskDraft(agent, task?.id ?? 'new');
  const waits = task?.blockedBy ?? [];
  const [chosen, choose] = useDraft<string[]>(`${draft}/blockers`);
  const before = {
    title: task?.title ?? '',
    goal: task?.goal ?? '',
    dueAt: task?.dueAt ? toLocalInput(task.dueAt) : '',
    priority: task?.priority ?? 'normal',
  };
  const submit = async (field: Fields, key: string) => {
    const changed = (name: keyof typeof before) =>
      field(name) === before[name].trim() ? undefined : field(name);
    const dueAt = changed('dueAt');
    const others = waits.flatMap(({ question, path }) =>
      question ? { question } : path ? { file: path } : [],
    );
    const changes = {
      title: changed('title'),
      goal: changed('goal'),
      dueAt: dueAt === '' ? null : dueAt && fromLocalInput(dueAt),
      priority: PRIORITIES.find((one) => one === changed('priority')),
      blockedBy: chosen && [...chosen, ...others],
    };
    await save(changes, [key, ...(chosen ?? [])].join().slice(0, 255));
    choose(() => undefined);
  };
  const cancel = () => {
    kept.drop(`draft/${draft}`);
    close();
  };
  const mayWait = !task?.endedAt && !waits.some(({ kind }) => kind === 'child' || kind === 'approval');
  return (
    <Form class="card" action={action} draft={draft} onSubmit={submit}>
      <label>
        {say('task.title')}
        <input name="title" defaultValue={before.title} dir="auto" autocomplete="off" required />
      </label>
      <label>
        {say('task.goal')}
        <textarea name="goal" defaultValue={before.goal} dir="auto" rows={3} />
      </label>
      <label>
        {inDeviceZone(say('task.dueAt'))}
        <input name="dueAt" type="datetime-local" defaultValue={before.dueAt} />
      </label>
      <label>
        {say('task.priority')}
        <select name="priority">
          {PRIORITIES.map((one) => (
            <option key={one} value={one} selected={one === before.priority}>
              {say(`priority.${one}`)}
            </option>
          ))}
        </select>
      </label>
      {mayWait && (
        <Blockers
          agent={agent}
          task={task}
          ids={chosen ?? waits.flatMap(({ kind, id }) => (kind === 'task' && id) || [])}
          onChange={(ids) => choose(() => ids)}
        />
      )}
      <SaveOrCancel action={action} onCancel={cancel} />
    </Form>
  );
}

function Blockers({
  agent,
  task,
  ids,
  onChange,
}: Pick<Props, 'agent' | 'task'> & { ids: string[]; onChange(ids: string[]): void }) {
  const { value } = useData(agent, ['tasks'], () =>
    api.list('GET /v1/agents/{agent}/tasks', { agent, query: { status: 'open' } }),
  );
  const open = value?.items ?? [];
  const nameOf = (id: string) =>
    open.find((one) => one.id === id)?.title ??
    task?.blockedBy.find((wait) => wait.id === id)?.description ??
    '…';
  const add = (select: HTMLSelectElement) => {
    if (select.value) onChange([...ids, select.value]);
    select.value = '';
  };
  return (
    <>
      <label>
        {say('task.blockedBy')}
        <select onChange={({ currentTarget }) => add(currentTarget)}>
          <option value="">{say('tasks.chooseBlocker')}</option>
          {open
            .filter(({ id }) => id !== task?.id && !ids.includes(id))
            .map(({ id, title }) => (
              <option key={id} value={id}>
                {title}
              </option>
            ))}
        </select>
      </label>
      {ids.map((id) => (
        <div key={id} class="setting">
          <span dir="auto">{nameOf(id)}</span>
          <button
            type="button"
            class="plain"
            aria-label={say('composer.remove', { name: nameOf(id) })}
            onClick={() => onChange(ids.filter((one) => one !== id))}
          >
            <Icon name="close" />
          </button>
        </div>
      ))}
    </>
  );
}
