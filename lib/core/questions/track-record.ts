import { z } from 'zod';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, unchanged, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { capabilityInWords } from '../accounts/capability-in-words.ts';
import { wordsFor } from '../accounts/profile.ts';
import { postNotice } from '../outbox/outbox.ts';
import type { SessionRef } from '../runs/keys.ts';
import { ownedBy } from '../workspace/owned-by.ts';
import type { Approval } from './approvals.ts';

export const SUGGEST_AFTER = 10;

/** For each capability, how many calls in a row the owner has approved that only its level held. */
export const StreaksRecord = recordType('streaks', z.record(z.string(), z.number()), BOOKKEEPING);
const keyOf = (agent: string) => `${ownedBy(agent)}streaks`;

export async function readStreaks(user: UserScope, agent: string): Promise<Record<string, number>> {
  return (await user.records.get(StreaksRecord, keyOf(agent)))?.value ?? {};
}

/** A denial starts the count again. The product only ever suggests the next level. */
export async function noteDecision(
  user: UserScope,
  { confirms, place, origin }: Approval,
  approved: boolean,
): Promise<Write[]> {
  if (confirms === undefined) return [];
  const stored = await user.records.get(StreaksRecord, keyOf(place.agent));
  const streak = approved ? (stored?.value[confirms] ?? 0) + 1 : 0;
  return [
    put(
      StreaksRecord,
      keyOf(place.agent),
      { ...stored?.value, [confirms]: streak },
      { expect: unchanged(stored) },
    ),
    ...(streak === SUGGEST_AFTER ? [await suggestion(user, origin.replyTo, confirms)] : []),
  ];
}

async function suggestion(user: UserScope, to: SessionRef, capability: string): Promise<Write> {
  const words = await wordsFor(user);
  const params = { capability, what: capabilityInWords(capability, words), count: SUGGEST_AFTER };
  return postNotice(user, { ...to, trust: 'trusted' }, words.notice('trust_suggestion', params));
}
