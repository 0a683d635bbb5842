import { z } from 'zod';
import type { Sealed } from '../../core/accounts/sealed.ts';
import { vaultOf } from '../../core/secrets/vault.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { Fault } from '../../platform/fault.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, unchanged, type Write } from '../../platform/record-type.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';
import { placeholderOf, type Service } from './service.ts';

/**
 * A value is stored with the origin and the place that it was given for. A command that began before the owner changed
 * a service therefore cannot send the new value to the old origin.
 */
const SealedSecret = z.object({ id: z.string(), origin: z.string(), in: z.string(), sealed: z.string() });

export const SecretRecord = recordType('service-secret', SealedSecret, BOOKKEEPING);

const secretsOf = (agent: string) => `${ownedBy(agent)}service-secret/`;
export const secretKey = (agent: string, id: string) => secretsOf(agent) + id;

export interface OpenSecret {
  /** The id of the secret's service. */
  id: string;
  in: string;
  placeholder: string;
  value: string;
}

export async function putSecret(
  user: UserScope,
  { agent, id, origin }: Service,
  secret: { in: string; value: string },
): Promise<Write> {
  const sealed = await vaultOf(user).seal(secret.value);
  return put(SecretRecord, secretKey(agent, id), { id, origin, in: secret.in, sealed });
}

export async function sealedServiceSecrets(user: UserScope, agents: string[]): Promise<Sealed[]> {
  const lists = await Promise.all(
    agents.map((agent) => user.records.list(SecretRecord, { prefix: secretsOf(agent) })),
  );
  return lists.flat().map((stored) => ({
    what: `the key of the service "${stored.value.id}"`,
    remedy: 'Give the service its key again.',
    text: stored.value.sealed,
    replace: (sealed) =>
      put(SecretRecord, stored.key, { ...stored.value, sealed }, { expect: unchanged(stored) }),
  }));
}

/** Opens every secret that an agent has for one origin. */
export async function openSecrets(user: UserScope, agent: string, origin: string): Promise<OpenSecret[]> {
  const stored = await user.records.list(SecretRecord, { prefix: secretsOf(agent) });
  return Promise.all(
    stored
      .filter(({ value }) => value.origin === origin)
      .map(async ({ value: { id, in: place, sealed } }) => ({
        id,
        in: place,
        placeholder: placeholderOf(id),
        value: await vaultOf(user).open(sealed),
      })),
  );
}

/** Picks a service's own secret from those of its origin. It is undefined if the service has none. */
export function secretOf({ id, secret }: Service, secrets: OpenSecret[]): OpenSecret | undefined {
  if (!secret) return undefined;
  const found = secrets.find((one) => one.id === id && one.in === secret.in);
  if (!found) throw new Fault('precondition_failed', `The service "${id}" has just been changed or removed.`);
  return found;
}

export function assertMayCarrySecrets(user: UserScope, url: URL): void {
  if (url.protocol !== 'https:' && !ports.outbound(user).isListed(url))
    throw new Fault('invalid_request', 'A key is sent only to an address that starts with https://.');
}
