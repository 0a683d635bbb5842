import { SECOND } from '../../platform/clock.ts';
import type { ThreadTask } from '../../platform/threads.ts';
import { credentialsIn, withoutCredentials } from '../../text/credentials.ts';
import { bufferOf, decodeText } from '../../text/text.ts';
import { withText } from './with-text.ts';

/** Notes, the handoff, the diary and the prompt files: all that is shown to a model unasked. */
const MEMORY =
  /^(\.?memory\/.+|soul|identity|user|agents|tools|memory|bootstrap|heartbeat|handoff|dreams)\.(md|markdown)$/i;

/** The agent and its upkeep put no credential in its memory. What the owner writes or imports is stored as it is. */
export function mustBeKeyless(path: string, author: string): boolean {
  return MEMORY.test(path) && (author.startsWith('run:') || author === 'flush' || author === 'system');
}

/** Gives a file's bytes with a mark for each credential that `before` did not have, or undefined if there is none. */
export const leavingOutKeys: ThreadTask<{ before?: Uint8Array; after: Uint8Array }, Uint8Array | undefined> =
  {
    name: 'leaving-out-keys',
    activity: 'Checking the file for keys',
    deadlineMs: 30 * SECOND,
    size: ({ before, after }) => (before?.length ?? 0) + after.length,
    run({ before, after }) {
      const textOf = (bytes?: Uint8Array) => (bytes && decodeText(bufferOf(bytes))?.text) ?? '';
      const kept = new Set(credentialsIn(textOf(before)).map(({ value }) => value));
      const text = textOf(after);
      const keyless = withoutCredentials(text, kept);
      return keyless === text ? undefined : withText(bufferOf(after), keyless);
    },
  };
