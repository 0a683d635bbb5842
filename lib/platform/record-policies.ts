import type { Stored, Write } from './record-type.ts';
import type { Range } from './table.ts';
import type { UserScope } from './user-scope.ts';

/** Leaves a mark in the place of each sentence that is being forgotten. */
export type Scrub = (text: string) => string;

/**
 * The forget policy for records that hold the owner's words. A preview lists them by calling these functions,
 * which must be pure.
 */
export interface ListedForget<T = unknown> {
  /** What a preview calls such a record, as in `task`. */
  kind: string;
  prefix(agent: string): string;
  /** Returns the id of the thing that the record is part of, and what its owner calls that thing. */
  identify(value: T, key: string): { where: string; title?: string };
  /** Returns what is left of the record, or undefined to remove it. */
  scrub(value: T, scrub: Scrub): T | undefined;
  /**
   * True if the record holds what the agent said. A sentence that it shares with a forgotten file or session
   * is then erased without being chosen.
   */
  quotes?: boolean;
  /** Names the session with which the whole record is forgotten. */
  sessionOf?(value: T): string | undefined;
  /** Returns what is left of the record when that session is forgotten. Without this, the record is removed. */
  emptied?(value: T): T;
}

/**
 * The forget policy for a log or a cache, which no preview lists. Every forget rewrites each record, or
 * removes it if `clear` returns undefined.
 */
export interface UnlistedForget<T = unknown> {
  prefix(agent: string): string;
  clear(value: T, scrub: Scrub): T | undefined;
}

export type ForgetPolicy<T> =
  | ListedForget<T>
  | UnlistedForget<T>
  /** Every forget erases all the records under this prefix. */
  | { drop(agent: string): string }
  /** A preview lists the records under this `kind`, and the feature's `previewForget` and `onForget` do the work. */
  | { kind: string; by: 'hooks' }
  /** The record holds nothing that was said in a conversation or written in a file. */
  | 'no-words'
  /** A step of the forget, or an `onForget` hook, erases the words. Say which in a comment. */
  | 'own-step';

/** What a restore does with a row of the backup. */
export type RestorePolicy<T> =
  | 'put-back'
  /** The row is work that has been done since the backup, and must not be done again. */
  | 'drop'
  /** The row is dropped if it has left the live table since the backup. */
  | 'unless-gone'
  /** The row is the operator's, and stays as it is in the live table. */
  | 'leave'
  /** `rewrite` returns the write to make instead, or undefined to put the row back as it was. */
  | { rewrite(user: UserScope, record: Stored<T>): Write | undefined };

export type ExportPolicy =
  | 'none'
  /**
   * The records under the prefix are exported as they are, in a JSON file named by `as`. They must not name
   * their agent, or fall due.
   */
  | { as: string; prefix(agent: string): string }
  /** The feature's routes pass a `Carrier` of this name to `addCarrierRoutes`. */
  | { as: string; by: 'carrier' }
  /** What matters of the record is in another part of the export, such as the manifest. */
  | 'elsewhere';

/** `GET /v1/changes` names the topic whenever a record in these ranges changes. */
export type ChangePolicy =
  'none' | { topic: string; ofAgent(agent: string): Range[] } | { topic: string; ofUser: Range[] };

/** What happens to a type of record over its life. Records under `ownedBy(agent)` are also erased with the agent. */
export interface RecordPolicies<T> {
  forget: ForgetPolicy<T>;
  restore: RestorePolicy<T>;
  export: ExportPolicy;
  changes: ChangePolicy;
}

/** The policies of a counter, a pointer or a job: it holds nobody's words, and no client shows it. */
export const BOOKKEEPING = {
  forget: 'no-words',
  restore: 'put-back',
  export: 'none',
  changes: 'none',
} as const;

/** A change policy for a topic that covers every record under an agent's prefix. */
export function topicUnder(topic: string, prefix: (agent: string) => string): ChangePolicy {
  return { topic, ofAgent: (agent) => [{ prefix: prefix(agent) }] };
}

/** The range that holds only the last record under a prefix, for a list that only grows. */
export function newestUnder(prefix: string): Range {
  return { prefix, reverse: true, limit: 1 };
}
