import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { z } from 'zod';
import { AgentId, whileFree } from '../../core/accounts/agents.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { DAY, MINUTE } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { derivedId, timeOrderedId } from '../../platform/ids.ts';
import type { Platform } from '../../platform/platform.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, type Stored, unchanged } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { UserId } from '../../platform/tokens.ts';
import { type UserScope, userScope } from '../../platform/user-scope.ts';
import { shortened } from '../../text/text.ts';
import { callHeartbeat } from './look-record.ts';

const MAX_HOOKS = 20;
const MAX_A_MINUTE = 60;
const MAX_WAITING = 200;
const MAX_IN_A_BEAT = 60;
const KEPT_CHARS = 5000;
const KEPT_MS = 7 * DAY;

/** A webhook through which another service wakes an agent. */
export const Hook = z.object({
  id: z.string(),
  agent: z.string(),
  name: z.string(),
  /** The owner's instructions on what to do with the hook's signals. */
  instructions: z.string(),
  secretHash: z.string(),
  rate: z.object({ minute: z.number(), count: z.number() }),
  createdAt: z.number(),
});
export type Hook = z.infer<typeof Hook>;

export const hooksOf = (agent: string) => `${ownedBy(agent)}hook/`;
export const HookRecord = recordType('hook', Hook, {
  forget: {
    kind: 'webhook',
    prefix: hooksOf,
    identify: ({ id, name }) => ({ where: id, title: name }),
    scrub: (hook, scrub) => ({ ...hook, name: scrub(hook.name), instructions: scrub(hook.instructions) }),
  },
  restore: 'put-back',
  export: 'none',
  changes: 'none',
});

/** A delivery that came through a hook. Its body is untrusted. */
export const Signal = z.object({
  id: z.string(),
  hook: z.string(),
  instructions: z.string(),
  body: z.string(),
  at: z.number(),
});
export type Signal = z.infer<typeof Signal>;

export const signalsOf = (agent: string) => `${ownedBy(agent)}signal/`;
export const SignalRecord = recordType('signal', Signal, {
  forget: {
    kind: 'webhook',
    prefix: signalsOf,
    identify: ({ id }) => ({ where: id }),
    scrub: ({ hook, instructions, body, ...signal }, scrub) => ({
      ...signal,
      hook: scrub(hook),
      instructions: scrub(instructions),
      body: scrub(body),
    }),
  },
  restore: 'put-back',
  export: 'none',
  changes: 'none',
});

/** An idempotency key that a hook has taken. */
export const SignalReceiptRecord = recordType('receipt', z.string(), BOOKKEEPING);

const hashOf = (secret: string) => createHash('sha256').update(secret).digest('hex');

/** The address only says where to look for the hook. The secret is what authenticates the sender. */
export function addressOf(user: UserScope, { agent, id }: Hook): string {
  return [Buffer.from(user.id).toString('base64url'), agent, id].join('.');
}

/** The secret is given once, and only its hash is kept. */
export async function createHook(
  user: UserScope,
  agent: string,
  fields: Pick<Hook, 'name' | 'instructions'>,
): Promise<{ hook: Hook; secret: string }> {
  const secret = `whk_${randomBytes(32).toString('base64url')}`;
  const hook = {
    ...fields,
    id: user.newId(),
    agent,
    secretHash: hashOf(secret),
    rate: { minute: 0, count: 0 },
    createdAt: user.clock.now(),
  };

  return untilUncontended(async () => {
    const [free, hooks] = await Promise.all([
      whileFree(user, agent),
      user.records.list(HookRecord, { prefix: hooksOf(agent) }),
    ]);
    if (hooks.length >= MAX_HOOKS)
      throw new Fault('limit_reached', `An agent can have ${MAX_HOOKS} hooks. Remove one first.`);
    return (await user.records.commit([free, put(HookRecord, hooksOf(agent) + hook.id, hook)])).ok
      ? { hook, secret }
      : CONTENDED;
  });
}

export interface Incoming {
  address: string;
  secret: string;
  idempotencyKey: string | undefined;
  body: string;
}

/** Stores a signal durably. The same key through the same hook gives the same signal. */
export function receiveSignal(
  platform: Platform,
  { address, secret, idempotencyKey, body }: Incoming,
): Promise<{ id: string; duplicate: boolean }> {
  return untilUncontended(async () => {
    const { user, stored } = await openHook(platform, address, secret);
    const { agent, name, instructions, rate } = stored.value;
    const receipt =
      idempotencyKey === undefined
        ? undefined
        : `${ownedBy(agent)}receipt/${derivedId(stored.key, idempotencyKey)}`;
    const earlier = receipt && (await user.records.get(SignalReceiptRecord, receipt));
    if (earlier) return { id: earlier.value, duplicate: true };

    const at = user.clock.now();
    const minute = Math.floor(at / MINUTE);
    const count = (rate.minute === minute ? rate.count : 0) + 1;
    if (count > MAX_A_MINUTE)
      throw new Fault('limit_reached', `A hook takes ${MAX_A_MINUTE} signals a minute.`, {
        retryAfterMs: MINUTE - (at % MINUTE),
      });
    if ((await waitingSignals(user, agent, MAX_WAITING)).length >= MAX_WAITING)
      throw new Fault('limit_reached', `${MAX_WAITING} signals are waiting for this agent's heartbeat.`, {
        retryAfterMs: 5 * MINUTE,
      });

    const id = timeOrderedId(at);
    const result = await user.records.commit([
      await whileFree(user, agent),
      put(
        HookRecord,
        stored.key,
        { ...stored.value, rate: { minute, count } },
        { expect: unchanged(stored) },
      ),
      put(SignalRecord, signalsOf(agent) + id, {
        id,
        hook: name,
        instructions,
        body: shortened(body, KEPT_CHARS),
        at,
      }),
      ...(receipt ? [put(SignalReceiptRecord, receipt, id, { expiresAt: at + KEPT_MS })] : []),
      callHeartbeat(user, agent),
    ]);
    return result.ok ? { id, duplicate: false } : CONTENDED;
  });
}

/** A wrong address and a wrong secret get the same answer. */
async function openHook(
  platform: Platform,
  address: string,
  secret: string,
): Promise<{ user: UserScope; stored: Stored<Hook> }> {
  const [encoded = '', ...rest] = address.split('.');
  const parts = z
    .tuple([UserId, AgentId, z.string().regex(/^\w{32}$/)])
    .safeParse([Buffer.from(encoded, 'base64url').toString(), ...rest]).data;
  const user = parts && userScope(platform, parts[0]);
  const stored = parts && (await user?.records.get(HookRecord, hooksOf(parts[1]) + parts[2]));
  if (user && stored && timingSafeEqual(Buffer.from(stored.value.secretHash), Buffer.from(hashOf(secret))))
    return { user, stored };
  throw new Fault('token_invalid', 'There is no hook with this address and secret.');
}

/** The signals that are waiting for a beat, oldest first. */
export function waitingSignals(
  user: UserScope,
  agent: string,
  limit = MAX_IN_A_BEAT,
): Promise<Stored<Signal>[]> {
  return user.records.list(SignalRecord, { prefix: signalsOf(agent), limit });
}
