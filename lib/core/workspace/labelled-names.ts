import { z } from 'zod';
import { derivedId } from '../../platform/ids.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, remove } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { ownedBy } from './owned-by.ts';

/** A name is text too. This record marks the name of a file or folder that a tainted run chose. */
export const NameRecord = recordType('labelled-name', z.null(), { ...BOOKKEEPING, export: 'elsewhere' });

/** These names are too plain to carry an instruction, so they are never labelled. */
const PLAIN = /^(memory|notes|drafts|research|[\d-]+)(\.md)?$/;

type Place = { user: UserScope; agent: string };

const namesOf = (agent: string) => `${ownedBy(agent)}labelled-name/`;
const keyOf = (agent: string, name: string) => namesOf(agent) + derivedId(name);
const keysOf = (agent: string, path: string) =>
  [...new Set([path, path.normalize()].flatMap((form) => form.split('/')))]
    .filter((name) => name !== '' && !PLAIN.test(name))
    .map((name) => keyOf(agent, name));

export async function labelName({ user, agent }: Place, path: string): Promise<void> {
  const writes = keysOf(agent, path).map((key) => put(NameRecord, key, null));
  if (writes.length > 0) await user.records.commit(writes);
}

export async function unlabelName({ user, agent }: Place, path: string): Promise<void> {
  const writes = keysOf(agent, path).map((key) => remove(key));
  if (writes.length > 0) await user.records.commit(writes);
}

/** Returns a test for whether any part of a path is labelled. Its `stamp` changes with the labels, and is empty for none. */
export async function labelledNames({
  user,
  agent,
}: Place): Promise<((path: string) => boolean) & { stamp: string }> {
  const labelled = new Set(
    (await user.records.list(NameRecord, { prefix: namesOf(agent) })).map(({ key }) => key),
  );
  const isLabelled = (path: string) =>
    labelled.size > 0 && keysOf(agent, path).some((key) => labelled.has(key));
  return Object.assign(isLabelled, { stamp: labelled.size > 0 ? derivedId([...labelled].join()) : '' });
}
