import { z } from 'zod';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { Fault } from '../../platform/fault.ts';
import { derivedId } from '../../platform/ids.ts';
import { BOOKKEEPING, topicUnder } from '../../platform/record-policies.ts';
import { recordType } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';

export const ServiceId = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_-]{0,31}$/, 'must be 1 to 32 lower-case letters, digits, "-" or "_"');

export const Access = z.enum(['read', 'write']);

export const DEFAULT_PLACE = 'Authorization';

/** All that is known of a secret without opening the vault. */
export const SecretUse = z.object({
  name: z.string().describe('The variable in which programs find a placeholder for the secret'),
  in: z.string().describe('The header or field that may carry the secret'),
});
export type SecretUse = z.infer<typeof SecretUse>;

/** An origin that the owner lets an agent's programs reach. */
export const Service = z.object({
  id: ServiceId,
  agent: z.string(),
  origin: z.string(),
  access: Access,
  readsAreSafe: z.boolean(),
  readPaths: z.array(z.string()),
  secret: SecretUse.optional(),
  createdAt: z.number(),
});
export type Service = z.infer<typeof Service>;

export const servicesOf = (agent: string) => `${ownedBy(agent)}service/`;

export const ServiceRecord = recordType('service', Service, {
  ...BOOKKEEPING,
  changes: topicUnder('rights', servicesOf),
});

export async function listServices(user: UserScope, agent: string): Promise<Service[]> {
  return (await user.records.list(ServiceRecord, { prefix: servicesOf(agent) })).map(({ value }) => value);
}

export async function requireService(user: UserScope, agent: string, id: string): Promise<Service> {
  const found = await user.records.get(ServiceRecord, servicesOf(agent) + id);
  if (!found) throw new Fault('not_found', `There is no service "${id}".`);
  return found.value;
}

export const serviceCapability = (id: string) => `service:${id}`;

/**
 * The text that programs hold in place of a secret. No encoding changes its characters, and all placeholders are of
 * one length, so none is part of another. It stays the same when the secret is replaced.
 */
export function placeholderOf(id: string): string {
  return `wakeful_secret_${derivedId('service', id).slice(0, 24)}`;
}

/** Each secret's variable, with its placeholder. */
export function variablesOf(services: Service[]): Record<string, string> {
  return Object.fromEntries(
    services.flatMap(({ id, secret }) => (secret ? [[secret.name, placeholderOf(id)]] : [])),
  );
}
