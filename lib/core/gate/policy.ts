import type { Level } from '../accounts/rights.ts';
import type { Need } from '../runs/tool.ts';

export interface Situation {
  /** The capability's lowest level among all the agents that the run works for. */
  level: Level;
  /** The model's context, or the call itself, holds untrusted text. */
  tainted: boolean;
  /** The address is exactly one from the owner or from a search. */
  vouched: boolean;
  /** A standing permission covers this very call. */
  granted: boolean;
}

export type NeedDecision =
  | { decision: 'allow'; reason: string }
  | { decision: 'refuse'; reason: string }
  | { decision: 'ask'; reason: string; because: 'level' | 'taint' };

const TAINT = {
  fetch: 'The conversation holds text from outside, and this address came from neither you nor a search.',
  instruct: 'The conversation holds text from outside, and this would change what the agent obeys.',
  send: 'The conversation holds text from outside, and this would send something out.',
  delete: 'The conversation holds text from outside, and this would delete something.',
};

/**
 * The trust table. Private data is always in the prompt, so a context that holds untrusted text may not send
 * anything out, or change what the agent later obeys, without the owner.
 */
export function decideNeed(
  { capability, act, whyAsk }: Need,
  { level, tainted, vouched, granted }: Situation,
): NeedDecision {
  const allow = (reason: string): NeedDecision => ({ decision: 'allow', reason });
  if (level === 'off') return { decision: 'refuse', reason: `The owner has switched ${capability} off.` };
  if (act === 'read') return allow('It only reads.');
  if (level === 'read' && act !== 'fetch' && act !== 'search')
    return { decision: 'refuse', reason: `The owner has made ${capability} read-only.` };
  if (act === 'draft') return allow('A draft reaches nobody.');
  if (granted) return allow('A standing permission covers it.');
  if (tainted && act !== 'note' && act !== 'search' && !(act === 'fetch' && vouched))
    return { decision: 'ask', reason: whyAsk ?? TAINT[act], because: 'taint' };
  if (level === 'confirm')
    return { decision: 'ask', reason: `You confirm each use of ${capability}.`, because: 'level' };
  if (act === 'search') return allow('It only searches.');
  if (!tainted) return allow('The context is clean.');
  return allow(
    act === 'note' ? 'It instructs nothing, and is labelled.' : 'The address is from the owner or a search.',
  );
}
