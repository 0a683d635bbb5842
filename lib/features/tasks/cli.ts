import { connect } from '../../cli/client.ts';
import { type AgentOptions, columns, print, when } from '../../cli/print.ts';
import type { Input, TaskDetail } from '../../client/index.ts';
import type { Environment } from '../../platform/environment.ts';

type Filter = NonNullable<Input<'GET /v1/agents/{agent}/tasks'>['query']>;

export async function listTasks(
  environment: Environment,
  { status, limit }: Filter,
  options: AgentOptions,
): Promise<void> {
  const page = await connect(environment).list(
    'GET /v1/agents/{agent}/tasks',
    { agent: options.agent, query: { status } },
    limit,
  );
  const rows = page.items.map(({ id, name, status, dueAt, title }) => [
    id,
    status,
    name,
    dueAt ? `due ${when(dueAt)}` : '',
    title,
  ]);
  const more = page.nextCursor ? ['There are more. Raise --limit to see them.'] : [];
  print(options, page, rows.length > 0 ? [...columns(rows), ...more] : ['There are no such tasks.']);
}

export async function showTask(environment: Environment, word: string, options: AgentOptions): Promise<void> {
  const task = await connect(environment).call('GET /v1/agents/{agent}/tasks/{id}', {
    agent: options.agent,
    id: word,
  });
  print(options, task, describe(task));
}

export async function cancelTask(
  environment: Environment,
  word: string,
  options: AgentOptions,
): Promise<void> {
  const task = await connect(environment).call('PATCH /v1/agents/{agent}/tasks/{id}', {
    agent: options.agent,
    id: word,
    json: { status: 'cancelled' },
  });
  print(options, task, [`Cancelled ${task.id}: ${task.title}`]);
}

function describe(task: TaskDetail): string[] {
  const fields = {
    Task: `${task.id} (${task.name})${task.inferred ? ', inferred from a conversation' : ''}`,
    Title: task.title,
    Goal: task.goal === task.title ? '' : task.goal,
    Status: `${task.status}, ${task.priority} priority${task.assignee ? `, with a sub-agent of ${task.assignee}` : ''}`,
    Due: when(task.dueAt),
    Waits: task.blockedBy.map(({ description }) => description).join('\n'),
    Progress: task.progress,
    Next: task.nextStep,
    Criteria: task.criteria.join('\n'),
    Error: task.error && [task.error.message, task.error.detail].join(' ').trim(),
    Result: task.result,
  };
  const filled = Object.entries(fields).filter(([, value]) => value || value === 0);
  return [
    ...filled.map(
      ([label, value]) => label.padEnd(10) + String(value).replaceAll('\n', `\n${' '.repeat(10)}`),
    ),
    ...task.verdicts.flatMap(({ round, passed, checks }) => [
      `\nReview ${round}: ${passed ? 'passed' : 'missed'}`,
      ...checks.map(({ criterion, met, reason }) => `  [${met ? 'x' : ' '}] ${criterion}: ${reason}`),
    ]),
    '',
    ...columns(
      task.history.map(({ at, by, set }) => [
        when(at),
        by.replace(/:.*/, ''),
        set.title && set.status ? 'created' : (set.status ?? `set ${Object.keys(set).join(', ')}`),
      ]),
    ),
  ];
}
