import type { Environment } from '../platform/environment.ts';
import { connect } from './client.ts';
import { type JsonOption, print } from './print.ts';

const MAX_PENDING = 1000;

export async function listApprovals(environment: Environment, options: JsonOption): Promise<void> {
  const page = await connect(environment).list(
    'GET /v1/approvals',
    { query: { status: 'pending' } },
    MAX_PENDING,
  );
  const items = page.items.map(({ id, agent, tool, input, reason, diff }) =>
    [`${id}  ${agent}`, `${tool} ${JSON.stringify(input)}`, diff, reason].filter(Boolean).join('\n'),
  );
  print(options, page, [items.join('\n\n') || 'Nothing is waiting for you.']);
}

export async function decide(
  environment: Environment,
  id: string,
  decision: 'approve' | 'deny',
  options: JsonOption,
): Promise<void> {
  const approval = await connect(environment).call('POST /v1/approvals/{id}', { id, json: { decision } });
  print(options, approval, [`The call to ${approval.tool} is ${approval.status}.`]);
}
