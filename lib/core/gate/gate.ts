import { canonical } from '../../text/urls.ts';
import { type Agent, findAgent } from '../accounts/agents.ts';
import { levelOf, lowest, mayUse } from '../accounts/rights.ts';
import { approvalBehind } from '../questions/approvals.ts';
import { vouchedUrls } from '../runs/known-urls.ts';
import { type CheckedCall, type Gate, type Need, refusal, type ToolContext } from '../runs/tool.ts';
import { putAction } from './audit.ts';
import { fingerprintOf } from './diffs.ts';
import { isGranted } from './grants.ts';
import { type Hold, holdForOwner } from './holding.ts';
import { decideNeed, type NeedDecision } from './policy.ts';
import { precedentFor } from './precedents.ts';

/** The act that each effect stands for, in a tool that declares no `needs`. */
const PLAIN_ACTS = { read: 'read', write: 'note', delete: 'delete', send: 'send' } as const;

type CallDecision =
  { decision: 'allow' | 'refuse'; reason: string } | ({ decision: 'ask' } & Omit<Hold, 'needs'>);

const APPROVED: CallDecision = { decision: 'allow', reason: 'The owner approved it.' };

/** Every tool call passes here. All but reads of the agent's own data leave a line in the audit trail. */
export const gate: Gate = async (call, context) => {
  const { tool, input } = call;
  const needs = call.needs ??
    (await tool.needs?.(input, context)) ?? [{ capability: tool.name, act: PLAIN_ACTS[tool.effect] }];
  const decided = await decideCall(call, needs, context);

  const isRoutine = decided.decision === 'allow' && needs.every(({ act, inner }) => act === 'read' && !inner);
  const writes = isRoutine ? [] : [putAction(call, needs, decided, context)];
  if (decided.decision === 'allow') return { allow: true, writes };

  const result =
    decided.decision === 'ask'
      ? await holdForOwner(call, context, { ...decided, needs })
      : refusal(decided.reason);
  return {
    allow: false,
    held: decided.decision === 'ask',
    result: { ...result, writes: [...(result.writes ?? []), ...writes] },
  };
};

async function decideCall(call: CheckedCall, needs: Need[], context: ToolContext): Promise<CallDecision> {
  const agents = await agentsOf(context);
  const inner = needs.flatMap((need) =>
    need.inner ? { name: need.inner.tool, through: call.tool.name } : [],
  );
  const denied = [call.tool, ...inner].find((tool) => !agents.every((agent) => mayUse(agent, tool)));
  if (denied)
    return { decision: 'refuse', reason: `The owner has not given this agent the tool ${denied.name}.` };

  const decisions = await decideNeeds(call, needs, agents, context);
  const refused = decisions.find(({ decision }) => decision === 'refuse');
  if (refused) return { decision: 'refuse', reason: refused.reason };
  if (needs.length > 0 && needs.every(({ allowance }) => allowance === 'approved')) return APPROVED;
  if (context.approved) return underApproval(needs, context);

  const precedent = await precedentFor(call, needs, context);
  const asks = decisions.filter((one) => one.decision === 'ask');
  const [asked] = asks;
  if (precedent?.kind === 'show') return { decision: 'refuse', reason: precedent.text };
  if (!asked && !precedent)
    return { decision: 'allow', reason: decisions.at(-1)?.reason ?? 'It would do nothing.' };

  const reason = [...new Set(asks.map((one) => one.reason)), precedent?.text].filter(Boolean).join('\n');
  const confirms =
    asked?.because === 'level' && !precedent ? needs[decisions.indexOf(asked)]?.capability : undefined;
  return { decision: 'ask', reason, confirms, byChat: !asked && context.trust === 'trusted' };
}

/** Every agent that the run works for. A run has no right that any of them lacks. */
async function agentsOf({ user, agent, origin }: ToolContext): Promise<Agent[]> {
  const found = await Promise.all([...new Set([agent, ...origin.agents])].map((id) => findAgent(user, id)));
  return found.flatMap((one) => one?.value ?? []);
}

async function decideNeeds(
  call: CheckedCall,
  needs: Need[],
  agents: Agent[],
  context: ToolContext,
): Promise<NeedDecision[]> {
  const tainted = context.trust === 'untrusted' || needs.some((need) => need.tainted);
  const decideAll = (hasGrant: boolean) =>
    needs.map((need) => {
      const level = lowest(agents.map((agent) => levelOf(agent, need.capability)));
      const vouched =
        tainted && need.url !== undefined && vouchedUrls(context.journal).has(canonical(need.url));
      const granted = need.allowance ? need.allowance !== 'none' : hasGrant;
      return decideNeed(need, { level, tainted, vouched, granted });
    });

  const withoutGrant = decideAll(false);
  const realCall = needs[0]?.inner ?? { tool: call.tool.name, input: call.input };
  return withoutGrant.some(({ decision }) => decision === 'ask') && (await isGranted(realCall, context))
    ? decideAll(true)
    : withoutGrant;
}

async function underApproval(needs: Need[], context: ToolContext): Promise<CallDecision> {
  const same =
    needs.length === 0 || (await approvalBehind(context))?.value.fingerprint === fingerprintOf(needs);
  return same
    ? APPROVED
    : {
        decision: 'refuse',
        reason: 'It would no longer make the change that the owner approved, so it was not made.',
      };
}
