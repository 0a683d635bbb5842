import { connect } from '../../cli/client.ts';
import { type AgentOptions, columns, print, when } from '../../cli/print.ts';
import type { Input } from '../../client/index.ts';
import type { Environment } from '../../platform/environment.ts';

const MAX_LISTED = 1000;

type Resolution = Input<'PATCH /v1/agents/{agent}/commitments/{id}'>['json'];

export async function listCommitments(
  environment: Environment,
  all: boolean,
  options: AgentOptions,
): Promise<void> {
  const page = await connect(environment).list(
    'GET /v1/agents/{agent}/commitments',
    { agent: options.agent, query: { all: `${all}` } },
    MAX_LISTED,
  );
  const rows = page.items.map(({ id, status, dueAt, text }) => [id, status, when(dueAt), text]);
  print(options, page, rows.length > 0 ? columns(rows) : ['There are no commitments.']);
}

export async function resolveCommitment(
  environment: Environment,
  id: string,
  json: Resolution,
  options: AgentOptions,
): Promise<void> {
  const changed = await connect(environment).call('PATCH /v1/agents/{agent}/commitments/{id}', {
    agent: options.agent,
    id,
    json,
  });
  print(options, changed, [
    `It is ${changed.status}${json.status === 'snoozed' ? ` until ${when(changed.dueAt)}` : ''}.`,
  ]);
}
