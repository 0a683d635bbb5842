import { z } from 'zod';
import { Trust } from '../../core/workspace/labels.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { Fault } from '../../platform/fault.ts';
import { topicUnder } from '../../platform/record-policies.ts';
import { put, recordType, type Stored, unchanged, type Write } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { Access, SecretUse, type Service } from './service.ts';

/** An agent's request for a service. It is kept after it is answered, so that the owner is not asked again. */
export const ServiceRequest = z.object({
  id: z.string(),
  agent: z.string(),
  origin: z.string(),
  access: Access,
  secret: SecretUse.optional(),
  why: z.string().describe("The agent's reason. It is empty if a program just tried to reach the origin"),
  trust: Trust.describe('`untrusted` if the agent or the program had read text from outside'),
  status: z.enum(['open', 'declined', 'closed']),
  createdAt: z.number(),
});
export type ServiceRequest = z.infer<typeof ServiceRequest>;

export const requestsOf = (agent: string) => `${ownedBy(agent)}service-request/`;

export const RequestRecord = recordType('service-request', ServiceRequest, {
  forget: {
    kind: 'service-request',
    prefix: requestsOf,
    identify: ({ id, origin }) => ({ where: id, title: origin }),
    scrub: (request, scrub) =>
      [request.origin, request.secret?.name ?? '', request.secret?.in ?? ''].every(
        (text) => scrub(text) === text,
      )
        ? { ...request, why: scrub(request.why) }
        : undefined,
    quotes: true,
  },
  restore: 'put-back',
  export: 'none',
  changes: topicUnder('rights', requestsOf),
});

export function listRequests(user: UserScope, agent: string): Promise<Stored<ServiceRequest>[]> {
  return user.records.list(RequestRecord, { prefix: requestsOf(agent) });
}

export function putStatus(stored: Stored<ServiceRequest>, status: ServiceRequest['status']): Write {
  return put(RequestRecord, stored.key, { ...stored.value, status }, { expect: unchanged(stored) });
}

/**
 * A service answers the open requests for its origin, even if the owner gave less than was asked. Where it has the
 * variable that one of them names, those that name another stay open, because an API may need two keys.
 */
export async function closeRequests(user: UserScope, { agent, origin, secret }: Service): Promise<Write[]> {
  const all = (await listRequests(user, agent)).filter(({ value }) => value.origin === origin);
  const isNamed = secret && all.some(({ value }) => value.secret?.name === secret.name);
  return all
    .filter(({ value }) => value.status === 'open')
    .filter(({ value }) => !isNamed || !value.secret || value.secret.name === secret.name)
    .map((stored) => putStatus(stored, 'closed'));
}

export function declineRequest(user: UserScope, agent: string, id: string): Promise<ServiceRequest> {
  return untilUncontended(async () => {
    const stored = await user.records.get(RequestRecord, requestsOf(agent) + id);
    if (!stored) throw new Fault('not_found', `There is no request "${id}".`);
    if (stored.value.status === 'closed')
      throw new Fault('already_decided', 'That request has been answered already.');
    const result = await user.records.commit([putStatus(stored, 'declined')]);
    return result.ok ? { ...stored.value, status: 'declined' as const } : CONTENDED;
  });
}
