import { SECOND } from '../../platform/clock.ts';
import type { ThreadTask } from '../../platform/threads.ts';
import { bufferOf } from '../../text/text.ts';
import type { Hidden } from './blanking.ts';
import { decoded, PERCENT } from './escapes.ts';
import type { Header } from './exchange.ts';
import type { OpenSecret } from './secrets.ts';

/** A field with other characters is left alone: a server that splits fields differently might find a second one in it. */
const PLAIN_FIELD = /^[\w .:+%-]*$/;

/** A secret that goes in a header of the usual kind goes nowhere else, so that a program cannot post it as content. */
export function mayBeField(secret: OpenSecret): boolean {
  return !/^(authorization$|x-)/i.test(secret.in);
}

function swapped(text: string, secrets: OpenSecret[], encode = (value: string) => value): string {
  return secrets.reduce(
    (left, { placeholder, value }) => left.replaceAll(placeholder, () => encode(value)),
    text,
  );
}

/** `credentials` are the Basic credentials that now hold a secret, each with those that the program gave. */
export function swapInHeaders(
  given: Header[],
  secrets: OpenSecret[],
): { headers: Header[]; credentials: Hidden[] } {
  const credentials: Hidden[] = [];
  const headers = given.map(([name, text]): Header => {
    const own = secrets.filter((secret) => secret.in.toLowerCase() === name.toLowerCase());
    const [, scheme, encoded = ''] = /^(basic +)([a-z\d+/]+=*)$/i.exec(text.trim()) ?? [];
    const login = Buffer.from(encoded, 'base64').toString('latin1');
    const real = swapped(login, own);
    if (real === login) return [name, swapped(text, own)];

    const value = Buffer.from(real, 'latin1').toString('base64');
    credentials.push({ value, placeholder: encoded });
    return [name, scheme + value];
  });
  return { headers, credentials };
}

function swapInField(name: string, text: string, secrets: OpenSecret[], encode?: (value: string) => string) {
  const own = secrets.filter((secret) => secret.in === name);
  return own.length > 0 && PLAIN_FIELD.test(text) ? swapped(text, own, encode) : text;
}

/** Swaps in a query or a form. All else in it stays as it was written. */
export function swapInPairs(pairs: string, secrets: OpenSecret[]): string {
  return pairs.replace(
    /(?<=^|&)([^&=]*)=([^&]*)/g,
    (_, name: string, text: string) =>
      `${name}=${swapInField(decoded(name, PERCENT), text, secrets, encodeURIComponent)}`,
  );
}

/** The text is not written out again from its parsed value, which would round large numbers. */
function swapInJson(json: string, secrets: OpenSecret[]): string {
  try {
    JSON.parse(json);
  } catch {
    return json;
  }
  const escaped = (value: string) => JSON.stringify(value).slice(1, -1);
  let [depth, key, previous] = [0, '', ''];
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]:,]/g, (token) => {
    const isValue = depth === 1 && previous === ':' && token.startsWith('"');
    if (token === '{' || token === '[') depth++;
    if (token === '}' || token === ']') depth--;
    if (token === ':') key = previous;
    previous = token;
    return isValue ? `"${swapInField(JSON.parse(key), token.slice(1, -1), secrets, escaped)}"` : token;
  });
}

/** A part with a file name is an upload, and not a field. */
function swapInParts(body: string, boundary: string, secrets: OpenSecret[]): string {
  const delimiter = `\r\n--${boundary}`;
  const parts = `\r\n${body}`.split(delimiter).map((part) => {
    const field =
      /^\r\ncontent-disposition: *form-data; *name="([^"\r\n]*)"\r\n(?:content-type:.*\r\n)?\r\n/i;
    const [head, name] = field.exec(part) ?? [];
    return head && name ? head + swapInField(name, part.slice(head.length), secrets) : part;
  });
  return parts.join(delimiter).slice(2);
}

export const bodySwapping: ThreadTask<{ type: string; body: Uint8Array; secrets: OpenSecret[] }, Uint8Array> =
  {
    name: 'body-swapping',
    activity: 'Putting the key into the request',
    deadlineMs: 30 * SECOND,
    size: ({ body }) => body.length,
    run: ({ type, body, secrets }) =>
      Buffer.from(swapInBody(type, bufferOf(body).toString('latin1'), secrets), 'latin1'),
  };

function swapInBody(type: string, body: string, secrets: OpenSecret[]): string {
  if (/^application\/x-www-form-urlencoded *(;|$)/i.test(type)) return swapInPairs(body, secrets);
  if (/^application\/([\w.-]+\+)?json *(;|$)/i.test(type)) return swapInJson(body, secrets);
  const boundary = /^multipart\/form-data; *boundary="?([^";]+)"?$/i.exec(type)?.[1];
  return boundary ? swapInParts(body, boundary, secrets) : body;
}
