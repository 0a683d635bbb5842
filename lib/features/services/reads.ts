import { BACKSLASH, decoded, PERCENT } from './escapes.ts';
import type { ProgramRequest } from './exchange.ts';
import type { Service } from './service.ts';

const READING_METHODS = ['GET', 'HEAD', 'OPTIONS'];

/** A larger body is not searched on the main thread, so its request counts as a write. */
const MAX_READ_BODY_BYTES = 256 * 1024;

const OVERRIDE_HEADER = /^x[-_](http[-_]method|(http[-_])?method[-_]override)$/i;

/** This matches a field of a query, a form or JSON. PHP reads `.method` as `_method`. */
const OVERRIDE_FIELD = /(?:^|[?&;"'])[+ ]*[_.]method(?:$|[=&;"'[])|name=_method\b/i;

const GRAPHQL_MUTATION = /\bmutation\b[\s,+]*(?:\w+[\s,+]*)?[{(@#]/;

/** A server may take these for a separator or a step up, and so reach a path that the wildcard was not meant for. */
const AMBIGUOUS_PATH = /;|%(?:2e|2f|5c|3b|3f|23|25|00)/i;

/** Whether a request only reads. `service` is undefined for a package index. */
export function isRead(
  service: Service | undefined,
  { method, url, headers, body }: ProgramRequest,
): boolean {
  const verb = method.toUpperCase();
  const isMarked = verb === 'POST' && service?.readPaths.some((pattern) => matches(pattern, url.pathname));
  if (!isMarked && !READING_METHODS.includes(verb)) return false;
  if (body.length > MAX_READ_BODY_BYTES || headers.some(([name]) => OVERRIDE_HEADER.test(name))) return false;

  return [url.search, body.toString('latin1')]
    .map((text) => decoded(decoded(text, PERCENT), BACKSLASH))
    .every((text) => !OVERRIDE_FIELD.test(text) && !(isMarked && GRAPHQL_MUTATION.test(text)));
}

function matches(pattern: string, path: string): boolean {
  const [first = '', ...middle] = pattern.split('*');
  const last = middle.pop();
  if (last === undefined) return path === pattern;
  if (AMBIGUOUS_PATH.test(path) || !path.startsWith(first)) return false;

  let from = first.length;
  for (const part of middle) {
    const at = path.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return path.slice(from).endsWith(last);
}
