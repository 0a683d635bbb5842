import { isUtf8 } from 'node:buffer';
import { SECOND, withDeadline } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import type { Outbound } from '../../platform/outbound.ts';
import { readUpTo, whyUnreachable } from '../bounded.ts';

const MAX_BYTES = 2 * 1024 * 1024;
const MAX_REDIRECTS = 5;
const MAX_MS = 20 * SECOND;

const HEADERS = {
  'user-agent': 'Wakeful',
  accept: 'text/markdown, text/html, text/*;q=0.9, application/json;q=0.8',
};
const TEXT_TYPE = /^$|^text\/|json|xml|javascript|yaml/;

export interface Download {
  /** Where the redirects led. */
  url: URL;
  status: number;
  isHtml: boolean;
  text: string;
  whole: boolean;
}

/** Each redirect is a request of its own, so each passes the address guard. */
export function download(outbound: Outbound, first: URL, shift: AbortSignal): Promise<Download> {
  return withDeadline(shift, MAX_MS, async (signal) => {
    try {
      for (let [url, redirects] = [first, 0]; redirects <= MAX_REDIRECTS; redirects++) {
        const { status, headers, body } = await outbound.fetch(url, { headers: HEADERS, signal });
        const location = status >= 300 && status < 400 ? headers.get('location') : null;
        const type = headers.get('content-type')?.toLowerCase() ?? '';
        if (location === null && TEXT_TYPE.test(type)) {
          const { bytes, whole } = await readUpTo(body, MAX_BYTES);
          const text = decode(bytes, type, whole);
          return {
            url,
            status,
            text,
            whole,
            isHtml: type.includes('html') || (type === '' && /^\s*<(!doctype|html)/i.test(text)),
          };
        }
        await body?.cancel();
        if (location === null) throw failed(`it is ${type.slice(0, 100)}, and only text can be read`);
        url = new URL(location, url);
      }
      throw failed(`it redirects more than ${MAX_REDIRECTS} times`);
    } catch (error) {
      if (error instanceof Fault) throw error;
      throw failed(signal.aborted ? `it took over ${MAX_MS / SECOND} seconds` : whyUnreachable(error));
    }
  });
}

function failed(cause: string): Fault {
  return new Fault('connector_failed', `The page could not be fetched: ${cause}.`);
}

/** As a browser does: by a byte-order mark, then the header, then what the page says of itself. */
function decode(bytes: Buffer, type: string, whole: boolean): string {
  const start = bytes.toString('latin1', 0, 4096);
  const marked = { '\xef\xbb': 'utf-8', '\xff\xfe': 'utf-16le', '\xfe\xff': 'utf-16be' }[start.slice(0, 2)];
  const declared = /<meta[^>]{0,200}charset\s*=\s*["']?([\w-]+)|<\?xml[^>]{0,100}encoding=["']([\w-]+)/i
    .exec(start)
    ?.slice(1)
    .find(Boolean);
  // A page that could be read this far as ASCII is not UTF-16, whatever it says.
  const labels = [
    marked,
    /charset\s*=\s*["']?([\w-]+)/.exec(type)?.[1],
    declared?.replace(/^utf-16.*/i, 'utf-8'),
  ];
  const guess = !whole || isUtf8(bytes) ? 'utf-8' : 'windows-1252';
  const decoder = [...labels, guess].map(decoderFor).find(Boolean) ?? new TextDecoder();
  // Some versions of Node read windows-1252 as Latin-1 unless they are streaming.
  return decoder.decode(bytes, { stream: true }).replaceAll('\0', '');
}

function decoderFor(label: string | undefined) {
  try {
    return label ? new TextDecoder(label) : undefined;
  } catch {
    return undefined;
  }
}
