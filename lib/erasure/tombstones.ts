import { z } from 'zod';
import { AgentRecord, requireAgent } from '../accounts/agents.ts';
import { keyTermsOf } from '../memory/terms.ts';
import { MINUTE } from '../platform/clock.ts';
import { Fault } from '../platform/fault.ts';
import { errorFields } from '../platform/log.ts';
import { put, recordType, unchanged } from '../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../platform/records.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { assertSession, lastPosition, SessionId } from '../runs/sessions.ts';
import { ownedBy } from '../workspace/owned-by.ts';
import { missingFile } from '../workspace/owner-changes.ts';
import { Workspace } from '../workspace/workspace.ts';
import { noteErasure } from './erasure-log.ts';

const MAX_PHRASE_CHARS = 1000;

export const Target = z.union(
  [
    z.strictObject({ path: z.string() }),
    z.strictObject({ text: z.string().max(MAX_PHRASE_CHARS) }),
    z.strictObject({ session: SessionId }),
  ],
  `Give one of path, session, or text of up to ${MAX_PHRASE_CHARS} characters.`,
);
export type Target = z.infer<typeof Target>;

export const Removed = z.object({ files: z.number(), messages: z.number(), skipped: z.array(z.string()) });

/** The order to forget something. Once it is carried out, it keeps nothing of what that was. */
export const Tombstone = z.object({
  id: z.string(),
  agent: z.string(),
  target: Target.nullable(),
  /** For a session: its last position when the order was given. */
  through: z.number(),
  /** Fingerprints of the target's text, taken before that is erased. */
  prints: z.object({ files: z.array(z.string()), replies: z.array(z.string()) }).nullable(),
  removed: Removed.nullable(),
  createdAt: z.number(),
});
export type Tombstone = z.infer<typeof Tombstone>;
export const TombstoneRecord = recordType('tombstone', Tombstone);

const tombstoneKey = (agent: string, id: string) => `${ownedBy(agent)}tombstone/${id}`;

/** Writes the tombstone and holds the agent, in one transaction. A background job does the erasing. */
export async function forget(user: UserScope, agent: string, target: Target): Promise<Tombstone> {
  const id = user.newId();
  const key = tombstoneKey(agent, id);
  const tombstone = await untilUncontended(async () => {
    const record = await requireAgent(user, agent);
    if (record.value.forgetting)
      throw new Fault('forgetting', 'Something else is being forgotten. Try again in a moment.');
    const through = await assertTarget(user, agent, target);
    await noteErasure(user);
    const createdAt = user.clock.now();
    const value = { id, agent, target, through, prints: null, removed: null, createdAt };
    const result = await user.records.commit([
      put(AgentRecord, record.key, { ...record.value, forgetting: id }, { expect: unchanged(record) }),
      put(TombstoneRecord, key, value, { dueAt: createdAt + MINUTE }),
    ]);
    return result.ok ? value : CONTENDED;
  });
  await user
    .ring({ agent, key })
    .catch((error: unknown) => user.log('warn', 'ring.lost', errorFields(error)));
  return tombstone;
}

/** The tombstone once it has been carried out, or as it stands when the signal aborts. */
export async function awaitForget(
  user: UserScope,
  agent: string,
  id: string,
  signal: AbortSignal,
): Promise<Tombstone> {
  const isDone = ({ removed }: Tombstone) => removed !== null;
  const tombstone = await user.records.until(TombstoneRecord, tombstoneKey(agent, id), isDone, signal);
  if (!tombstone) throw new Fault('not_found', `There is no forget "${id}".`);
  return tombstone;
}

async function assertTarget(user: UserScope, agent: string, target: Target): Promise<number> {
  if ('session' in target) {
    await assertSession(user, { agent, ...target });
    return lastPosition(user, { agent, ...target });
  }
  if ('path' in target) {
    for await (const _ of new Workspace(user, agent).versions(target.path)) return 0;
    throw missingFile(target.path);
  }
  if (keyTermsOf(target.text).size > 0 && target.text.trim().length > 1) return 0;
  throw new Fault('invalid_request', 'text: it has only common words, and would match far too much.');
}
