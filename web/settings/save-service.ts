import type { Service } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { Refusal } from '../core/explain.ts';
import { say } from '../core/say.ts';
import type { Fields } from '../parts/form.tsx';

/** Makes a name such as `example` for `https://api.example.com`. */
function idFor(origin: string, taken: string[]): string {
  const labels = (/\/\/([^/:]*)/.exec(origin)?.[1] ?? '').toLowerCase().split('.');
  const word = labels.find((label) => /^[a-z][\w-]*$/.test(label) && !['api', 'www'].includes(label));
  const base = word?.slice(0, 28) ?? 'service';
  let id = base;
  for (let number = 2; taken.includes(id); number++) id = `${base}-${number}`;
  return id;
}

const variableFor = (id: string) =>
  `${id
    .replace(/\W/g, '_')
    .replace(/^(?=\d)/, '_')
    .toUpperCase()}_API_KEY`;

function termsIn(field: Fields) {
  const address = field('origin');
  return {
    origin: address.includes('://') ? address : `https://${address}`,
    access: field('access') === 'write' ? ('write' as const) : ('read' as const),
    readsAreSafe: field('readsAreSafe') !== '',
    readPaths: field('readPaths').split(/\s+/).filter(Boolean),
  };
}

const placeIn = (field: Fields) => field('secret.in') || 'Authorization';

/** Without a key, what was typed about it would be lost. */
function assertKeyGiven(field: Fields): void {
  if (!field('secret.value') && (field('secret.name') || field('secret.in')))
    throw new Refusal(say('services.keyMissing'));
}

/** `pasted` names a key from the chat, which takes the place of the key field. */
export async function addService(
  agent: string,
  field: Fields,
  others: Service[],
  pasted?: string,
): Promise<void> {
  if (!pasted) assertKeyGiven(field);
  const terms = termsIn(field);
  const id =
    field('id') ||
    idFor(
      terms.origin,
      others.map((one) => one.id),
    );
  const value = field('secret.value') || undefined;
  const secret =
    value || pasted
      ? { name: field('secret.name') || variableFor(id), value, pasted, in: placeIn(field) }
      : undefined;
  await api.call('POST /v1/agents/{agent}/services', { agent, json: { id, ...terms, secret } });
}

/** An empty key field leaves the stored key as it is. */
export async function changeService(
  { agent, id, secret: stored }: Service,
  field: Fields,
  pasted?: string,
): Promise<void> {
  if (!stored && !pasted) assertKeyGiven(field);
  const value = field('secret.value') || undefined;
  const name = field('secret.name') || stored?.name || variableFor(id);
  const secret = value || pasted || stored ? { name, value, pasted, in: placeIn(field) } : undefined;
  await api.call('PATCH /v1/agents/{agent}/services/{id}', {
    agent,
    id,
    json: { ...termsIn(field), secret },
  });
}
