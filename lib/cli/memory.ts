import type { DreamView } from '../http/routes/dreams.ts';
import type { ForgetView } from '../http/routes/forget.ts';
import type { SearchView, StatusView } from '../http/routes/memory.ts';
import { pause, SECOND } from '../platform/clock.ts';
import type { Environment } from '../platform/environment.ts';
import { agentPath, type Call, Client, Refused } from './client.ts';
import { type AgentOptions, print } from './print.ts';

/** The `wakeful memory` commands. */
export class MemoryCommands {
  readonly #client: Client;
  readonly #options: AgentOptions;

  constructor(environment: Environment, options: AgentOptions) {
    this.#client = new Client(environment);
    this.#options = options;
  }

  async search(q: string, { limit, within }: { limit: number; within: string }): Promise<void> {
    const found = await this.#call<SearchView>(
      `search?${new URLSearchParams({ q, limit: String(limit), within })}`,
    );
    const items = found.items.map(
      ({ path, startLine, endLine, score, text }) =>
        `${path}:${startLine}-${endLine}  (${score.toFixed(2)})\n${text}\n`,
    );
    this.#print(found, [...(items.length > 0 ? items : ['Nothing was found.']), ...found.notices]);
  }

  async status(deep: boolean): Promise<void> {
    const status = await this.#call<StatusView>(`status?deep=${deep}`);
    this.#print(status, describeStatus(status));
  }

  async reindex(): Promise<void> {
    await this.#call('reindex', { method: 'POST' });
    for (let last = 0; ; await pause(SECOND / 2)) {
      const status = await this.#call<StatusView>('status');
      if (status.pending === 0) return this.#print(status, describeStatus(status));
      if (status.pending !== last) console.error(`${status.pending} to go`);
      last = status.pending;
    }
  }

  async forget({
    yes,
    ...target
  }: {
    path?: string;
    text?: string;
    session?: string;
    yes: boolean;
  }): Promise<void> {
    if (!yes) throw new Refused('Forgetting cannot be undone. Add --yes to go ahead.');
    let forget = await this.#call<ForgetView>('forget', { method: 'POST', json: target });
    while (!forget.removed) forget = await this.#call(`forget/${forget.id}?wait=20`);
    const { files, messages, skipped } = forget.removed;
    this.#print(forget, [
      `Removed from ${files} files and ${messages} messages.`,
      ...skipped.map((path) => `Could not check ${path}.`),
    ]);
  }

  async dreams(): Promise<void> {
    const page = await this.#call<{ items: DreamView[] }>('dreams');
    this.#print(
      page,
      page.items.length > 0 ? page.items.flatMap(describeDream) : ['No dream has changed anything yet.'],
    );
  }

  async undo(id: string): Promise<void> {
    const dream = await this.#call<DreamView>(`dreams/${encodeURIComponent(id)}/undo`, { method: 'POST' });
    this.#print(dream, describeDream(dream));
  }

  #call<T>(path: string, call?: Call): Promise<T> {
    return this.#client.json(`${agentPath(this.#options.agent)}/memory/${path}`, call);
  }

  #print(value: unknown, lines: string[]): void {
    print(this.#options, value, lines);
  }
}

function describeStatus({
  mode,
  embedder,
  files,
  exchanges,
  lines,
  pending,
  deep,
  problems,
}: StatusView): string[] {
  const progress = embedder?.progress === undefined ? '' : `, ${Math.floor(embedder.progress * 100)}%`;
  return [
    `Search    ${mode}`,
    `Embedder  ${embedder ? `${embedder.id} (${embedder.state}${progress})` : 'off'}`,
    `Indexed   ${lines} lines, from ${files} files and ${exchanges} exchanges`,
    `Pending   ${pending}`,
    ...(deep
      ? [`Vectors   ${deep.vectors}${deep.vectorIndex ? ', with an index' : ''}`, `Drifted   ${deep.drifted}`]
      : []),
    ...problems.map((problem) => `Problem   ${problem}`),
  ];
}

function describeDream({ id, date, status, changes }: DreamView): string[] {
  return [
    `Dream ${id}, ${date} (${status})`,
    ...changes.map(({ action, added, candidate }) => `  ${action} ${added ?? candidate}`),
  ];
}
