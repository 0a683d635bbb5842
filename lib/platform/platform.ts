import { z } from 'zod';
import type { Blobs } from './blobs.ts';
import type { Clock } from './clock.ts';
import type { Embedder } from './embedder.ts';
import type { IndexFolder } from './index-folder.ts';
import type { Log } from './log.ts';
import type { Outbound } from './outbound.ts';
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
  /** The jobs of a lane take their turn apart from the rest, so that no slow one holds them up. */
  lane: z.string().optional(),
  hops: z.number().int(),
});
export type JobRing = z.infer<typeof JobRing>;

/** The lane of jobs that wait on nothing but storage. */
export const QUICK = 'quick';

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
  return JSON.stringify([ring.user, ring.agent, 'session' in ring ? ring.session : [ring.lane]]);
}

/** How many of one share's rings are answered at once, at the most. */
export const MAX_SHARE = 25;

/**
 * Background work that may wait on a model takes a worker from its user's share for that kind of work: jobs,
 * or one kind of session. So sub-agents hold up neither another user nor their own user's schedules.
 */
export function shareOf(ring: AnyRing): string | undefined {
  if (!('session' in ring)) return ring.lane === QUICK ? undefined : JSON.stringify([ring.user, 'job']);
  return isBackground(ring.session) ? JSON.stringify([ring.user, ring.session.split('.')[0]]) : undefined;
}

export interface Queue {
  ring(ring: AnyRing): Promise<void>;
}

export type Consumer = (ring: AnyRing, deadline: WorkerDeadline) => Promise<void>;

/** Lambda stops a chain of invocations at 16. Past this, the due sweep starts a new one. */
export const MAX_HOPS = 10;

/** What a worker may spend on one ring. */
export interface WorkerDeadline {
  /** Aborts when the process is about to end. */
  signal: AbortSignal;
  timeLeftMs(): number;
}

/** Says that the record at `key` may be due. Like a ring, it can be lost or repeated. */
export const Timer = z.object({ user: z.string(), key: z.string(), at: z.number() });
export type Timer = z.infer<typeof Timer>;

/** For what must happen on time, and not at the next sweep. */
export interface Timers {
  /** Arming one again is a success. Returns the record's `dueAt`: when the sweep should stand in for the timer. */
  arm(timer: Timer): Promise<number>;
  disarm(timer: Timer): Promise<void>;
}

export const MobilePlatform = z.enum(['apns', 'apns_sandbox', 'fcm']);
export type MobilePlatform = z.infer<typeof MobilePlatform>;

export interface Notification {
  /** A device shows one notification for an id, however often it is sent. */
  id: string;
  title: string;
  body: string;
  data: Record<string, string>;
}

export interface MobilePush {
  /** Those that the operator has set up. */
  platforms: MobilePlatform[];
  /** Returns the device's address. */
  register(platform: MobilePlatform, token: string): Promise<string>;
  unregister(address: string): Promise<void>;
  send(address: string, notification: Notification): Promise<'sent' | 'dead'>;
}

export interface Identity {
  /** The user whom a bearer token names. Throws a `token_*` fault otherwise. */
  verify(token: string): Promise<string>;
  /** Where an app gets a token, with PKCE. Absent for local tokens. */
  signIn?(): Promise<SignIn>;
}

export interface SignIn {
  issuer: string;
  clientId: string;
  authorizationEndpoint: string | undefined;
  tokenEndpoint: string | undefined;
  endSessionEndpoint: string | undefined;
  /** Beside `openid`, what the issuer wants before it gives a refresh token. */
  scopes: string[];
  /** Of the API, if that is not the app's own id. */
  audience: string | undefined;
}

/** Where the operator puts a secret on each platform. */
export interface Secret {
  /** Locally, this variable holds the secret. */
  variable: string;
  /** On AWS, this variable holds the secret's id in Secrets Manager. */
  idVariable: string;
}

/** The key from which each user's vault derives its own. */
export const DATA_KEY: Secret = { variable: 'WAKEFUL_DATA_KEY', idVariable: 'WAKEFUL_DATA_KEY_SECRET' };

export interface Secrets {
  get(secret: Secret): Promise<string | undefined>;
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
  timers: Timers;
  /** Undefined if there is none. */
  mobilePush: MobilePush | undefined;
  /** For any address that a user or a model gave. */
  outbound: Outbound;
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
