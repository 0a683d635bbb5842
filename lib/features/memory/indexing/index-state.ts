import { z } from 'zod';
import { type Agent, findAgent } from '../../../core/accounts/agents.ts';
import { askForIndexing, ChangeRecord, changesOf, indexingKey } from '../../../core/workspace/change-log.ts';
import { ownedBy } from '../../../core/workspace/owned-by.ts';
import type { Embedder } from '../../../platform/embedder.ts';
import { Fault } from '../../../platform/fault.ts';
import { BOOKKEEPING } from '../../../platform/record-policies.ts';
import { recordType, type Stored } from '../../../platform/record-type.ts';
import { ports, type UserScope } from '../../../platform/user-scope.ts';
import { switchesOf } from '../switches.ts';

/** The most changes that are read at once. A longer backlog is worked off in rounds. */
export const MAX_CHANGES = 1000;

/** What the indexer last published. Only the indexer writes this record. */
export const IndexState = z.object({
  /** An id that changes with each publication. */
  revision: z.string(),
  files: z.array(z.string()),
  embedder: z.string().nullable(),
  /** How many lines the embedder has yet to embed. */
  unembedded: z.number(),
  /** Why the embedder failed in the last round, if it did. */
  problem: z.string().nullable(),
  /** When the lease runs out. It is set only while an indexer is at work. */
  leaseUntil: z.number().nullable(),
  updatedAt: z.number().nullable(),
});
export type IndexState = z.infer<typeof IndexState>;
export const IndexStateRecord = recordType('index', IndexState, BOOKKEEPING);

export const NEW_INDEX: IndexState = {
  revision: '',
  files: [],
  embedder: null,
  unembedded: 0,
  problem: null,
  leaseUntil: null,
  updatedAt: null,
};

export const indexStateKey = (agent: string) => `${ownedBy(agent)}index`;

/** Everything that the stored records say about an agent's index. */
export interface IndexView {
  agent: Agent;
  embedder: Embedder | undefined;
  state: Stored<IndexState> | undefined;
  changes: Stored<z.infer<typeof ChangeRecord.schema>>[];
}

export async function viewIndex(user: UserScope, id: string): Promise<IndexView> {
  // The indexer removes changes only after publishing them, so they are read first.
  const [agent, changes] = await Promise.all([findAgent(user, id), readChanges(user, id)]);
  if (!agent) throw new Fault('not_found', `There is no agent "${id}".`);
  return toView(user, agent.value, changes, await user.records.get(IndexStateRecord, indexStateKey(id)));
}

/**
 * Like `viewIndex`, but in one round trip, for a turn's recall. If the indexer ends a round between the two
 * reads, that round may be missed.
 */
export async function glanceAtIndex(user: UserScope, agent: Agent): Promise<IndexView> {
  const [changes, state] = await Promise.all([
    readChanges(user, agent.id),
    user.records.get(IndexStateRecord, indexStateKey(agent.id)),
  ]);
  return toView(user, agent, changes, state);
}

function readChanges(user: UserScope, agent: string): Promise<IndexView['changes']> {
  return user.records.list(ChangeRecord, { prefix: changesOf(agent), limit: MAX_CHANGES });
}

function toView(
  user: UserScope,
  agent: Agent,
  changes: IndexView['changes'],
  state: IndexView['state'],
): IndexView {
  return { agent, embedder: switchesOf(agent).vectors ? ports.embedder(user) : undefined, state, changes };
}

/** Makes the indexer run now, instead of when it falls due. */
export async function wakeIndexer(user: UserScope, agent: string): Promise<void> {
  await user.records.commit([askForIndexing(user, agent)]);
  await user.ring({ agent, key: indexingKey(agent) });
}
