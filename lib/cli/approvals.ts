import type { Approval } from '../client/index.ts';
import type { Environment } from '../platform/environment.ts';
import { connect } from './client.ts';
import { type JsonOption, print } from './print.ts';

const MAX_PENDING = 1000;

type Offer = Approval['offers'][number];
export type DecideOptions = JsonOption & { always?: Offer['id'] };

const describeOffer = ({ id, label, warning }: Offer) =>
  `With --always ${id}: ${label}.${warning ? ` ${warning}` : ''}`;

const bodyOf = (decision: 'approve' | 'deny', { always }: DecideOptions) => ({
  decision,
  always: always && { offer: always },
});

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
    ...calls.map(({ id, agent, summary, tool, input, reason, diff, offers }) =>
      [
        `${id}  ${agent}`,
        summary,
        `${tool} ${JSON.stringify(input)}`,
        diff,
        reason,
        ...offers.map(describeOffer),
      ]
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
  options: DecideOptions,
): Promise<void> {
  const approval = await connect(environment).call('POST /v1/approvals/{id}', {
    id,
    json: bodyOf(decision, options),
  });
  print(options, approval, [`The call to ${approval.tool} is ${approval.status}.`]);
}

export async function decideGroup(
  environment: Environment,
  groupId: string,
  decision: 'approve' | 'deny',
  options: DecideOptions,
): Promise<void> {
  const group = await connect(environment).call('POST /v1/approvals/groups/{groupId}', {
    groupId,
    json: bodyOf(decision, options),
  });
  print(
    options,
    group,
    group.items.map(({ status, summary }) => `${status}: ${summary.split('\n')[0]}`),
  );
}
