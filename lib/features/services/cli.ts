import { connect, Refused } from '../../cli/client.ts';
import { type AgentOptions, columns, print } from '../../cli/print.ts';
import { secretIn } from '../../cli/secret-in.ts';
import type { Service, ServiceRequest } from '../../client/index.ts';
import type { Environment } from '../../platform/environment.ts';

interface Flags {
  access?: Service['access'];
  secretFrom?: string;
  variable?: string;
  in?: string;
  readPath?: string[];
  readsAreSafe?: boolean;
}

interface EditFlags extends Flags {
  origin?: string;
  removeReadPaths?: boolean;
  removeSecret?: boolean;
}

const keyOf = ({ secret }: Service | ServiceRequest) =>
  secret ? `$${secret.name} in ${secret.in}` : 'no key';

function rowOf(service: Service): string[] {
  const { id, origin, access, readsAreSafe, readPaths } = service;
  const posts = readPaths.length > 0 ? `reads by POST: ${readPaths.join(' ')}` : '';
  return [id, origin, access, keyOf(service), readsAreSafe ? 'reads are safe' : '', posts];
}

function requestLines(requests: ServiceRequest[]): string[] {
  if (requests.length === 0) return [];
  const rows = requests.map((request) => [
    request.origin,
    request.access,
    keyOf(request),
    request.trust === 'untrusted' ? '(after reading outside text)' : '',
    request.why || 'A program tried to reach it.',
  ]);
  return [
    '',
    'The agent has asked for these. Answer with `wakeful services add` or `decline`.',
    ...columns(rows),
  ];
}

export async function listServices(environment: Environment, options: AgentOptions): Promise<void> {
  const [client, { agent }] = [connect(environment), options];
  const [page, { items: requests }] = await Promise.all([
    client.list('GET /v1/agents/{agent}/services', { agent }, 100),
    client.list('GET /v1/agents/{agent}/service-requests', { agent }, 100),
  ]);
  print(options, { ...page, requests }, [
    ...(page.items.length > 0 ? columns(page.items.map(rowOf)) : ['There are no services.']),
    ...requestLines(requests),
  ]);
}

export async function addService(
  environment: Environment,
  id: string,
  origin: string,
  { access = 'read', secretFrom, variable, in: place, readPath, readsAreSafe }: Flags,
  options: AgentOptions,
): Promise<void> {
  if (secretFrom === undefined && (variable ?? place) !== undefined)
    throw new Refused('--variable and --in are about a key, so give --secret-from too.');
  const secret =
    secretFrom === undefined
      ? undefined
      : {
          name: variable ?? secretFrom,
          value: secretIn(environment, secretFrom, '--secret-from'),
          in: place,
        };
  const service = await connect(environment).call('POST /v1/agents/{agent}/services', {
    agent: options.agent,
    json: { id, origin, access, readsAreSafe, readPaths: readPath, secret },
  });
  print(options, service, columns([rowOf(service)]));
}

export async function editService(
  environment: Environment,
  id: string,
  flags: EditFlags,
  options: AgentOptions,
): Promise<void> {
  const { origin, access, readsAreSafe, secretFrom, variable, in: place, removeSecret } = flags;
  const isAboutKey = (secretFrom ?? variable ?? place) !== undefined;
  if (Object.keys(flags).length === 0)
    throw new Refused('Say what to change. See `wakeful services edit --help`.');
  if (removeSecret && isAboutKey) throw new Refused('Give --remove-secret or a new key, not both.');

  const [client, { agent }] = [connect(environment), options];
  const value = secretFrom === undefined ? undefined : secretIn(environment, secretFrom, '--secret-from');
  const before = await client.call('GET /v1/agents/{agent}/services/{id}', { agent, id });
  const key = isAboutKey
    ? { name: variable ?? before.secret?.name ?? secretFrom, value, in: place }
    : undefined;
  const readPaths = flags.readPath ?? (flags.removeReadPaths ? [] : undefined);
  const service = await client.call('PATCH /v1/agents/{agent}/services/{id}', {
    agent,
    id,
    json: { origin, access, readsAreSafe, readPaths, secret: removeSecret ? null : key },
  });
  print(options, service, columns([rowOf(service)]));
}

export async function copyService(
  environment: Environment,
  id: string,
  to: string,
  options: AgentOptions,
): Promise<void> {
  const copy = await connect(environment).call('POST /v1/agents/{agent}/services/{id}/copy', {
    agent: options.agent,
    id,
    json: { to },
  });
  print(options, copy, [`Gave ${id} to ${to}.`]);
}

export async function removeService(
  environment: Environment,
  id: string,
  options: AgentOptions,
): Promise<void> {
  await connect(environment).call('DELETE /v1/agents/{agent}/services/{id}', { agent: options.agent, id });
  print(options, { id }, [`Removed ${id}.`]);
}

export async function declineRequests(
  environment: Environment,
  origin: string,
  options: AgentOptions,
): Promise<void> {
  const [client, { agent }] = [connect(environment), options];
  const { items } = await client.list('GET /v1/agents/{agent}/service-requests', { agent }, 100);
  const wanted = URL.canParse(origin) ? new URL(origin).origin : origin;
  const ids = items.filter((request) => request.origin === wanted).map(({ id }) => id);
  if (ids.length === 0)
    throw new Refused('No request for that origin is open. `wakeful services` lists them.');
  for (const id of ids)
    await client.call('POST /v1/agents/{agent}/service-requests/{id}/decline', { agent, id });
  print(options, { declined: ids }, [`Declined ${wanted}.`]);
}
