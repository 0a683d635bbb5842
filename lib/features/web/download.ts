import { documentText, isDocument } from '../../core/documents/document-text.ts';
import { whyUnreachable } from '../../platform/bounded-response.ts';
import { SECOND, withDeadline } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { inThread } from '../../platform/threads.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';
import { bufferOf } from '../../text/text.ts';
import { type Content, contentCheck } from './content.ts';
import type { Body } from './decode.ts';
import { refreshOf } from './refresh.ts';

const MAX_BYTES = 2 * 1024 * 1024;

/** Part of a document cannot be read at all, so a document may be larger than a page. */
const MAX_DOCUMENT_BYTES = 20 * 1024 * 1024;
const MAX_REDIRECTS = 5;

/** The time limit for all of a download's requests together. */
const MAX_MS = 20 * SECOND;

const HEADERS = {
  'user-agent': 'Wakeful',
  accept: 'text/markdown, text/html, text/*;q=0.9, application/json;q=0.8, */*;q=0.1',
};

export interface Download {
  /** Where the redirects led. */
  url: URL;
  status: number;
  content: Content;
  whole: boolean;
  /** Where the page would send its visitor after being read. */
  movesOnTo: URL | undefined;
}

type Answer = { location: URL } | { status: number; refresh: string | null; body: Body };

/** Each redirect or meta refresh is a request of its own, so each passes the address guard. */
export async function download(user: UserScope, first: URL, signal: AbortSignal): Promise<Download> {
  let [url, leftMs] = [first, MAX_MS];
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const started = performance.now();
    const answer = await request(user, url, signal, leftMs);
    leftMs = Math.max(0, leftMs - (performance.now() - started));
    if ('location' in answer) {
      url = answer.location;
      continue;
    }

    const { status, body } = answer;
    const content = await contentOf(user, body, signal).catch((error: unknown) => {
      throw signal.aborted ? failed('it was interrupted') : error;
    });
    const refresh =
      content.kind === 'html' && status < 400 ? refreshOf(url, answer.refresh, content.outline) : undefined;
    if (!refresh?.isRedirect) return { url, status, content, whole: body.whole, movesOnTo: refresh?.target };
    url = refresh.target;
  }
  throw failed(`it redirects more than ${MAX_REDIRECTS} times`);
}

async function contentOf(user: UserScope, body: Body, signal: AbortSignal): Promise<Content> {
  const bytes = bufferOf(body.bytes);
  if (!isDocument(bytes)) return inThread(user, contentCheck, body, { signal });
  const read = body.whole
    ? await documentText(user, bytes, signal)
    : { problem: 'it is a document of over 20 MB.' };
  return 'text' in read ? { kind: 'text', text: read.text } : { kind: 'unreadable', problem: read.problem };
}

/** Servers mislabel documents, so their first bytes decide how much is read. */
async function readBody(stream: AsyncIterable<Uint8Array> | null): Promise<Omit<Body, 'type'>> {
  const chunks: Uint8Array[] = [];
  let [size, limit] = [0, MAX_BYTES];
  for await (const chunk of stream ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > limit && isDocument(Buffer.concat(chunks, 1024))) limit = MAX_DOCUMENT_BYTES;
    if (size > limit) return { bytes: Buffer.concat(chunks, limit), whole: false };
  }
  return { bytes: Buffer.concat(chunks), whole: true };
}

function request(user: UserScope, url: URL, parent: AbortSignal, ms: number): Promise<Answer> {
  return withDeadline(parent, ms, async (signal) => {
    try {
      const { status, headers, body } = await ports.outbound(user).fetch(url, { headers: HEADERS, signal });
      const location = status >= 300 && status < 400 ? headers.get('location') : null;
      if (location !== null) {
        await body?.cancel();
        return { location: new URL(location, url) };
      }

      const type = headers.get('content-type')?.toLowerCase() ?? '';
      return {
        status,
        refresh: headers.get('refresh'),
        body: { ...(await readBody(body)), type },
      };
    } catch (error) {
      if (error instanceof Fault) throw error;
      throw failed(signal.aborted ? `it took over ${MAX_MS / SECOND} seconds` : whyUnreachable(error));
    }
  });
}

function failed(cause: string): Fault {
  return new Fault('connector_failed', `The page could not be fetched: ${cause}.`);
}
