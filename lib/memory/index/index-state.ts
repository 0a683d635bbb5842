import { z } from 'zod';
import { type Agent, findAgent } from '../../accounts/agents.ts';
import type { Embedder } from '../../platform/embedder.ts';
import { Fault } from '../../platform/fault.ts';
import { recordType, type Stored } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { askForIndexing, ChangeRecord, changesOf, indexingKey } from '../../workspace/change-log.ts';
import { ownedBy } from '../../workspace/owned-by.ts';
import { switchesOf } from '../switches.ts';

/** A longer backlog is worked off in rounds. */
export const MAX_CHANGES = 1000;

/** What the indexer last published. It alone writes this record. */
export const IndexState = z.object({
  /** New with each publication. */
  revision: z.string(),
  files: z.array(z.string()),
  embedder: z.string().nullable(),
  /** Lines that the embedder has yet to see. */
  unembedded: z.number(),
  /** Why it has not. */
  problem: z.string().nullable(),
  /** Set while an indexer is at work. */
  leaseUntil: z.number().nullable(),
  updatedAt: z.number().nullable(),
});
export type IndexState = z.infer<typeof IndexState>;
export const IndexStateRecord = recordType('index', IndexState);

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

/** All that the table says of an index. */
export interface IndexView {
  agent: Agent;
  embedder: Embedder | undefined;
  state: Stored<IndexState> | undefined;
  changes: Stored<z.infer<typeof ChangeRecord.schema>>[];
}

export async function viewIndex(user: UserScope, id: string): Promise<IndexView> {
  // The indexer removes changes only after publishing them, so they are read first.
  const [agent, changes] = await Promise.all([
    findAgent(user, id),
    user.records.list(ChangeRecord, { prefix: changesOf(id), limit: MAX_CHANGES }),
  ]);
  if (!agent) throw new Fault('not_found', `There is no agent "${id}".`);
  const state = await user.records.get(IndexStateRecord, indexStateKey(id));
  return {
    agent: agent.value,
    embedder: switchesOf(agent.value).vectors ? user.embedder : undefined,
    state,
    changes,
  };
}

/** Has the indexer run now, instead of when it falls due. */
export async function wakeIndexer(user: UserScope, agent: string): Promise<void> {
  await user.records.commit([askForIndexing(user, agent)]);
  await user.ring({ agent, key: indexingKey(agent) });
}
