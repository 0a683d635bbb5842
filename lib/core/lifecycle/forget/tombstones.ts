import { z } from 'zod';
import { MINUTE } from '../../../platform/clock.ts';
import { Fault } from '../../../platform/fault.ts';
import { errorFields } from '../../../platform/log.ts';
import { put, recordType, unchanged } from '../../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../../platform/records.ts';
import type { UserScope } from '../../../platform/user-scope.ts';
import { fold } from '../../../text/phrase.ts';
import { keyTermsOf } from '../../../text/terms.ts';
import { AgentRecord, requireAgent } from '../../accounts/agents.ts';
import { noteErasure } from '../../accounts/erasure-log.ts';
import { catchUpHandoff } from '../../runs/handoff-requests.ts';
import { assertSession, lastPosition, SessionId } from '../../runs/sessions.ts';
import { ownedBy } from '../../workspace/owned-by.ts';
import { missingFile } from '../../workspace/owner-changes.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { Removed } from './matches.ts';

const MAX_PHRASE_CHARS = 1000;

export const TARGETS = {
  path: z.strictObject({ path: z.string() }),
  text: z.strictObject({ text: z.string().max(MAX_PHRASE_CHARS) }),
  session: z.strictObject({ session: SessionId }),
};

export const ONE_TARGET = `Give one of path, session, or text of up to ${MAX_PHRASE_CHARS} characters.`;

const Target = z.union([TARGETS.path, TARGETS.text, TARGETS.session]);
export type Target = z.infer<typeof Target>;

const Prints = z.object({
  /** Fingerprints to look for in memory files. */
  files: z.array(z.string()),
  /** Fingerprints to look for in what the agent said. */
  replies: z.array(z.string()),
  /** Fingerprints of the lines that a session's runs wrote, by file. */
  written: z.array(z.tuple([z.string(), z.array(z.string())])).optional(),
});
export type Prints = z.infer<typeof Prints>;

/** The order to forget something. Once it is carried out, it keeps nothing of what that was. */
export const Tombstone = z.object({
  id: z.string(),
  agent: z.string(),
  target: Target.nullable(),
  /** When a session is forgotten, its last position at the time that the order was given. */
  through: z.number(),
  /** Fingerprints of the target's text, taken before that is erased. */
  prints: Prints.nullable(),
  /** The ids of the matches that the owner chose. */
  only: z.array(z.string()).optional(),
  /** The result, worked out before anything is erased, so that a crash cannot shorten it. */
  planned: Removed.optional(),
  /** Release 0.1.0 stored only the counts. */
  removed: Removed.extend({
    touched: Removed.shape.touched.default([]),
    unreached: Removed.shape.unreached.default([]),
  }).nullable(),
  createdAt: z.number(),
});
export type Tombstone = z.infer<typeof Tombstone>;

const tombstonesOf = (agent: string) => `${ownedBy(agent)}tombstone/`;

export const TombstoneRecord = recordType('tombstone', Tombstone, {
  forget: {
    prefix: tombstonesOf,
    // An earlier result may name what is being forgotten now.
    clear: (earlier) => ({
      ...earlier,
      removed: earlier.removed && { ...earlier.removed, skipped: [], touched: [], unreached: [] },
    }),
  },
  restore: 'put-back',
  export: 'none',
  changes: 'none',
});

const tombstoneKey = (agent: string, id: string) => tombstonesOf(agent) + id;

/** Writes the tombstone and holds the agent, in one transaction. A background job does the erasing. */
export async function forget(
  user: UserScope,
  agent: string,
  given: Target,
  only?: string[],
): Promise<Tombstone> {
  if (!only && 'text' in given && (keyTermsOf(given.text).size === 0 || given.text.trim().length < 2))
    throw new Fault(
      'invalid_request',
      'text: it has only common words, and would match far too much. Preview it, and choose the matches.',
    );

  // The handoff itself may be the target, and nothing that it was about to say may outlast it.
  await catchUpHandoff(new Workspace(user, agent));
  const id = user.newId();
  const key = tombstoneKey(agent, id);
  const tombstone = await untilUncontended(async () => {
    const record = await requireAgent(user, agent);
    if (record.value.forgetting)
      throw new Fault('forgetting', 'Something else is being forgotten. Try again in a moment.');
    const { target, through } = await findTarget(user, agent, given);
    await noteErasure(user);
    const createdAt = user.clock.now();
    const value = { id, agent, target, through, only, prints: null, removed: null, createdAt };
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

/** Returns the target as it is stored, and for a session, its last position. */
export async function findTarget(
  user: UserScope,
  agent: string,
  target: Target,
): Promise<{ target: Target; through: number }> {
  if ('session' in target) {
    await assertSession(user, { agent, ...target });
    return { target, through: await lastPosition(user, { agent, ...target }) };
  }
  if ('path' in target) {
    const workspace = new Workspace(user, agent);
    const path = await workspace.storedPath(target.path);
    for await (const _ of workspace.versions(path)) return { target: { path }, through: 0 };
    throw missingFile(target.path);
  }
  if (fold(target.text).trim() === '') throw new Fault('invalid_request', 'text: give the words to forget.');
  return { target, through: 0 };
}
