import { z } from 'zod';
import type { Blobs } from './blobs.ts';
import type { Clock } from './clock.ts';
import type { Log } from './log.ts';
import type { Table } from './table.ts';

/** Says only that a session may have work. It can be lost or repeated: the table holds the truth. */
export const Ring = z.object({
  user: z.string(),
  agent: z.string(),
  session: z.string(),
  /** How many workers in a row have rung for themselves. */
  hops: z.number().int(),
});
export type Ring = z.infer<typeof Ring>;

export interface Queue {
  /** One session's rings are delivered one at a time. */
  ring(ring: Ring): Promise<void>;
}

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

export interface Secrets {
  get(name: 'anthropic-api-key'): Promise<string | undefined>;
}

/** All that differs between AWS and a laptop. */
export interface Platform {
  table: Table;
  /** `root` ends in a slash. */
  blobs(root: string): Blobs;
  queue: Queue;
  identity: Identity;
  secrets: Secrets;
  clock: Clock;
  log: Log;
  newId(): string;
  /** No other process uses this storage, so a lease that a worker finds belongs to a dead one. */
  exclusive: boolean;
}
