import { z } from 'zod';
import type { Blobs } from './blobs.ts';
import type { Clock } from './clock.ts';
import type { Embedder } from './embedder.ts';
import type { IndexFolder } from './index-folder.ts';
import type { Log } from './log.ts';
import type { Table } from './table.ts';

/** Says only that a session may have work. It can be lost or repeated: the table holds the truth. */
export const Ring = z.object({
  user: z.string(),
  agent: z.string(),
  session: z.string(),
  /** How many workers in a row have rung for the next. */
  hops: z.number().int(),
});
export type Ring = z.infer<typeof Ring>;

/** Says that the record at `key` may have background work. An agent's jobs run one at a time. */
export const JobRing = z.object({
  user: z.string(),
  agent: z.string(),
  key: z.string(),
  /** Quick jobs take their turn apart from the rest, so that no slow one holds them up. */
  quick: z.boolean().optional(),
  hops: z.number().int(),
});
export type JobRing = z.infer<typeof JobRing>;

export const AnyRing = z.union([Ring, JobRing]);
export type AnyRing = z.infer<typeof AnyRing>;

/** What to ring, within one user's data. */
export type Bell = Omit<Ring, 'user' | 'hops'> | Omit<JobRing, 'user' | 'hops'>;

/** Starts the id of a session in which nobody is chatting. No client can give such an id. */
export const BACKGROUND = '~';

export function isBackground(session: string): boolean {
  return session.startsWith(BACKGROUND);
}

/** Rings of one group are delivered one at a time. */
export function groupOf(ring: AnyRing): string {
  return JSON.stringify([ring.user, ring.agent, 'session' in ring ? ring.session : (ring.quick ?? false)]);
}

export interface Queue {
  ring(ring: AnyRing): Promise<void>;
}

export type Consumer = (ring: AnyRing, shift: Shift) => Promise<void>;

/** Lambda stops a chain of invocations at 16. Past this, the due sweep starts a new one. */
export const MAX_HOPS = 10;

/** What a worker may spend on one ring. */
export interface Shift {
  /** Aborts when the process is about to end. */
  signal: AbortSignal;
  timeLeftMs(): number;
}

export interface Identity {
  /** The user whom a bearer token names. Throws a `token_*` fault otherwise. */
  verify(token: string): Promise<string>;
}

export type SecretName = 'anthropic-api-key' | 'embeddings-api-key';

export interface Secrets {
  get(name: SecretName): Promise<string | undefined>;
}

/** All that differs between AWS and a laptop. */
export interface Platform {
  table: Table;
  /** `root` ends in a slash. */
  blobs(root: string): Blobs;
  /** `root` ends in a slash. */
  indexFolder(root: string): IndexFolder;
  /** Undefined when embeddings are off. */
  embedder: Embedder | undefined;
  queue: Queue;
  identity: Identity;
  secrets: Secrets;
  clock: Clock;
  log: Log;
  newId(): string;
  /** No other process uses this storage, so a lease that a worker finds belongs to a dead one. */
  exclusive: boolean;
  /** A person may change the blobs with no word to us. */
  editable: boolean;
}
