import { MAX_BLOB_BYTES } from '../platform/blobs.ts';
import { readUpTo } from '../platform/bounded-response.ts';
import { Fault, systemCodeOf } from '../platform/fault.ts';
import type { Sent } from './channel.ts';

export type NotSent = Exclude<Sent, { kind: 'sent' }>;

/** System error codes which mean that the request was never sent. */
const NOT_CONNECTED_CODES = [
  'ECONNREFUSED',
  'ENOTFOUND',
  'EAI_AGAIN',
  'ENETUNREACH',
  'EHOSTUNREACH',
  'UND_ERR_CONNECT_TIMEOUT',
];

/** What became of a request that got no answer, by its error or one of that error's causes. */
export function unanswered(error: unknown): NotSent {
  if (NOT_CONNECTED_CODES.includes(systemCodeOf(error) ?? ''))
    return { kind: 'later', problem: 'The service cannot be reached.' };
  return error instanceof Error && error.cause ? unanswered(error.cause) : { kind: 'unknown' };
}

/** The fault for a request that only reads. It has no cause, because a cause might hold the bot's token. */
export function readFault(outcome: NotSent, code: 'invalid_request' | 'connector_failed'): Fault {
  return outcome.kind === 'refused'
    ? new Fault(code, `The chat service refuses. ${outcome.problem}`)
    : new Fault('unavailable', 'The chat service did not answer.');
}

/** Runs a download, and turns what goes wrong into the faults that `Line.download` promises. */
export async function downloading(
  open: () => Promise<AsyncIterable<Uint8Array> | null>,
  outcomeOf: (error: unknown) => NotSent,
): Promise<Buffer> {
  const { bytes, whole } = await open()
    .then((body) => readUpTo(body, MAX_BLOB_BYTES))
    .catch((error: unknown) =>
      Promise.reject(error instanceof Fault ? error : readFault(outcomeOf(error), 'invalid_request')),
    );
  if (!whole) throw new Fault('too_large', `The file is over the limit of ${MAX_BLOB_BYTES} bytes.`);
  return bytes;
}

/** The body of a file that a service hands out at a plain address. */
export async function bodyAt(
  url: string,
  headers?: Record<string, string>,
): Promise<AsyncIterable<Uint8Array> | null> {
  const response = await fetch(url, { headers, signal: AbortSignal.timeout(60_000) });
  if (response.ok) return response.body;
  await response.body?.cancel();
  const mayPass = response.status === 429 || response.status >= 500;
  throw readFault(
    { kind: mayPass ? 'later' : 'refused', problem: `It answered ${response.status}.` },
    'invalid_request',
  );
}
