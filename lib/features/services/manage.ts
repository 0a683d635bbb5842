import { AgentRecord, requireAgent, whileFree } from '../../core/accounts/agents.ts';
import { noteErasure } from '../../core/accounts/erasure-log.ts';
import { Fault } from '../../platform/fault.ts';
import { put, remove, unchanged, type Write } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';
import type { NewService, ServiceChanges } from './input.ts';
import { closeRequests } from './requests.ts';
import { assertMayCarrySecrets, openSecrets, putSecret, secretKey, secretOf } from './secrets.ts';
import {
  DEFAULT_PLACE,
  listServices,
  requireService,
  type Service,
  ServiceRecord,
  serviceCapability,
  servicesOf,
} from './service.ts';

const MAX_SERVICES = 50;

export function addService(
  user: UserScope,
  agent: string,
  { secret, ...given }: NewService,
): Promise<Service> {
  return untilUncontended(async () => {
    const claim = await claimServices(user, agent);
    const others = await listServices(user, agent);
    if (others.some(({ id }) => id === given.id))
      throw new Fault('already_exists', `The service "${given.id}" exists already.`);
    if (others.length >= MAX_SERVICES)
      throw new Fault('limit_reached', `An agent can have ${MAX_SERVICES} services. Remove one first.`);

    const service = {
      ...given,
      agent,
      secret: secret && { name: secret.name, in: secret.in },
      createdAt: user.clock.now(),
    };
    const writes = await putService(user, service, secret?.value, others);
    return (await user.records.commit([claim, ...writes])).ok ? service : CONTENDED;
  });
}

export async function changeService(
  user: UserScope,
  agent: string,
  id: string,
  changes: ServiceChanges,
): Promise<Service> {
  const { service, lostSecret } = await untilUncontended(async () => {
    const claim = await claimServices(user, agent);
    const [before, all] = await Promise.all([requireService(user, agent, id), listServices(user, agent)]);
    const service = { ...before, ...changes, secret: secretAfter(before, changes) };
    const value = changes.secret?.value;
    const others = all.filter((one) => one.id !== id);
    const writes = await putService(user, service, value, others);

    const lostSecret = before.secret !== undefined && (!service.secret || value !== undefined);
    // Any change may take a right away, and a restore must not bring that right back.
    await noteErasure(user);
    return (await user.records.commit([claim, ...writes])).ok ? { service, lostSecret } : CONTENDED;
  });
  if (lostSecret) await user.records.shredTable();
  return service;
}

/** A stored value never follows a service to another origin or place, where whoever moved it could read the value. */
function secretAfter(before: Service, { origin = before.origin, secret }: ServiceChanges): Service['secret'] {
  if (secret === null || (!secret && !before.secret)) return undefined;
  const name = secret?.name ?? before.secret?.name;
  const place = secret?.in ?? before.secret?.in ?? DEFAULT_PLACE;
  if (name === undefined || (!before.secret && secret?.value === undefined))
    throw new Fault(
      'invalid_request',
      'secret: the service has none yet, so give both its name and its value.',
    );
  if (secret?.value === undefined && (origin !== before.origin || place !== before.secret?.in))
    throw new Fault(
      'invalid_request',
      'The stored key is only for the address and the header or field that it was given for. Give the key again, or remove it.',
    );
  return { name, in: place };
}

/** The service's level is removed too, so that a new one of the same name does not inherit it. */
export async function removeService(user: UserScope, agent: string, id: string): Promise<void> {
  const { secret } = await requireService(user, agent, id);
  await noteErasure(user);
  await untilUncontended(async () => {
    const record = await requireAgent(user, agent);
    const { [serviceCapability(id)]: _, ...levels } = record.value.levels ?? {};
    const writes = [
      put(AgentRecord, record.key, { ...record.value, levels }, { expect: unchanged(record) }),
      remove(servicesOf(agent) + id),
      remove(secretKey(agent, id)),
    ];
    return (await user.records.commit(writes)).ok || CONTENDED;
  });
  if (secret) await user.records.shredTable();
}

/** The copy is a service of its own, at the default trust level. */
export async function copyService(user: UserScope, agent: string, id: string, to: string): Promise<Service> {
  const service = await requireService(user, agent, id);
  const { origin, access, readsAreSafe, readPaths, secret } = service;
  const value = secretOf(service, await openSecrets(user, agent, origin))?.value;
  const copied = secret && value !== undefined ? { ...secret, value } : undefined;
  return addService(user, to, { id, origin, access, readsAreSafe, readPaths, secret: copied });
}

/** Every change to an agent's services rewrites the agent's record, so two that are made at once cannot both commit. */
async function claimServices(user: UserScope, agent: string): Promise<Write> {
  const record = await requireAgent(user, agent);
  await whileFree(user, agent);
  return put(AgentRecord, record.key, record.value, { expect: unchanged(record) });
}

/** Checks a service against the agent's others. Without a `value`, a stored secret stays as it is. */
async function putService(
  user: UserScope,
  service: Service,
  value: string | undefined,
  others: Service[],
): Promise<Write[]> {
  const { agent, id, secret } = service;
  const url = new URL(service.origin);
  ports.outbound(user).check(url);
  if (secret) assertMayCarrySecrets(user, url);
  const twin = secret && others.find((other) => other.secret?.name === secret.name);
  if (twin) throw new Fault('already_exists', `The service "${twin.id}" uses that variable already.`);

  return [
    put(ServiceRecord, servicesOf(agent) + id, service),
    ...(secret ? [] : [remove(secretKey(agent, id))]),
    ...(secret && value !== undefined ? [await putSecret(user, service, { in: secret.in, value })] : []),
    ...(await closeRequests(user, service)),
  ];
}
