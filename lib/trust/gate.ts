import { type Agent, findAgent } from '../accounts/agents.ts';
import { levelOf, lowest, mayUse } from '../accounts/rights.ts';
import type { CheckedCall, Gate } from '../runs/feature.ts';
import { type Need, refusal, type ToolContext } from '../runs/tool.ts';
import { canonical, vouchedUrls } from '../runs/urls.ts';
import { approvalBehind } from './approvals.ts';
import { putAction } from './audit.ts';
import { fingerprintOf } from './diffs.ts';
import { isGranted } from './grants.ts';
import { type Hold, holdForOwner } from './holding.ts';
import { type Judgement, judge } from './policy.ts';
import { precedentFor } from './precedents.ts';

/** For a tool that says no more of itself than its effect. */
const PLAIN_ACTS = { read: 'read', write: 'note', delete: 'delete', send: 'send' } as const;

type Verdict = { decision: 'allow' | 'refuse'; reason: string } | ({ decision: 'ask' } & Omit<Hold, 'needs'>);

/** Every tool call passes here. All but reads of the agent's own data leave a line in the audit trail. */
export const gate: Gate = async (call, context) => {
  const { tool, input } = call;
  const needs = (await tool.needs?.(input, context)) ?? [
    { capability: tool.name, act: PLAIN_ACTS[tool.effect] },
  ];
  const verdict = await verdictOn(call, needs, context);
  const isRoutine = verdict.decision === 'allow' && needs.every(({ act, inner }) => act === 'read' && !inner);
  const writes = isRoutine ? [] : [putAction(call, needs, verdict, context)];
  if (verdict.decision === 'allow') return { allow: true, writes };
  const result =
    verdict.decision === 'ask'
      ? await holdForOwner(call, context, { ...verdict, needs })
      : refusal(verdict.reason);
  return { allow: false, result: { ...result, writes: [...(result.writes ?? []), ...writes] } };
};

async function verdictOn(call: CheckedCall, needs: Need[], context: ToolContext): Promise<Verdict> {
  const agents = await agentsOf(context);
  const names = [call.tool.name, ...needs.flatMap(({ inner }) => inner?.tool ?? [])];
  const denied = names.find((name) => !agents.every((agent) => mayUse(agent, name)));
  if (denied) return { decision: 'refuse', reason: `The owner has not given this agent the tool ${denied}.` };

  const judgements = await judgementsOf(call, needs, agents, context);
  const refused = judgements.find(({ decision }) => decision === 'refuse');
  if (refused) return { decision: 'refuse', reason: refused.reason };
  if (context.approved) return underApproval(needs, context);

  const precedent = await precedentFor(call, needs, context);
  const asked = judgements.find((one) => one.decision === 'ask');
  if (precedent?.kind === 'show') return { decision: 'refuse', reason: precedent.text };
  if (!asked && !precedent)
    return { decision: 'allow', reason: judgements.at(-1)?.reason ?? 'It would do nothing.' };
  const reason = [asked?.reason, precedent?.text].filter(Boolean).join('\n');
  const confirms =
    asked?.because === 'level' && !precedent ? needs[judgements.indexOf(asked)]?.capability : undefined;
  return { decision: 'ask', reason, confirms, byChat: !asked && context.trust === 'trusted' };
}

/** A run has no right that any agent it works for lacks. */
async function agentsOf({ user, agent, errand }: ToolContext): Promise<Agent[]> {
  const found = await Promise.all([...new Set([agent, ...errand.agents])].map((id) => findAgent(user, id)));
  return found.flatMap((one) => one?.value ?? []);
}

async function judgementsOf(
  call: CheckedCall,
  needs: Need[],
  agents: Agent[],
  context: ToolContext,
): Promise<Judgement[]> {
  const tainted = context.trust === 'untrusted' || needs.some((need) => need.tainted);
  const all = (granted: boolean) =>
    needs.map((need) => {
      const level = lowest(agents.map((agent) => levelOf(agent, need.capability)));
      const vouched =
        tainted && need.url !== undefined && vouchedUrls(context.journal).has(canonical(need.url));
      return judge(need, { level, tainted, vouched, granted });
    });
  const plain = all(false);
  const real = needs[0]?.inner ?? { tool: call.tool.name, input: call.input };
  return plain.some(({ decision }) => decision === 'ask') && (await isGranted(real, context))
    ? all(true)
    : plain;
}

async function underApproval(needs: Need[], context: ToolContext): Promise<Verdict> {
  const same =
    needs.length === 0 || (await approvalBehind(context))?.value.fingerprint === fingerprintOf(needs);
  return same
    ? { decision: 'allow', reason: 'The owner approved it.' }
    : {
        decision: 'refuse',
        reason: 'It would no longer make the change that the owner approved, so it was not made.',
      };
}
