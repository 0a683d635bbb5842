import { connect, Refused } from '../../cli/client.ts';
import { type AgentOptions, counted, print } from '../../cli/print.ts';
import type { Dream, Input, MemoryStatus } from '../../client/index.ts';
import { pause, SECOND } from '../../platform/clock.ts';
import type { Environment } from '../../platform/environment.ts';

type SearchQuery = Input<'GET /v1/agents/{agent}/memory/search'>['query'];

export async function searchMemory(
  environment: Environment,
  q: string,
  { limit, within }: Omit<SearchQuery, 'q'>,
  options: AgentOptions,
): Promise<void> {
  const found = await connect(environment).call('GET /v1/agents/{agent}/memory/search', {
    agent: options.agent,
    query: { q, limit, within, fill: false },
  });
  const items = found.items.map(({ path, startLine, endLine, score, text, match }) => {
    const [first, last] = match ? [match.excerptLine, match.lines.at(-1)] : [startLine, endLine];
    const how = match && match.by !== 'words' ? `, by ${match.by}` : '';
    return `${path}:${first}-${last}  (${score.toFixed(2)}${how})\n${match?.excerpt ?? text}\n`;
  });
  print(options, found, [
    ...(items.length > 0 ? items : ['Nothing was found.']),
    ...found.notices,
    ...found.faults,
  ]);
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

export async function undoDream(
  environment: Environment,
  id: string,
  change: number | undefined,
  options: AgentOptions,
): Promise<void> {
  const dream = await connect(environment).call('POST /v1/agents/{agent}/memory/dreams/{id}/undo', {
    agent: options.agent,
    id,
    query: { change },
  });
  const outcomeLines = dream.outcomes.map((one) => `Change ${one.change}: ${one.message}`);
  print(options, dream, [
    ...describeDream(dream),
    ...(outcomeLines.length > 0 ? outcomeLines : ['There was nothing left to undo.']),
  ]);
  const left = dream.outcomes.filter(({ outcome }) => outcome !== 'undone').length;
  if (left > 0) throw new Refused(`${counted(left, 'change')} could not be undone.`);
}

function describeStatus({
  mode,
  embedder,
  reranker,
  files,
  exchanges,
  lines,
  pending,
  deep,
  problems,
}: MemoryStatus): string[] {
  return [
    `Search    ${mode}`,
    `Embedder  ${describeModel(embedder)}`,
    `Reranker  ${describeModel(reranker)}`,
    `Indexed   ${counted(lines, 'line')}, from ${counted(files, 'file')} and ${counted(exchanges, 'exchange')}`,
    `Pending   ${pending}`,
    ...(deep
      ? [`Vectors   ${deep.vectors}${deep.vectorIndex ? ', with an index' : ''}`, `Drifted   ${deep.drifted}`]
      : []),
    ...problems.concat(reranker?.problem ?? []).map((problem) => `Problem   ${problem}`),
  ];
}

function describeModel(model: MemoryStatus['embedder']): string {
  if (!model) return 'off';
  const progress = model.progress === undefined ? '' : `, ${Math.floor(model.progress * 100)}%`;
  return `${model.id} (${model.state}${progress})`;
}

function describeDream({ id, date, status, changes }: Dream): string[] {
  return [
    `Dream ${id}, ${date} (${status})`,
    ...changes.map(
      ({ action, added, candidate, undone }, index) =>
        `  ${action} ${added ?? candidate}  [change ${index + 1}${undone ? ', undone' : ''}]`,
    ),
  ];
}
