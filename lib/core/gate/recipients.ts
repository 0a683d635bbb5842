import { z } from 'zod';
import { argumentsOf } from './grants.ts';

// These are names in a tool's schema, in lower case and without separators. An argument that no list has stays fixed,
// so a name that is missing here costs a question and nothing more. `email` and `user` are left out on purpose: they
// often name the sender's account, and the recipient is then somewhere in the content.
const RECIPIENTS = new Set([
  ...['to', 'recipient', 'recipients', 'toemail', 'toaddress', 'tonumber', 'recipientemail'],
  ...['channel', 'channelid', 'chatid'],
]);
const COPIED = new Set(['cc', 'bcc']);
const CONTENT = new Set(['subject', 'title', 'body', 'text', 'message', 'content', 'html', 'htmlbody']);

/** An offer shows every recipient whole, so there is none for more than a person would read. */
const Address = z.union([z.string().regex(/^[^\p{C}\p{Zl}\p{Zp}]{1,200}$/u), z.number()]);
const Addresses = z.array(Address).min(1).max(10);

export interface Addressing {
  recipients: string[];
  /** The names of the arguments that hold only what is said. */
  content: string[];
}

/** Tells a call's recipients from its content. Returns undefined unless its arguments show both plainly. */
export function addressingOf(input: unknown): Addressing | undefined {
  const among = (names: Set<string>) =>
    Object.entries(argumentsOf(input)).filter(([name]) => names.has(name.toLowerCase().replace(/[_-]/g, '')));
  const valuesOf = (names: Set<string>) =>
    among(names).flatMap(([, value]) => (value === '' || value === null ? [] : value));

  const [direct, content] = [valuesOf(RECIPIENTS), among(CONTENT)];
  const { data: recipients } = Addresses.safeParse([...direct, ...valuesOf(COPIED)]);
  // Content that has a structure, such as a whole message, may hold recipients of its own.
  const isPlain = content.length > 0 && content.every(([, value]) => typeof value === 'string');
  return recipients && direct.length > 0 && isPlain
    ? { recipients: recipients.map(String), content: content.map(([name]) => name) }
    : undefined;
}
