import type { TaskDetail, TaskView } from '../http/task-view.ts';
import type { Environment } from '../platform/environment.ts';
import { agentPath, Client } from './client.ts';
import { type AgentOptions, columns, print, when } from './print.ts';

/** The `wakeful tasks` commands. */
export class TaskCommands {
  readonly #client: Client;
  readonly #options: AgentOptions;
  readonly #path: string;

  constructor(environment: Environment, options: AgentOptions) {
    this.#client = new Client(environment);
    this.#options = options;
    this.#path = `${agentPath(options.agent)}/tasks`;
  }

  async list({ status, limit }: { status?: string; limit: number }): Promise<void> {
    const page = await this.#client.list<TaskView>(this.#path, { ...(status && { status }) }, limit);
    const rows = page.items.map(({ id, name, status, dueAt, title }) => [
      id,
      status,
      name,
      dueAt ? `due ${when(dueAt)}` : '',
      title,
    ]);
    const more = page.nextCursor ? ['There are more. Raise --limit to see them.'] : [];
    print(this.#options, page, rows.length > 0 ? [...columns(rows), ...more] : ['There are no such tasks.']);
  }

  async show(word: string): Promise<void> {
    const task = await this.#client.json<TaskDetail>(`${this.#path}/${encodeURIComponent(word)}`);
    print(this.#options, task, describe(task));
  }

  async cancel(word: string): Promise<void> {
    const call = { method: 'PATCH', json: { status: 'cancelled' } };
    const task = await this.#client.json<TaskView>(`${this.#path}/${encodeURIComponent(word)}`, call);
    print(this.#options, task, [`Cancelled ${task.id}: ${task.title}`]);
  }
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
    Error: task.error?.message,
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
