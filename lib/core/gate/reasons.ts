import type { Words } from '../../text/words.ts';
import { capabilityInWords } from '../accounts/capability-in-words.ts';
import type { Need } from '../runs/tool.ts';
import type { Coverage } from './coverage.ts';
import type { Cause, GuardedAct } from './policy.ts';

/** Why a call is held. The owner's words are in their language, and the model's are also kept in the audit trail. */
export interface Why {
  owner: string;
  model: string;
}

const AFTER_OUTSIDE_TEXT: Record<GuardedAct, string> = {
  fetch:
    'this address came from neither the owner nor a search. An exact address from either of those opens without asking',
  instruct: 'this would change what the agent obeys',
  send: 'this would send something out',
  delete: 'this would delete something',
};

export function whyAsked({ capability, whyAsk, whyHeld }: Need, cause: Cause, words: Words): Why {
  if (cause === 'level')
    return {
      owner: words.say('gate.level', { what: capabilityInWords(capability, words) }),
      model: `The owner confirms each use of ${capability}.`,
    };
  if (cause === 'owner')
    return { owner: whyAsk ?? words.say('gate.owner'), model: whyHeld ?? 'Only the owner can allow this.' };
  return {
    // A group shows each reason once, so calls of different kinds share one.
    owner: whyAsk ?? words.say(cause === 'fetch' ? 'gate.fetch' : 'gate.outside'),
    model: whyHeld ?? `The conversation holds text from outside, and ${AFTER_OUTSIDE_TEXT[cause]}.`,
  };
}

/** Why a standing permission that matches the call does not cover it. */
export function whyNotCovered(coverage: Coverage, words: Words): Why | undefined {
  if (coverage.kind === 'rewritten')
    return {
      owner: words.say('gate.rewritten'),
      model: "The schedule's text has changed since the owner gave its standing permission.",
    };
  if (coverage.kind !== 'used-up') return undefined;
  return {
    owner: words.say('gate.limit', { limit: coverage.limit }),
    model: `The standing permission's daily limit of ${coverage.limit} is reached. Leave the rest for another day.`,
  };
}

/** Puts each reason on a line of its own, once. */
export function allReasons(reasons: Why[]): Why {
  const lines = (reader: keyof Why) => [...new Set(reasons.map((why) => why[reader]))].join('\n');
  return { owner: lines('owner'), model: lines('model') };
}
