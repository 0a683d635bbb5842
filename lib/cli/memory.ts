import type { Client, Dream, Input, MemoryStatus } from '../client/index.ts';
import { pause, SECOND } from '../platform/clock.ts';
import type { Environment } from '../platform/environment.ts';
import { connect, Refused } from './client.ts';
import { type AgentOptions, print } from './print.ts';

type SearchQuery = Input<'GET /v1/agents/{agent}/memory/search'>['query'];
type Target = Input<'POST /v1/agents/{agent}/memory/forget'>['json'];

/** The `wakeful memory` commands. */
export class MemoryCommands {
  readonly #client: Client;
  readonly #options: AgentOptions;
  readonly #agent: string;

  constructor(environment: Environment, options: AgentOptions) {
    this.#client = connect(environment);
    this.#options = options;
    this.#agent = options.agent;
  }

  async search(q: string, { limit, within }: Omit<SearchQuery, 'q'>): Promise<void> {
    const found = await this.#client.call('GET /v1/agents/{agent}/memory/search', {
      agent: this.#agent,
      query: { q, limit, within },
    });
    const items = found.items.map(
      ({ path, startLine, endLine, score, text }) =>
        `${path}:${startLine}-${endLine}  (${score.toFixed(2)})\n${text}\n`,
    );
    this.#print(found, [...(items.length > 0 ? items : ['Nothing was found.']), ...found.notices]);
  }

  async status(deep: boolean): Promise<void> {
    const status = await this.#client.call('GET /v1/agents/{agent}/memory/status', {
      agent: this.#agent,
      query: { deep },
    });
    this.#print(status, describeStatus(status));
  }

  async reindex(): Promise<void> {
    await this.#client.call('POST /v1/agents/{agent}/memory/reindex', { agent: this.#agent });
    for (let last = 0; ; await pause(SECOND / 2)) {
      const status = await this.#client.call('GET /v1/agents/{agent}/memory/status', { agent: this.#agent });
      if (status.pending === 0) return this.#print(status, describeStatus(status));
      if (status.pending !== last) console.error(`${status.pending} to go`);
      last = status.pending;
    }
  }

  async forget({ yes, ...target }: Target & { yes: boolean }): Promise<void> {
    if (!yes) throw new Refused('Forgetting cannot be undone. Add --yes to go ahead.');
    const agent = this.#agent;
    let forget = await this.#client.call('POST /v1/agents/{agent}/memory/forget', { agent, json: target });
    while (!forget.removed)
      forget = await this.#client.call('GET /v1/agents/{agent}/memory/forget/{id}', {
        agent,
        id: forget.id,
        query: { wait: 20 },
      });
    const { files, messages, skipped } = forget.removed;
    this.#print(forget, [
      `Removed from ${files} files and ${messages} messages.`,
      ...skipped.map((path) => `Could not check ${path}.`),
    ]);
  }

  async dreams(): Promise<void> {
    const page = await this.#client.call('GET /v1/agents/{agent}/memory/dreams', { agent: this.#agent });
    this.#print(
      page,
      page.items.length > 0 ? page.items.flatMap(describeDream) : ['No dream has changed anything yet.'],
    );
  }

  async undo(id: string): Promise<void> {
    const dream = await this.#client.call('POST /v1/agents/{agent}/memory/dreams/{id}/undo', {
      agent: this.#agent,
      id,
    });
    this.#print(dream, describeDream(dream));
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
}: MemoryStatus): string[] {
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

function describeDream({ id, date, status, changes }: Dream): string[] {
  return [
    `Dream ${id}, ${date} (${status})`,
    ...changes.map(({ action, added, candidate }) => `  ${action} ${added ?? candidate}`),
  ];
}
