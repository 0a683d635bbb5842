import { createECDH } from 'node:crypto';
import { z } from 'zod';
import { Fault } from '../../platform/fault.ts';
import { derivedId } from '../../platform/ids.ts';
import { MobilePlatform } from '../../platform/platform.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, remove, type Stored, unchanged } from '../../platform/record-type.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';

const MAX_DEVICES = 20;

const base64 = (bytes: number) =>
  z
    .string()
    .max(200)
    .refine((text) => Buffer.from(text, 'base64url').length === bytes, `must be ${bytes} bytes in base64url`);

/** A web push subscription, as a browser's `PushSubscription.toJSON()` gives it. */
const Subscription = z.object({
  endpoint: z.url().max(2000),
  keys: z.object({ p256dh: base64(65), auth: base64(16) }),
});
export type Subscription = z.infer<typeof Subscription>;

const options = { name: z.string().max(200).default(''), replies: z.boolean().default(true) };

export const NewDevice = z.discriminatedUnion('platform', [
  z.strictObject({ platform: z.literal('webpush'), subscription: Subscription, ...options }),
  z.strictObject({ platform: MobilePlatform, token: z.string().min(1).max(4096), ...options }),
]);

export const Device = z.object({
  id: z.string(),
  platform: z.enum(['webpush', ...MobilePlatform.options]),
  name: z.string(),
  /** Whether the device is notified of replies as well as inbox items. */
  replies: z.boolean(),
  address: z.union([z.string(), Subscription]),
  createdAt: z.number(),
});
export type Device = z.infer<typeof Device>;

export const DEVICES = 'device/';
export const DeviceRecord = recordType('device', Device, {
  ...BOOKKEEPING,
  changes: { topic: 'me', ofUser: [{ prefix: DEVICES }] },
});

/** A tenant record of who registered an address last. A phone that has changed hands notifies only its new owner. */
export const HolderRecord = recordType('device-holder', z.string(), BOOKKEEPING);
const holderKey = ({ address }: Device) =>
  `device-holder/${derivedId(typeof address === 'string' ? address : address.endpoint)}`;

export async function isStillHeld(user: UserScope, device: Device): Promise<boolean> {
  return ((await ports.tenant(user).get(HolderRecord, holderKey(device)))?.value ?? device.id) === device.id;
}

export function listDevices(user: UserScope): Promise<Stored<Device>[]> {
  return user.records.list(DeviceRecord, { prefix: DEVICES });
}

/** Registering the same token again updates its device. */
export async function registerDevice(user: UserScope, given: z.infer<typeof NewDevice>): Promise<Device> {
  const { platform, name, replies } = given;
  const id = derivedId(user.id, platform, platform === 'webpush' ? given.subscription.endpoint : given.token);
  if ((await listDevices(user)).filter(({ value }) => value.id !== id).length >= MAX_DEVICES)
    throw new Fault('limit_reached', `A user can have ${MAX_DEVICES} devices. Remove one first.`);

  const device = {
    id,
    platform,
    name,
    replies,
    address: await addressOf(user, given),
    createdAt: user.clock.now(),
  };
  await ports.tenant(user).commit([put(HolderRecord, holderKey(device), id)]);
  await user.records.commit([put(DeviceRecord, DEVICES + id, device)]);
  return device;
}

async function addressOf(user: UserScope, given: z.infer<typeof NewDevice>): Promise<Device['address']> {
  if (given.platform !== 'webpush') {
    const mobilePush = ports.mobilePush(user);
    if (mobilePush?.platforms.includes(given.platform))
      return mobilePush.register(given.platform, given.token);
    throw new Fault('switched_off', `This server is not set up to push to ${given.platform}.`);
  }

  ports.outbound(user).check(new URL(given.subscription.endpoint));
  try {
    const own = createECDH('prime256v1');
    own.generateKeys();
    own.computeSecret(Buffer.from(given.subscription.keys.p256dh, 'base64url'));
  } catch (cause) {
    throw new Fault('invalid_request', 'subscription.keys.p256dh: it is not a P-256 public key.', { cause });
  }
  return given.subscription;
}

/** A device that has been registered again since it was read is not removed. */
export async function removeDevice(user: UserScope, device: Stored<Device>): Promise<void> {
  const { ok } = await user.records.commit([remove(device.key, unchanged(device))]);
  if (!ok || !(await isStillHeld(user, device.value))) return;

  // The holder's record stays, so that an earlier holder does not get the address back.
  if (typeof device.value.address === 'string')
    await ports.mobilePush(user)?.unregister(device.value.address);
}
