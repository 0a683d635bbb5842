import { sortable } from '../../platform/ids.ts';
import { isBackground } from '../../platform/platform.ts';
import { ownedBy } from '../workspace/owned-by.ts';

export interface SessionRef {
  agent: string;
  session: string;
}

const of = (kind: string, { agent, session }: SessionRef) => `${ownedBy(agent)}${kind}/${session}/`;

/** Where a user's runs and sessions lie in the table. */
export const keys = {
  /** These records are written by whoever posts to the session. */
  sessions: (agent: string) => `${ownedBy(agent)}session/`,
  backgroundSessions: (agent: string) => `${ownedBy(agent)}background/`,
  session: ({ agent, session }: SessionRef) =>
    (isBackground(session) ? keys.backgroundSessions(agent) : keys.sessions(agent)) + session,
  mailboxes: (agent: string) => `${ownedBy(agent)}mail/`,
  mailbox: (ref: SessionRef) => of('mail', ref),
  mail: (ref: SessionRef, position: number) => keys.mailbox(ref) + sortable(position),

  /** These records are written only by the lease holder. */
  heads: (agent: string) => `${ownedBy(agent)}head/`,
  head: (ref: SessionRef) => keys.heads(ref.agent) + ref.session,
  allJournals: (agent: string) => `${ownedBy(agent)}journal/`,
  journals: (ref: SessionRef) => of('journal', ref),
  journal: (ref: SessionRef, epoch: string) => `${of('journal', ref)}${epoch}/`,
  entry: (ref: SessionRef, epoch: string, index: number) => keys.journal(ref, epoch) + sortable(index),
  retry: (ref: SessionRef) => `${ownedBy(ref.agent)}retry/${ref.session}`,

  /** The conversation as the user sees it. A reply sorts after the last message that it answers. */
  histories: (agent: string) => `${ownedBy(agent)}history/`,
  history: (ref: SessionRef) => of('history', ref),
  message: (ref: SessionRef, position: number, role: 'user' | 'assistant') =>
    `${keys.history(ref)}${sortable(position)}.${role === 'user' ? 0 : 1}`,
  /** How far the session's runs have left their texts to the history. */
  slimmed: (ref: SessionRef) => `${ownedBy(ref.agent)}slimmed/${ref.session}`,

  /** A run is found by its id alone, so it lies outside its agent's prefix. */
  runFolder: (id: string) => `run/${id}/`,
  run: (id: string) => `${keys.runFolder(id)}state`,
  events: (id: string) => `${keys.runFolder(id)}events/`,
};
