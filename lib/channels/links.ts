import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { noteErasure } from '../core/accounts/erasure-log.ts';
import { MINUTE } from '../platform/clock.ts';
import { Fault } from '../platform/fault.ts';
import { derivedId } from '../platform/ids.ts';
import type { Platform } from '../platform/platform.ts';
import { BOOKKEEPING } from '../platform/record-policies.ts';
import { put, recordType, remove, type Stored, unchanged, type Write } from '../platform/record-type.ts';
import { ports, tenantRecords, type UserScope, userScope } from '../platform/user-scope.ts';

const PAIRING_MS = 10 * MINUTE;

/** The chat that a user has paired. A user has at most one for each channel. */
export const Link = z.object({
  channel: z.string(),
  address: z.string(),
  /** The agent that receives the messages from this chat. */
  agent: z.string(),
  /** Why the last message to this chat could not be sent. */
  problem: z.string().nullable(),
  createdAt: z.number(),
  /** When the user last chose this chat for unasked messages. */
  chosenAt: z.number().optional(),
});
export type Link = z.infer<typeof Link>;

const LINKS = 'link/';
export const LinkRecord = recordType('link', Link, {
  ...BOOKKEEPING,
  changes: { topic: 'me', ofUser: [{ prefix: LINKS }] },
});

/** Owner and pairing records belong to the tenant, because they are looked up before the user is known. */
export const OwnerRecord = recordType('link-owner', z.object({ user: z.string() }), BOOKKEEPING);
export const PairingRecord = recordType(
  'pairing',
  z.object({ user: z.string(), agent: z.string(), expiresAt: z.number(), usedBy: z.string().nullable() }),
  BOOKKEEPING,
);

const ownerKey = (channel: string, address: string) => `link-owner/${derivedId(channel, address)}`;
const pairingKey = (channel: string, code: string) => `pairing/${derivedId(channel, code.toLowerCase())}`;

export const findLink = (user: UserScope, channel: string) => user.records.get(LinkRecord, LINKS + channel);
export const listLinks = (user: UserScope) => user.records.list(LinkRecord, { prefix: LINKS });

/** The chat that gets unasked messages: the one that the user chose last, or else the one that they paired first. */
export function chosenOf(links: Link[]): Link | undefined {
  return links.toSorted((a, b) => (b.chosenAt ?? 0) - (a.chosenAt ?? 0) || a.createdAt - b.createdAt)[0];
}

/** The write that changes a paired chat. It fails if the chat has changed since it was read here. */
export async function changeLink(
  user: UserScope,
  channel: string,
  { agent, notify }: { agent?: string; notify?: boolean },
): Promise<Write> {
  const links = await listLinks(user);
  const link = links.find(({ value }) => value.channel === channel);
  if (!link) throw new Fault('not_found', `No ${channel} chat is paired.`);
  const latest = Math.max(user.clock.now(), ...links.map(({ value }) => (value.chosenAt ?? 0) + 1));
  const value = {
    ...link.value,
    agent: agent ?? link.value.agent,
    chosenAt: notify ? latest : link.value.chosenAt,
  };
  return put(LinkRecord, link.key, value, { expect: unchanged(link) });
}

export async function startPairing(
  user: UserScope,
  channel: string,
  agent: string,
): Promise<{ code: string; expiresAt: number }> {
  const [code, expiresAt] = [randomBytes(10).toString('hex'), user.clock.now() + PAIRING_MS];
  const pairing = { user: user.id, agent, expiresAt, usedBy: null };
  await ports.tenant(user).commit([put(PairingRecord, pairingKey(channel, code), pairing, { expiresAt })]);
  return { code, expiresAt };
}

/** A code pairs one chat, which may send the same code again. Returns its user and agent if the chat is now paired. */
export async function pair(
  platform: Platform,
  channel: string,
  address: string,
  code: string,
): Promise<{ user: UserScope; agent: string } | undefined> {
  const [tenant, owner, now] = [tenantRecords(platform), ownerKey(channel, address), platform.clock.now()];
  const stored = await tenant.get(PairingRecord, pairingKey(channel, code));
  if (!stored || stored.value.expiresAt <= now || (stored.value.usedBy ?? owner) !== owner) return undefined;

  const { user: id, agent, expiresAt } = stored.value;
  const used = put(
    PairingRecord,
    stored.key,
    { ...stored.value, usedBy: owner },
    { expect: unchanged(stored), expiresAt },
  );
  if (!(await tenant.commit([used])).ok) return pair(platform, channel, address, code);

  const user = userScope(platform, id);
  const earlier = await ownerOf(platform, channel, address);
  if (earlier?.user.id === id && stored.value.usedBy) return { user, agent: earlier.link.value.agent };
  if (earlier) await unlink(earlier.user, channel);
  await unlink(user, channel);
  await tenant.commit([put(OwnerRecord, owner, { user: id })]);
  await user.records.commit([
    put(LinkRecord, LINKS + channel, { channel, address, agent, problem: null, createdAt: now }),
  ]);
  return { user, agent };
}

/** The user's link record decides, so a stale owner record in the tenant lets nobody in. */
export async function ownerOf(
  platform: Platform,
  channel: string,
  address: string,
): Promise<{ user: UserScope; link: Stored<Link> } | undefined> {
  const owner = await tenantRecords(platform).get(OwnerRecord, ownerKey(channel, address));
  const user = owner && userScope(platform, owner.value.user);
  const link = user && (await findLink(user, channel));
  return user && link?.value.address === address ? { user, link } : undefined;
}

/** Every chat that is paired on a channel. It reads a record for each of the tenant's chats, so only a local server asks. */
export async function pairedChats(platform: Platform, channel: string): Promise<Link[]> {
  const owners = await tenantRecords(platform).list(OwnerRecord, { prefix: 'link-owner/' });
  const users = new Set(owners.map(({ value }) => value.user));
  const links = await Promise.all([...users].map((id) => findLink(userScope(platform, id), channel)));
  return links.flatMap((link) => link?.value ?? []);
}

export async function unlink(user: UserScope, channel: string): Promise<void> {
  const link = await findLink(user, channel);
  if (!link) return;
  await noteErasure(user);
  await ports.tenant(user).commit([remove(ownerKey(channel, link.value.address))]);
  await user.records.commit([remove(link.key)]);
}
