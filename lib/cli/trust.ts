import type { Input, Trust } from '../client/index.ts';
import type { Environment } from '../platform/environment.ts';
import { connect } from './client.ts';
import { type AgentOptions, columns, counted, type JsonOption, print, when } from './print.ts';

type TrustChange = Input<'PATCH /v1/agents/{agent}/trust'>['json'];

export type Level = Trust['levels'][string];
export type Profile = Trust['tools']['profile'];

export async function trust(
  environment: Environment,
  json: TrustChange | undefined,
  options: AgentOptions,
): Promise<void> {
  const client = connect(environment);
  const { agent } = options;
  const view = await (json
    ? client.call('PATCH /v1/agents/{agent}/trust', { agent, json })
    : client.call('GET /v1/agents/{agent}/trust', { agent }));

  const hint = (name: string) =>
    view.suggestions.some(({ capability }) => capability === name)
      ? 'you always approve it, so auto may suit'
      : '';
  print(
    options,
    view,
    columns([
      ['Tools', view.tools.profile, ''],
      ...Object.entries(view.levels).map(([name, level]) => [name, level, hint(name)]),
    ]),
  );
}

export async function vouch(environment: Environment, path: string, options: AgentOptions): Promise<void> {
  await connect(environment).call('POST /v1/agents/{agent}/trust/files', {
    agent: options.agent,
    json: { path },
  });
  print(options, { path }, [`${path} is trusted.`]);
}

export async function listGrants(environment: Environment, options: AgentOptions): Promise<void> {
  const page = await connect(environment).list(
    'GET /v1/agents/{agent}/grants',
    { agent: options.agent },
    100,
  );
  const blocks = page.items.map(({ id, tool, summary }) => `${id}  ${tool}\n${summary}`);
  print(options, page, [blocks.join('\n\n') || 'There are no standing permissions.']);
}

export async function revoke(environment: Environment, id: string, options: AgentOptions): Promise<void> {
  await connect(environment).call('DELETE /v1/agents/{agent}/grants/{id}', { agent: options.agent, id });
  print(options, { id }, [`Revoked ${id}.`]);
}

export async function showAudit(
  environment: Environment,
  limit: number,
  options: AgentOptions,
): Promise<void> {
  const page = await connect(environment).list(
    'GET /v1/agents/{agent}/audit',
    { agent: options.agent },
    limit,
  );
  const rows = page.items.map(({ at, decision, tool, reason }) => [when(at), decision, tool, reason]);
  print(options, page, rows.length > 0 ? columns(rows) : ['The gate has judged nothing yet.']);
}

export async function showUsage(environment: Environment, options: JsonOption): Promise<void> {
  const view = await connect(environment).call('GET /v1/usage', { query: { limit: 30 } });
  const totals = [view.day, view.month].map(
    ({ period, costUsd, capUsd }) =>
      `${period}: $${costUsd.toFixed(2)}${capUsd === null ? '' : ` of $${capUsd}`}`,
  );
  const rows = view.items.map(({ date, agent, kind, modelCalls, costUsd, sandboxSeconds }) => [
    date,
    agent,
    kind,
    sandboxSeconds === undefined ? counted(modelCalls, 'call') : `${Math.ceil(sandboxSeconds)} s`,
    `$${costUsd.toFixed(4)}`,
  ]);
  // An older server does not send `sandbox`.
  const programs = view.sandbox?.seconds
    ? [`Programs today: ${Math.ceil(view.sandbox.seconds)} s of ${view.sandbox.capSeconds}`]
    : [];
  print(options, view, [...totals, ...programs, ...columns(rows)]);
}
