import { whyUnreachable } from '../../platform/bounded-response.ts';
import { withDeadline } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { inThread } from '../../platform/threads.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { bufferOf, shortened } from '../../text/text.ts';
import { blanking, type Hidden } from './blanking.ts';
import { type Header, headerIn, type ProgramRequest, type ProgramResponse } from './exchange.ts';
import { assertMayCarrySecrets, type OpenSecret, openSecrets, secretOf } from './secrets.ts';
import { send } from './send.ts';
import type { Service } from './service.ts';
import { bodySwapping, mayBeField, swapInHeaders, swapInPairs } from './swapping.ts';

/** With these, a program could fetch an echo of a secret in pieces too small to be recognised. */
const RANGE_HEADER = /^(range|if-range|request-range|x-range|x-ms-range|accept-ranges)$/i;

/** The parsing of a larger body could use up a thread's memory. */
const MAX_KEYED_BODY_MIB = 4;

const CAUSE_CHARS = 300;

/**
 * Makes a program's request, which the gate has allowed. `services` are those that allow it, and only their secrets are
 * put in. Every secret that the agent has for the origin is blanked in the answer. A redirect is not followed.
 */
export async function forward(
  user: UserScope,
  services: Service[],
  given: ProgramRequest,
  signal: AbortSignal,
): Promise<ProgramResponse> {
  const request = { ...given, method: given.method.toUpperCase() };
  assertSendable(request);
  const { origin, host } = request.url;
  const own = services.filter((service) => service.origin === origin);
  const secrets = own[0] ? await openSecrets(user, own[0].agent, origin) : [];
  const usable = own.flatMap((service) => secretOf(service, secrets) ?? []);
  if (usable.length > 0) assertMayCarrySecrets(user, request.url);

  const keep = (headers: Header[]) =>
    headers.filter(([name]) => secrets.length === 0 || !RANGE_HEADER.test(name));
  const { headers, credentials } = swapInHeaders(keep(request.headers), usable);
  const hidden = [...credentials, ...secrets];
  try {
    const outgoing = await swapInFields(user, { ...request, headers }, usable.filter(mayBeField), signal);
    // The deadline is the caller's. This one ends with the request, and takes `fetch`'s listeners with it.
    const answer = await withDeadline(signal, Number.POSITIVE_INFINITY, (until) =>
      send(user, outgoing, until),
    );
    const response = await blank(user, { ...answer, headers: keep(answer.headers) }, hidden, signal);
    return withLength(response, request.method);
  } catch (error) {
    // A fault from here keeps no cause, which might hold a secret and be logged.
    if (error instanceof Fault) throw new Fault(error.code, error.message);
    if (signal.aborted)
      throw new Fault('connector_failed', `The request to ${host} was stopped before it was answered.`);
    const { texts } = await inThread(user, blanking, {
      hidden,
      texts: [whyUnreachable(error)],
      body: Buffer.alloc(0),
    });
    throw new Fault(
      'connector_failed',
      `The request to ${host} failed: ${shortened(texts.join(''), CAUSE_CHARS)}.`,
    );
  }
}

/** These are the requests that `fetch` refuses to make. */
function assertSendable({ method, body }: ProgramRequest): void {
  if (['CONNECT', 'TRACE', 'TRACK'].includes(method))
    throw new Fault('invalid_request', `A program cannot make a ${method} request.`);
  if (body.length > 0 && (method === 'GET' || method === 'HEAD'))
    throw new Fault('invalid_request', `A ${method} request cannot have a body. Use POST.`);
}

async function swapInFields(
  user: UserScope,
  request: ProgramRequest,
  secrets: OpenSecret[],
  signal: AbortSignal,
): Promise<ProgramRequest> {
  if (secrets.length === 0) return request;
  const url = new URL(request.url);
  if (url.search) url.search = `?${swapInPairs(url.search.slice(1), secrets)}`;
  if (!secrets.some(({ placeholder }) => request.body.includes(placeholder))) return { ...request, url };
  if (request.body.length > MAX_KEYED_BODY_MIB * 1024 * 1024)
    throw new Fault(
      'too_large',
      `A request with a key in its body can have up to ${MAX_KEYED_BODY_MIB} MiB.`,
    );
  const input = { type: headerIn(request.headers, 'content-type'), body: request.body, secrets };
  return { ...request, url, body: bufferOf(await inThread(user, bodySwapping, input, { signal })) };
}

async function blank(
  user: UserScope,
  { status, headers, body }: ProgramResponse,
  hidden: Hidden[],
  signal: AbortSignal,
): Promise<ProgramResponse> {
  if (hidden.length === 0) return { status, headers, body };
  // `fetch` gives a header's name in lower case.
  const named = headers.filter(([name]) => !hidden.some(({ value }) => name.includes(value.toLowerCase())));
  const input = { hidden, texts: named.map(([, value]) => value), body };
  const { texts, changedBody } = await inThread(user, blanking, input, { signal });
  return {
    status,
    headers: named.map(([name], index) => [name, texts[index] ?? '']),
    body: changedBody ? bufferOf(changedBody) : body,
  };
}

/** In an answer that never has a body, a length is that of the resource, and stays. */
function withLength({ status, headers, body }: ProgramResponse, method: string): ProgramResponse {
  if (method === 'HEAD' || status === 204 || status === 304) return { status, headers, body };
  const others = headers.filter(([name]) => name !== 'content-length');
  return { status, headers: [...others, ['content-length', String(body.length)]], body };
}
