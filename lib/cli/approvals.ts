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
  const oldestFirst = page.items.toReversed();
  const groups = [...new Set(oldestFirst.map(({ groupId }) => groupId))].map((groupId) => ({
    groupId,
    calls: oldestFirst.filter((call) => call.groupId === groupId),
  }));
  const blocks = groups.flatMap(({ groupId, calls }) => [
    ...(calls.length > 1
      ? [
          `${calls.length} calls of one turn. To approve them all: wakeful approvals approve --group ${groupId}`,
        ]
      : []),
    ...calls.map(({ id, agent, summary, tool, input, reason, diff }) =>
      [`${id}  ${agent}`, summary, `${tool} ${JSON.stringify(input)}`, diff, reason]
        .filter(Boolean)
        .join('\n'),
    ),
  ]);
  print(options, page, [blocks.join('\n\n') || 'Nothing is waiting for you.']);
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

export async function decideGroup(
  environment: Environment,
  groupId: string,
  decision: 'approve' | 'deny',
  options: JsonOption,
): Promise<void> {
  const group = await connect(environment).call('POST /v1/approvals/groups/{groupId}', {
    groupId,
    json: { decision },
  });
  print(
    options,
    group,
    group.items.map(({ status, summary }) => `${status}: ${summary.split('\n')[0]}`),
  );
}
