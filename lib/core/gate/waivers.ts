import { z } from 'zod';
import { Fault } from '../../platform/fault.ts';
import { put, recordType, remove, type Write } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { whileFree } from '../accounts/agents.ts';
import { noteErasure } from '../accounts/erasure-log.ts';
import { ownedBy } from '../workspace/owned-by.ts';
import { Workspace } from '../workspace/workspace.ts';
import { idOf, type Ruling, readRulings } from './rulings.ts';

/** One request's changes fit in one transaction. */
const MAX_CHANGES = 50;

const waiversOf = (agent: string) => `${ownedBy(agent)}waiver/`;

/** The owner's word that a ruling restricts nothing. Its key is the ruling's id, so it lapses when the text changes. */
export const WaiverRecord = recordType('waiver', z.null(), {
  forget: 'no-words',
  restore: 'unless-gone',
  export: 'none',
  changes: 'none',
});

export const WaiverChanges = z
  .record(z.string().max(100), z.boolean())
  .refine((all) => Object.keys(all).length <= MAX_CHANGES, `must have at most ${MAX_CHANGES} entries`);

/** The ids of the rulings that hold no call. */
export async function waivedIn(user: UserScope, agent: string): Promise<Set<string>> {
  const stored = await user.records.list(WaiverRecord, { prefix: waiversOf(agent) });
  return new Set(stored.map(({ key }) => key.slice(waiversOf(agent).length)));
}

export async function withoutWaived(user: UserScope, agent: string, rulings: Ruling[]): Promise<Ruling[]> {
  const waived = rulings.length > 0 ? await waivedIn(user, agent) : undefined;
  return waived?.size ? rulings.filter((ruling) => !waived.has(idOf(ruling))) : rulings;
}

/** The writes that waive these rulings, for an approval's offer. */
export function waiving(agent: string, ids: string[]): Write[] {
  return [...new Set(ids)].slice(0, MAX_CHANGES).map((id) => put(WaiverRecord, waiversOf(agent) + id, null));
}

export async function changeWaivers(
  user: UserScope,
  agent: string,
  changes: z.infer<typeof WaiverChanges>,
): Promise<void> {
  const known = new Set((await readRulings(new Workspace(user, agent))).map(idOf));
  const entries = Object.entries(changes);
  const unknown = entries.find(([id]) => !known.has(id));
  if (unknown) throw new Fault('invalid_request', `waived: there is no ruling "${unknown[0]}".`);

  if (entries.some(([, isWaived]) => !isWaived)) await noteErasure(user);
  const writes = entries.map(([id, isWaived]) =>
    isWaived ? put(WaiverRecord, waiversOf(agent) + id, null) : remove(waiversOf(agent) + id),
  );
  await untilUncontended(
    async () => (await user.records.commit([await whileFree(user, agent), ...writes])).ok || CONTENDED,
  );
}
