import { generateKeyPairSync } from 'node:crypto';
import { z } from 'zod';
import type { Sealed } from '../../core/accounts/sealed.ts';
import { vaultOf } from '../../core/secrets/vault.ts';
import { DAY, SECOND } from '../../platform/clock.ts';
import { isFault } from '../../platform/fault.ts';
import { derivedId } from '../../platform/ids.ts';
import type { Notification } from '../../platform/platform.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, remove, unchanged } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { retryAfterMs } from '../../platform/retry-after.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';
import { listDevices, removeDevice, type Subscription } from './devices.ts';

const Keys = z.object({ publicKey: z.string(), privateKey: z.string() });
export const KeysRecord = recordType('push-keys', Keys, BOOKKEEPING);
const KEY = 'push-keys';

/** The key pair that signs a user's pushes (RFC 8292). It is made on first use, so the operator manages no keys. */
function signingKeys(user: UserScope): Promise<z.infer<typeof Keys>> {
  return untilUncontended(async () => {
    const stored = await user.records.get(KeysRecord, KEY);
    if (stored) return { ...stored.value, privateKey: await vaultOf(user).open(stored.value.privateKey) };

    const {
      x = '',
      y = '',
      d = '',
    } = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ format: 'jwk' });
    const point = Buffer.concat([Buffer.of(4), Buffer.from(x, 'base64url'), Buffer.from(y, 'base64url')]);
    const keys = { publicKey: point.toString('base64url'), privateKey: d };
    return (
      await user.records.commit([
        put(KeysRecord, KEY, { ...keys, privateKey: await vaultOf(user).seal(d) }, { expect: 'absent' }),
      ])
    ).ok
      ? keys
      : CONTENDED;
  });
}

/**
 * The key with which a browser subscribes. If the private key can no longer be opened, the pair is replaced, and the
 * browsers that knew the old one are removed.
 */
export async function publicKeyOf(user: UserScope): Promise<string> {
  const stored = await user.records.get(KeysRecord, KEY);
  if (stored && (await vaultOf(user).stateOf(stored.value.privateKey)) === 'lost') {
    for (const device of await listDevices(user))
      if (device.value.platform === 'webpush') await removeDevice(user, device);
    await user.records.commit([remove(KEY, unchanged(stored))]);
    user.log('warn', 'push.keys_replaced');
  }
  return (await signingKeys(user)).publicKey;
}

export async function sealedPushKeys(user: UserScope): Promise<Sealed[]> {
  const stored = await user.records.get(KeysRecord, KEY);
  if (!stored) return [];
  const replace = (privateKey: string) =>
    put(KeysRecord, KEY, { ...stored.value, privateKey }, { expect: unchanged(stored) });
  return [
    {
      what: 'the key of web push',
      remedy: 'Turn notifications on again in each browser.',
      text: stored.value.privateKey,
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
