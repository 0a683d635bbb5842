import { generateKeyPairSync } from 'node:crypto';
import { z } from 'zod';
import type { Sealed } from '../../core/accounts/sealed.ts';
import { vaultOf } from '../../core/secrets/vault.ts';
import { DAY, SECOND } from '../../platform/clock.ts';
import { isFault } from '../../platform/fault.ts';
import { derivedId } from '../../platform/ids.ts';
import type { Notification } from '../../platform/platform.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, unchanged } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { retryAfterMs } from '../../platform/retry-after.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';
import type { Subscription } from './devices.ts';

const Keys = z.object({ publicKey: z.string(), privateKey: z.string() });
type Keys = z.infer<typeof Keys>;

/** `later` has the pairs that were made while no data key opened an earlier one. */
export const KeysRecord = recordType(
  'push-keys',
  Keys.extend({ later: z.array(Keys).optional() }),
  BOOKKEEPING,
);
const KEY = 'push-keys';
const MAX_LATER = 5;

/** The stored pairs, and the first that can be opened. None is thrown away, because a missing data key may come back. */
async function readKeys(user: UserScope) {
  const stored = await user.records.get(KeysRecord, KEY);
  const pairs = stored ? [Keys.parse(stored.value), ...(stored.value.later ?? [])] : [];
  const states = await Promise.all(pairs.map(({ privateKey }) => vaultOf(user).stateOf(privateKey)));
  const save = (first: Keys, later: Keys[]) =>
    put(KeysRecord, KEY, { ...first, later: later.slice(-MAX_LATER) }, { expect: unchanged(stored) });
  return { pairs, usable: pairs.find((_, index) => states[index] !== 'lost'), save };
}

/** The key with which a browser subscribes (RFC 8292). A pair is made when there is none to use, so the operator manages no keys. */
export function publicKeyOf(user: UserScope): Promise<string> {
  return untilUncontended(async () => {
    const { pairs, usable, save } = await readKeys(user);
    if (usable) return usable.publicKey;
    const made = await newKeys(user);
    const [first = made, ...later] = [...pairs, made];
    return (await user.records.commit([save(first, later)])).ok ? made.publicKey : CONTENDED;
  });
}

async function newKeys(user: UserScope): Promise<Keys> {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const { x = '', y = '', d = '' } = privateKey.export({ format: 'jwk' });
  const point = Buffer.concat([Buffer.of(4), Buffer.from(x, 'base64url'), Buffer.from(y, 'base64url')]);
  return { publicKey: point.toString('base64url'), privateKey: await vaultOf(user).seal(d) };
}

/** Throws if the user has keys and none can be opened. */
async function signingKeys(user: UserScope): Promise<Keys> {
  const { pairs, usable = pairs[0] } = await readKeys(user);
  if (usable) return { ...usable, privateKey: await vaultOf(user).open(usable.privateKey) };
  await publicKeyOf(user);
  return signingKeys(user);
}

export async function sealedPushKeys(user: UserScope): Promise<Sealed[]> {
  const { pairs, usable = pairs[0], save } = await readKeys(user);
  if (!usable) return [];
  const replace = (privateKey: string) => {
    const [first = usable, ...later] = pairs.map((one) => (one === usable ? { ...one, privateKey } : one));
    return save(first, later);
  };
  return [
    {
      what: 'the key of web push',
      remedy: 'Turn notifications on again in each browser.',
      text: usable.privateKey,
      replace,
    },
  ];
}

/** A push service did not accept a push. */
export class PushRefused extends Error {
  /** How long the service asks us to wait before trying again. */
  readonly waitMs: number;
  readonly status: number;

  constructor(status: number, waitMs: number) {
    super(`The push service answered ${status}.`);
    this.waitMs = waitMs;
    this.status = status;
  }
}

/**
 * The library only encrypts and signs. We send the request through the address guard, because its address
 * came from a client.
 */
export async function sendWebPush(
  user: UserScope,
  subscription: Subscription,
  notification: Notification,
  { contact, signal }: { contact: string; signal: AbortSignal },
): Promise<'sent' | 'dead'> {
  const { generateRequestDetails } = await import('web-push');
  const { method, headers, body } = generateRequestDetails(subscription, JSON.stringify(notification), {
    vapidDetails: { subject: contact, ...(await signingKeys(user)) },
    TTL: DAY / SECOND,
    topic: derivedId(notification.id),
    urgency: 'high',
  });

  try {
    const response = await ports.outbound(user).fetch(new URL(subscription.endpoint), {
      method,
      headers,
      body,
      signal,
    });
    await response.body?.cancel();
    if (response.ok) return 'sent';
    if (response.status === 404 || response.status === 410) return 'dead';
    throw new PushRefused(response.status, retryAfterMs(response.headers, user.clock.now()) ?? 0);
  } catch (error) {
    if (isFault(error, 'address_refused')) return 'dead';
    throw error;
  }
}
