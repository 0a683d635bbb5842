import type { Level } from '../accounts/rights.ts';
import type { Need } from '../runs/tool.ts';

export interface Situation {
  /** The capability's lowest level among all the agents that the run works for. */
  level: Level;
  /** The model's context, or the call itself, holds untrusted text. */
  tainted: boolean;
  /** The address is exactly one from the owner or from a search. For a sealed run, a page's link will do too. */
  vouched: boolean;
  /** A standing permission covers this very call. */
  granted: boolean;
}

/** The acts that wait for the owner in a tainted context. */
export type GuardedAct = Extract<Need['act'], 'fetch' | 'instruct' | 'send' | 'delete'>;

/** Why a need waits for the owner: its level, its being the owner's alone to allow, or its act in a tainted context. */
export type Cause = 'level' | 'owner' | GuardedAct;

/** A `reason` is for the model and the audit trail. */
export type NeedDecision =
  | { decision: 'allow'; reason: string }
  | { decision: 'refuse'; reason: string }
  | { decision: 'ask'; because: Cause };

/**
 * The trust table. Private data is always in the prompt, so a context that holds untrusted text may not send
 * anything out, or change what the agent later obeys, without the owner.
 */
export function decideNeed(
  { capability, act, ownerOnly }: Need,
  { level, tainted, vouched, granted }: Situation,
): NeedDecision {
  const allow = (reason: string): NeedDecision => ({ decision: 'allow', reason });
  if (level === 'off') return { decision: 'refuse', reason: `The owner has switched ${capability} off.` };
  if (act === 'read') return allow('It only reads.');
  if (level === 'read' && act !== 'fetch' && act !== 'search')
    return { decision: 'refuse', reason: `The owner has made ${capability} read-only.` };
  if (ownerOnly) return { decision: 'ask', because: 'owner' };
  if (act === 'draft') return allow('A draft reaches nobody.');
  if (act === 'retire') return allow('It only ends the first conversation.');
  if (granted) return allow('A standing permission covers it.');
  if (tainted && act !== 'note' && act !== 'search' && !(act === 'fetch' && vouched))
    return { decision: 'ask', because: act };
  if (level === 'confirm') return { decision: 'ask', because: 'level' };
  if (act === 'search') return allow('It only searches.');
  if (!tainted) return allow('The context is clean.');
  return allow(
    act === 'note' ? 'It instructs nothing, and is labelled.' : 'The address was given, and not made up.',
  );
}
