import { whileFree } from '../../core/accounts/agents.ts';
import type { RunContext } from '../../core/runs/contexts.ts';
import type { RunKind } from '../../core/runs/kinds.ts';
import { type CheckedCall, refusal, type ToolContext, type ToolResult } from '../../core/runs/tool.ts';
import { constraintsIn } from '../../core/workspace/constraints.ts';
import { leastTrusted } from '../../core/workspace/labels.ts';
import type { PromptFile } from '../../core/workspace/prompt-files.ts';
import { isFault } from '../../platform/fault.ts';
import type { Card } from './card.ts';
import { Ledger } from './ledger.ts';
import rules from './prompts/sub-agent.md';
import { cardIdOf, TASK_KIND, withFiles } from './work.ts';

export const SUB_AGENT: RunKind = {
  name: TASK_KIND,
  background: true,
  briefed: false,
  resumes: true,
  answers: true,
  rules,
  files: (all) => all.flatMap(forSubAgent),
};

function forSubAgent(file: PromptFile): PromptFile[] {
  if (['SOUL.md', 'AGENTS.md', 'TOOLS.md'].includes(file.name)) return [file];
  const constraints = file.name === 'MEMORY.md' ? constraintsIn(file.text) : '';
  return constraints === '' ? [] : [{ ...file, text: constraints, excerpt: true }];
}

/** The ledger that a run works on: that of the agent whose conversation it reports to. */
export function ledgerOf({ user, origin }: Pick<RunContext, 'user' | 'origin'>): Promise<Ledger> {
  return Ledger.read(user, origin.replyTo.agent);
}

/** The card that this run is working on. A run that has been stopped has none. */
export function ownCard(ledger: Ledger, context: RunContext): Card | undefined {
  const card = ledger.peek(cardIdOf(context) ?? '');
  return card?.work?.runId === context.runId ? card : undefined;
}

export async function refuseIfStopped(context: ToolContext): Promise<ToolResult | undefined> {
  if (!cardIdOf(context) || ownCard(await ledgerOf(context), context)) return undefined;
  return refusal('Not run: your task has been stopped. End your turn.');
}

/**
 * Shows on the card what its sub-agent last did. This is committed apart from the call's result, so that
 * another writer to the ledger cannot make the call run again.
 */
export async function noteActivity(
  { tool }: CheckedCall,
  { changed, isError, trust: read = 'trusted' }: ToolResult,
  context: ToolContext,
): Promise<void> {
  const { user, trust } = context;
  try {
    for (let attempt = 0; attempt < 3; attempt++) {
      const ledger = await ledgerOf(context);
      const card = ownCard(ledger, context);
      if (!card) return;

      const activity = `${tool.name}${changed ? ` ${changed}` : ''}${isError ? ' (failed)' : ''}`;
      const noted = { activity, files: withFiles(card, changed ? [changed] : []) };
      ledger.change(card, noted, 'system', leastTrusted([trust, read]));
      if (
        ledger.size === 0 ||
        (await user.records.commit([await whileFree(user, ledger.agent), ...ledger.writes()])).ok
      )
        return;
    }
  } catch (error) {
    if (!isFault(error, 'forgetting', 'not_found')) throw error;
  }
}
