import type { Service } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { explain } from '../core/data.ts';

export type Field = (name: string) => string;

/** The API names a wrong field by its path, and the form by its label. */
const LABELS = new Map([
  ['id', 'Name'],
  ['origin', 'Address'],
  ['readPaths', 'Paths'],
  ['secret.value', 'Key'],
  ['secret.name', 'Variable'],
  ['secret.in', 'Header or field'],
]);

function inFormsWords(error: unknown): never {
  throw new Error(
    explain(error).replace(/(?<=^|; )([a-zA-Z.]+?)(?:\.\d+)?:/g, (whole, path: string) =>
      LABELS.has(path) ? `${LABELS.get(path)}:` : whole,
    ),
  );
}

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

function termsIn(field: Field) {
  const address = field('origin');
  return {
    origin: address.includes('://') ? address : `https://${address}`,
    access: field('access') === 'write' ? ('write' as const) : ('read' as const),
    readsAreSafe: field('readsAreSafe') !== '',
    readPaths: field('readPaths').split(/\s+/).filter(Boolean),
  };
}

const placeIn = (field: Field) => field('in') || 'Authorization';

/** Without a key, what was typed about it would be lost. */
function assertKeyGiven(field: Field): void {
  if (!field('value') && (field('variable') || field('in')))
    throw new Error('Type the key, or empty its variable and its header under More options.');
}

/** `pasted` names a key from the chat, which takes the place of the key field. */
export async function addService(
  agent: string,
  field: Field,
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
  const value = field('value') || undefined;
  const secret =
    value || pasted
      ? { name: field('variable') || variableFor(id), value, pasted, in: placeIn(field) }
      : undefined;
  await api
    .call('POST /v1/agents/{agent}/services', { agent, json: { id, ...terms, secret } })
    .catch(inFormsWords);
}

/** An empty key field leaves the stored key as it is. */
export async function changeService(
  { agent, id, secret: stored }: Service,
  field: Field,
  pasted?: string,
): Promise<void> {
  if (!stored && !pasted) assertKeyGiven(field);
  const value = field('value') || undefined;
  const name = field('variable') || stored?.name || variableFor(id);
  const secret = value || pasted || stored ? { name, value, pasted, in: placeIn(field) } : undefined;
  await api
    .call('PATCH /v1/agents/{agent}/services/{id}', { agent, id, json: { ...termsIn(field), secret } })
    .catch(inFormsWords);
}
