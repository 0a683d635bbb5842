import { z } from 'zod';
import type { Backend } from './backend.ts';
import type { Blobs } from './blobs.ts';
import type { Clock } from './clock.ts';
import type { Embedder } from './embedder.ts';
import type { IndexFolder } from './index-folder.ts';
import type { Log } from './log.ts';
import type { OperatorProfile } from './operator-profile.ts';
import type { Outbound } from './outbound.ts';
import type { Reranker } from './reranker.ts';
import type { Sandbox } from './sandbox/sandbox.ts';
import type { Table } from './table.ts';
import type { Transcriber } from './transcriber.ts';

/** A ring says only that a session may have work. It can be lost or repeated: the table holds the truth. */
export const Ring = z.object({
  user: z.string(),
  agent: z.string(),
  session: z.string(),
  /** How many workers in a row have rung for the next. */
  hops: z.number().int(),
});
export type Ring = z.infer<typeof Ring>;

/** A job ring says that the record at `key` may have background work. An agent's jobs in one lane run one at a time. */
export const JobRing = z.object({
  user: z.string(),
  agent: z.string(),
  key: z.string(),
  /**
   * The jobs in a lane queue separately from the agent's other jobs, so that a slow job elsewhere cannot delay them.
   */
  lane: z.string().optional(),
  hops: z.number().int(),
});
export type JobRing = z.infer<typeof JobRing>;

/** The `agent` in the ring of a job that belongs to none. */
export const NO_AGENT = '';

/** The lane of jobs that wait on nothing but storage. */
export const QUICK = 'quick';

export const AnyRing = z.union([Ring, JobRing]);
export type AnyRing = z.infer<typeof AnyRing>;

/** The session or job to ring, within one user's data. */
export type Bell = Omit<Ring, 'user' | 'hops'> | Omit<JobRing, 'user' | 'hops'>;

/** The id prefix of a session in which nobody is chatting. No client can give such an id. */
export const BACKGROUND = '~';

export function isBackground(session: string): boolean {
  return session.startsWith(BACKGROUND);
}

/** Rings of one group are delivered one at a time. */
export function groupOf(ring: AnyRing): string {
  return JSON.stringify([ring.user, ring.agent, 'session' in ring ? ring.session : [ring.lane]]);
}

/** The most rings of one share that are handled at once. */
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

/** Lambda stops a chain of invocations at 16. After this many hops, the due sweep starts a new chain. */
export const MAX_HOPS = 10;

/** The time that a worker may spend on one ring. */
export interface WorkerDeadline {
  /** Aborts when the process is about to end. */
  signal: AbortSignal;
  timeLeftMs(): number;
}

/** A timer says that the record at `key` may be due. Like a ring, it can be lost or repeated. */
export const Timer = z.object({ user: z.string(), key: z.string(), at: z.number() });
export type Timer = z.infer<typeof Timer>;

/** Timers are for work that must happen on time, and cannot wait for the next sweep. */
export interface Timers {
  /**
   * Arms a timer, which is safe to repeat. Returns the record's `dueAt`: when the sweep should stand in for the timer.
   */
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
  /** The push platforms that the operator has set up. */
  platforms: MobilePlatform[];
  /** Returns the device's address. */
  register(platform: MobilePlatform, token: string): Promise<string>;
  unregister(address: string): Promise<void>;
  send(address: string, notification: Notification): Promise<'sent' | 'dead'>;
}

export interface Claims extends Record<string, unknown> {
  sub: string;
  iat?: number;
  exp?: number;
}

export interface PoolUser {
  /** The `sub` claim of the user's tokens. */
  id: string;
  email: string;
}

/** The sign-ins that the tenant keeps itself. A user is named by their email address or their id. */
export interface Pool {
  /** If no password is given, the user is mailed a temporary one. */
  add(email: string, password?: string): Promise<PoolUser>;
  find(name: string): Promise<PoolUser | undefined>;
  /** These two do nothing for a user who is not there. */
  setEnabled(name: string, enabled: boolean): Promise<void>;
  remove(name: string): Promise<void>;
}

export interface Identity {
  /** Returns a bearer token's claims, of which `sub` is the user's id. Throws a `token_*` fault for a bad token. */
  verify(token: string): Promise<Claims>;
  /** It is absent unless the stack has a pool of its own. */
  pool?: Pool;
  /** Says where an app gets a token, with PKCE. It is absent where tokens are local. */
  signIn?(): Promise<SignIn>;
}

export interface SignIn {
  issuer: string;
  clientId: string;
  authorizationEndpoint: string | undefined;
  tokenEndpoint: string | undefined;
  endSessionEndpoint: string | undefined;
  /** The scopes, besides `openid`, that the issuer requires before it gives a refresh token. */
  scopes: string[];
  /** The API's audience, if that is not the app's own client id. */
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

/** Everything that differs between AWS and a laptop. */
export interface Platform {
  table: Table;
  /** Opens the blobs under `root`, which ends in a slash. */
  blobs(root: string): Blobs;
  /** Opens the index folder at `root`, which ends in a slash. */
  indexFolder(root: string): IndexFolder;
  /** Undefined when embeddings are off. */
  embedder: Embedder | undefined;
  /** Undefined when reranking is off. */
  reranker: Reranker | undefined;
  /** Undefined when voice notes are off. */
  transcriber: Transcriber | undefined;
  queue: Queue;
  timers: Timers;
  /** Undefined when no mobile push service is set up. */
  mobilePush: MobilePush | undefined;
  /** The guarded HTTP client, for any address that a user or a model gave. */
  outbound: Outbound;
  sandbox: Sandbox;
  identity: Identity;
  profile: OperatorProfile;
  /** Undefined unless the operator has given an address for events. */
  backend: Backend | undefined;
  secrets: Secrets;
  clock: Clock;
  log: Log;
  newId(): string;
  /** True if no other process uses this storage, so that any lease a worker finds belongs to a dead process. */
  exclusive: boolean;
  /** True if a person may edit the blobs directly, without the server being told. */
  editable: boolean;
}
