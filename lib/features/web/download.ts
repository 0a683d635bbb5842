import { readUpTo, whyUnreachable } from '../../platform/bounded-response.ts';
import { SECOND, withDeadline } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { inThread } from '../../platform/threads.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';
import { type Content, contentCheck } from './content.ts';
import type { Body } from './decode.ts';
import { refreshOf } from './refresh.ts';

const MAX_BYTES = 2 * 1024 * 1024;
const MAX_REDIRECTS = 5;

/** The time limit for all of a download's requests together. */
const MAX_MS = 20 * SECOND;

const HEADERS = {
  'user-agent': 'Wakeful',
  accept: 'text/markdown, text/html, text/*;q=0.9, application/json;q=0.8',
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
    const content = await inThread(user, contentCheck, body, { signal }).catch((error: unknown) => {
      throw signal.aborted ? failed('it was interrupted') : error;
    });
    const refresh =
      content.kind === 'html' && status < 400 ? refreshOf(url, answer.refresh, content.outline) : undefined;
    if (!refresh?.isRedirect) return { url, status, content, whole: body.whole, movesOnTo: refresh?.target };
    url = refresh.target;
  }
  throw failed(`it redirects more than ${MAX_REDIRECTS} times`);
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
        body: { ...(await readUpTo(body, MAX_BYTES)), type },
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
