import { z } from 'zod';
import { DAY } from '../../platform/clock.ts';
import { timeOrderedId } from '../../platform/ids.ts';
import { put, recordType, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { shortened } from '../../text/text.ts';
import type { CheckedCall, Need, ToolContext } from '../runs/tool.ts';
import { Trust } from '../workspace/labels.ts';
import { ownedBy } from '../workspace/owned-by.ts';

const KEPT_MS = 90 * DAY;
const INPUT_CHARS = 400;

/** One watch can leave 1,440 reads a day in the trail, and those must not hide what was done. */
const MAX_READ = 20_000;

/** A tool call and the gate's decision on it. */
export const Action = z.object({
  id: z.string(),
  at: z.number(),
  runId: z.string(),
  tool: z.string(),
  /** The start of the call's input, as JSON. */
  input: z.string(),
  acts: z.array(z.string()),
  decision: z.enum(['allow', 'ask', 'refuse']),
  reason: z.string(),
  /** The label of the context in which the model made the call. */
  trust: Trust,
});
export type Action = z.infer<typeof Action>;

export const actionsOf = (agent: string) => `${ownedBy(agent)}action/`;

export const ActionRecord = recordType('action', Action, {
  forget: {
    prefix: actionsOf,
    // An input that is cut short may hold a part of the text, which no search would find.
    clear: (action, scrub) => ({ ...action, input: '', reason: scrub(action.reason) }),
  },
  restore: 'put-back',
  export: 'none',
  changes: 'none',
});

export function putAction(
  call: CheckedCall,
  needs: Need[],
  { decision, reason }: Pick<Action, 'decision' | 'reason'>,
  context: ToolContext,
): Write {
  const { user, agent, runId, journal } = context;
  const { tool, input } = needs[0]?.inner ?? { tool: call.tool.name, input: call.input };
  const at = user.clock.now();
  const trust = journal.findLast(({ kind }) => kind === 'reply')?.trust ?? context.trust;
  const acts = [...new Set(needs.map(({ act }) => act))];
  const action = {
    id: timeOrderedId(at),
    at,
    runId,
    tool,
    input: shortened(JSON.stringify(input), INPUT_CHARS),
    acts,
    decision,
    reason,
    trust,
  };

  if (decision !== 'allow')
    user.log('info', 'gate.stopped', { agent, run: runId, decision, tool: call.tool.name });
  return put(ActionRecord, actionsOf(agent) + action.id, action, { expiresAt: at + KEPT_MS });
}

/** The latest calls after an id that were allowed and did more than read, search or fetch, oldest first. */
export async function actionsTakenSince(
  user: UserScope,
  agent: string,
  id: string,
  limit: number,
): Promise<Action[]> {
  const hadEffect = ({ decision, acts, input }: Action) =>
    decision === 'allow' && input !== '' && acts.some((act) => !['read', 'search', 'fetch'].includes(act));
  const taken: Action[] = [];
  let read = 0;
  for await (const { value } of user.records.each(ActionRecord, actionsOf(agent), actionsOf(agent) + id)) {
    if (hadEffect(value)) taken.push(value);
    if (++read === MAX_READ) break;
  }
  return taken.slice(-limit);
}
