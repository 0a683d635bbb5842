import { MINUTE } from '../../../platform/clock.ts';
import type { ThreadTask } from '../../../platform/threads.ts';
import type { Format } from '../../../text/pieces.ts';
import { bufferOf, decodeText } from '../../../text/text.ts';
import { MAX_MATCHES } from './matches.ts';
import { type Found, Scrubber, type Search } from './scrub.ts';

export interface Scan {
  state: 'text' | 'not_unicode' | 'not_text';
  /** True if scrubbing would change this version. */
  holds: boolean;
  /** The matches that no earlier version in the batch has. */
  found: Found[];
}

/** Looks through some versions of one file. */
export const scanning: ThreadTask<{ search: Search; format: Format; bodies: Uint8Array[] }, Scan[]> = {
  name: 'scanning',
  activity: 'Reading the file',
  deadlineMs: MINUTE,
  size: ({ bodies }) => bodies.reduce((sum, { length }) => sum + length, 0),
  run({ search, format, bodies }) {
    const scrubber = new Scrubber(search);
    return bodies.map((body): Scan => {
      const decoded = decodeText(bufferOf(body));
      if (!decoded) return { state: 'not_text', holds: false, found: [] };
      const known = scrubber.found.size;
      const holds = scrubber.removed(decoded.text, format) !== decoded.text;
      const fresh = scrubber.found.size > known ? [...scrubber.found.values()].slice(known) : [];
      // One past the limit lets a preview tell that it is not complete.
      const found = [true, false].flatMap((goes) =>
        fresh.filter((one) => one.goes === goes).slice(0, MAX_MATCHES + 1),
      );
      return { state: decoded.damaged ? 'not_unicode' : 'text', holds, found };
    });
  },
};

export const scrubbing: ThreadTask<{ search: Search; format: Format; text: string }, string> = {
  name: 'scrubbing',
  activity: 'Erasing from the file',
  deadlineMs: MINUTE,
  size: ({ text }) => text.length,
  run: ({ search, format, text }) => new Scrubber(search).removed(text, format),
};
