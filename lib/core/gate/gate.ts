import type { Write } from '../../platform/record-type.ts';
import { canonical } from '../../text/urls.ts';
import { type Agent, findAgent } from '../accounts/agents.ts';
import { levelOf, lowest, mayUse } from '../accounts/rights.ts';
import { approvalBehind } from '../questions/approvals.ts';
import { fetchableUrls } from '../runs/known-urls.ts';
import {
  type CheckedCall,
  type Gate,
  type Need,
  onlyReads,
  refusal,
  type ToolContext,
} from '../runs/tool.ts';
import { putAction } from './audit.ts';
import { type Coverage, coverageOf, NOT_COVERED } from './coverage.ts';
import { haveFingerprint } from './diffs.ts';
import { type Hold, holdForOwner } from './holding.ts';
import { type Cause, decideNeed, type NeedDecision } from './policy.ts';
import { precedentFor } from './precedents.ts';
import { allReasons, type Why, whyAsked, whyNotCovered } from './reasons.ts';

/** The act that each effect stands for, in a tool that declares no `needs`. */
const PLAIN_ACTS = { read: 'read', write: 'note', delete: 'delete', send: 'send' } as const;

/** A `reason` is for the model and the audit trail. */
type CallDecision =
  | { decision: 'allow'; reason: string; counts?: Write[] }
  | { decision: 'refuse'; reason: string; wouldAsk?: boolean }
  | { decision: 'ask'; reason: string; hold: Omit<Hold, 'needs'>; onlyForTaint?: boolean };

const APPROVED: CallDecision = { decision: 'allow', reason: 'The owner approved it.' };
const FROM_OWNERS_WORDS: CallDecision = {
  decision: 'allow',
  reason: "A clean call made it from the owner's own words.",
};

/** Every tool call passes here. All but reads of the agent's own data leave a line in the audit trail. */
export const gate: Gate = async (call, context) => {
  const { tool, input } = call;
  const needs = call.needs ??
    (await tool.needs?.(input, context)) ?? [{ capability: tool.name, act: PLAIN_ACTS[tool.effect] }];
  const decided = await (context.isWatch ? decideWatched : decideCall)(call, needs, context);

  const isRoutine = decided.decision === 'allow' && needs.every(({ act, inner }) => act === 'read' && !inner);
  const writes = isRoutine ? [] : [putAction(call, needs, decided, context)];
  if (decided.decision === 'allow') {
    const { counts = [] } = decided;
    return { allow: true, needs, writes: [...writes, ...counts], counted: counts.length > 0 };
  }

  const result =
    decided.decision === 'ask'
      ? await holdForOwner(call, context, { ...decided.hold, needs })
      : refusal(decided.reason);
  return {
    allow: false,
    needs,
    held: decided.decision === 'ask',
    wouldAsk: decided.decision === 'refuse' && decided.wouldAsk,
    onlyForTaint: decided.decision === 'ask' && decided.onlyForTaint,
    result: { ...result, writes: [...(result.writes ?? []), ...writes] },
  };
};

/** A watch repeats its call unseen. So no level or permission lets it do more than read, and it never asks. */
async function decideWatched(call: CheckedCall, needs: Need[], context: ToolContext): Promise<CallDecision> {
  if (!onlyReads(needs))
    return { decision: 'refuse', reason: 'A watch may only read, and this would send or change something.' };
  const decided = await decideCall(call, needs, context);
  if (decided.decision !== 'ask') return decided;
  return { decision: 'refuse', reason: `${decided.reason} A watch does not ask.`, wouldAsk: true };
}

async function decideCall(call: CheckedCall, needs: Need[], context: ToolContext): Promise<CallDecision> {
  const agents = await agentsOf(context);
  const inner = needs.flatMap((need) =>
    need.inner ? { name: need.inner.tool, through: call.tool.name } : [],
  );
  const outside = [call.tool, ...inner].find((tool) => !mayUse(context.settings.plan ?? {}, tool));
  if (outside)
    return { decision: 'refuse', reason: `The user's plan does not include the tool ${outside.name}.` };
  const denied = [call.tool, ...inner].find((tool) => !agents.every((agent) => mayUse(agent, tool)));
  if (denied)
    return { decision: 'refuse', reason: `The owner has not given this agent the tool ${denied.name}.` };

  const { decisions, coverage, passesIfClean } = await decideNeeds(call, needs, agents, context);
  const refused = decisions.find((one) => one.decision === 'refuse');
  if (refused) return { decision: 'refuse', reason: refused.reason };
  if (needs.length > 0 && needs.every(({ allowance }) => allowance === 'approved')) return APPROVED;
  if (context.approved) return underApproval(needs, context);

  const precedent = await precedentFor(call, needs, context);
  if (precedent?.kind === 'show') return { decision: 'refuse', reason: precedent.text };
  const asks = needs.flatMap((need, index) => {
    const one = decisions[index];
    return one?.decision === 'ask' ? { need, because: one.because } : [];
  });
  const instead = asks.find(({ need }) => need.insteadOfAsking)?.need.insteadOfAsking;
  if (instead) return { decision: 'refuse', reason: instead };
  if (asks.length > 0 || precedent)
    return { ...asking(asks, coverage, precedent?.why, context), onlyForTaint: passesIfClean && !precedent };
  if (call.fromOwnersWords) return FROM_OWNERS_WORDS;

  const reason = decisions.findLast((one) => one.decision === 'allow')?.reason ?? 'It would do nothing.';
  return { decision: 'allow', reason, counts: coverage.kind === 'covered' ? coverage.writes : [] };
}

function asking(
  asks: { need: Need; because: Cause }[],
  coverage: Coverage,
  ruling: Why | undefined,
  { words, trust }: ToolContext,
): Extract<CallDecision, { decision: 'ask' }> {
  const lapse = whyNotCovered(coverage, words);
  const reasons = lapse ? [lapse] : asks.map(({ need, because }) => whyAsked(need, because, words));
  const { owner, model } = allReasons(ruling ? [...reasons, ruling] : reasons);
  const [first] = asks;
  const hold = {
    reason: owner,
    explanation: model,
    confirms: first?.because === 'level' && !ruling ? first.need.capability : undefined,
    byChat: !first && trust === 'trusted',
    // A standing permission does not set a ruling aside, and a second one would only get round the first one's limit.
    grantable: !ruling && coverage.kind !== 'used-up',
  };
  return { decision: 'ask', reason: model, hold };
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
): Promise<{ decisions: NeedDecision[]; coverage: Coverage; passesIfClean: boolean }> {
  const isTainted = context.trust === 'untrusted' || needs.some((need) => need.tainted);
  const decideAll = (hasGrant: boolean, tainted = isTainted) =>
    needs.map((need) => {
      const level = lowest(agents.map((agent) => levelOf(agent, need.capability)));
      const vouched =
        tainted &&
        need.url !== undefined &&
        fetchableUrls(context.journal, context.kind).has(canonical(need.url));
      const granted = need.allowance ? need.allowance !== 'none' : hasGrant;
      return decideNeed(need, { level, tainted, vouched, granted });
    });

  const withoutGrant = decideAll(false);
  const wouldAsk = withoutGrant.some(({ decision }) => decision === 'ask');
  const coverage = wouldAsk ? await coverageOf(call, needs, context) : NOT_COVERED;
  const passesIfClean = decideAll(false, false).every(({ decision }) => decision === 'allow');
  return { decisions: coverage.kind === 'covered' ? decideAll(true) : withoutGrant, coverage, passesIfClean };
}

async function underApproval(needs: Need[], context: ToolContext): Promise<CallDecision> {
  const same =
    needs.length === 0 || haveFingerprint(needs, (await approvalBehind(context))?.value.fingerprint);
  return same
    ? APPROVED
    : {
        decision: 'refuse',
        reason: 'It would no longer make the change that the owner approved, so it was not made.',
      };
}
