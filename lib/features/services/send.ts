import { readUpTo } from '../../platform/bounded-response.ts';
import { Fault } from '../../platform/fault.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';
import { type Header, headerIn, type ProgramRequest, type ProgramResponse } from './exchange.ts';

const MAX_ANSWER_MIB = 64;

const HOP_BY_HOP = /^(connection|keep-alive|te|trailer|transfer-encoding|upgrade|http2-settings|proxy-.*)$/i;

/** `fetch` sets these itself, and asks only for the compressions that it can undo. */
const SET_BY_FETCH = /^(host|content-length|accept-encoding|expect)$/i;

/** `fetch` undoes these, but only if the answer names no other. */
const UNDONE = ['gzip', 'x-gzip', 'deflate', 'br'];

/** Some servers put these in `Content-Encoding` for a body that is not compressed. */
const NOT_COMPRESSED = /^(|identity|none|binary|utf-?8)$/;

/** Makes one request through the address guard, and reads the whole answer, decompressed. */
export async function send(
  user: UserScope,
  { method, url, headers, body }: ProgramRequest,
  signal: AbortSignal,
): Promise<ProgramResponse> {
  const response = await ports.outbound(user).fetch(url, {
    method,
    headers: endToEnd(headers).filter(([name]) => !SET_BY_FETCH.test(name)),
    body: body.length > 0 ? body : undefined,
    signal,
  });
  const { bytes, whole } = await readUpTo(response.body, MAX_ANSWER_MIB * 1024 * 1024);
  if (!whole) throw new Fault('too_large', `The answer from ${url.host} is over ${MAX_ANSWER_MIB} MiB.`);

  const answered = endToEnd([...response.headers]);
  const codings = listIn(answered, 'content-encoding');
  const isPlain = codings.every((coding) => NOT_COMPRESSED.test(coding));
  if (bytes.length > 0 && !isPlain && !codings.every((coding) => UNDONE.includes(coding)))
    throw new Fault(
      'connector_failed',
      `${url.host} answered with a compression other than gzip, deflate or br.`,
    );

  const stale = isPlain ? ['content-encoding'] : ['content-encoding', 'content-length'];
  return {
    status: response.status,
    headers: answered.filter(([name]) => !stale.includes(name)),
    body: bytes,
  };
}

function endToEnd(headers: Header[]): Header[] {
  const named = listIn(headers, 'connection');
  return headers.filter(([name]) => !HOP_BY_HOP.test(name) && !named.includes(name.toLowerCase()));
}

function listIn(headers: Header[], name: string): string[] {
  return headerIn(headers, name)
    .split(',')
    .map((item) => item.trim().toLowerCase());
}
