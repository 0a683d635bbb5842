import type { Dream, Input, MemoryStatus } from '../client/index.ts';
import { pause, SECOND } from '../platform/clock.ts';
import type { Environment } from '../platform/environment.ts';
import { connect, Refused } from './client.ts';
import { type AgentOptions, counted, print } from './print.ts';

type SearchQuery = Input<'GET /v1/agents/{agent}/memory/search'>['query'];
type Target = Input<'POST /v1/agents/{agent}/memory/forget'>['json'];

export async function searchMemory(
  environment: Environment,
  q: string,
  { limit, within }: Omit<SearchQuery, 'q'>,
  options: AgentOptions,
): Promise<void> {
  const found = await connect(environment).call('GET /v1/agents/{agent}/memory/search', {
    agent: options.agent,
    query: { q, limit, within },
  });
  const items = found.items.map(
    ({ path, startLine, endLine, score, text }) =>
      `${path}:${startLine}-${endLine}  (${score.toFixed(2)})\n${text}\n`,
  );
  print(options, found, [...(items.length > 0 ? items : ['Nothing was found.']), ...found.notices]);
}

export async function showStatus(
  environment: Environment,
  deep: boolean,
  options: AgentOptions,
): Promise<void> {
  const status = await connect(environment).call('GET /v1/agents/{agent}/memory/status', {
    agent: options.agent,
    query: { deep },
  });
  print(options, status, describeStatus(status));
}

export async function reindex(environment: Environment, options: AgentOptions): Promise<void> {
  const client = connect(environment);
  await client.call('POST /v1/agents/{agent}/memory/reindex', { agent: options.agent });
  for (let last = 0; ; await pause(SECOND / 2)) {
    const status = await client.call('GET /v1/agents/{agent}/memory/status', { agent: options.agent });
    if (status.pending === 0) return print(options, status, describeStatus(status));
    if (status.pending !== last) console.error(`${status.pending} to go`);
    last = status.pending;
  }
}

export async function forget(
  environment: Environment,
  { yes, ...target }: Target & { yes: boolean },
  options: AgentOptions,
): Promise<void> {
  const client = connect(environment);
  if (!yes) throw new Refused('Forgetting cannot be undone. Add --yes to go ahead.');
  const { agent } = options;
  let order = await client.call('POST /v1/agents/{agent}/memory/forget', { agent, json: target });
  while (!order.removed)
    order = await client.call('GET /v1/agents/{agent}/memory/forget/{id}', {
      agent,
      id: order.id,
      query: { wait: 20 },
    });
  const { files, messages, skipped } = order.removed;
  print(options, order, [
    `Removed from ${counted(files, 'file')} and ${counted(messages, 'message')}.`,
    ...skipped.map((path) => `Could not check ${path}.`),
  ]);
}

export async function listDreams(environment: Environment, options: AgentOptions): Promise<void> {
  const page = await connect(environment).call('GET /v1/agents/{agent}/memory/dreams', {
    agent: options.agent,
  });
  print(
    options,
    page,
    page.items.length > 0 ? page.items.flatMap(describeDream) : ['No dream has changed anything yet.'],
  );
}

export async function undoDream(environment: Environment, id: string, options: AgentOptions): Promise<void> {
  const dream = await connect(environment).call('POST /v1/agents/{agent}/memory/dreams/{id}/undo', {
    agent: options.agent,
    id,
  });
  print(options, dream, describeDream(dream));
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
    `Indexed   ${counted(lines, 'line')}, from ${counted(files, 'file')} and ${counted(exchanges, 'exchange')}`,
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
