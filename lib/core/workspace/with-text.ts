import { SECOND } from '../../platform/clock.ts';
import type { ThreadTask } from '../../platform/threads.ts';
import { bufferOf, decodeText } from '../../text/text.ts';
import { lossless } from './edits.ts';

const LINE_END = /(\r\0*\n|\r|\n)/;

/** The file with new text, in its own encoding. A line that is kept keeps its bytes, its own line end among them. */
export function withText(bytes: Buffer, text: string): Buffer {
  const file = lossless(bytes);
  const mark = file.source.startsWith(file.from('\ufeff')) ? file.from('\ufeff') : '';
  // Lines and their line ends alternate in this list.
  const parts = file.source.slice(mark.length).split(LINE_END);
  const usualEnd = parts[1]?.replaceAll('\0', '') ?? '\n';
  const find = lineFinder((decodeText(bytes)?.text ?? '').split('\n'));
  const lines = text.split('\n');

  let previousEnd = '';
  const written = lines.map((line, index) => {
    const at = find(line);
    const body = (at === undefined ? undefined : parts[2 * at]) ?? file.from(line);
    if (index === lines.length - 1) return body;
    const end = (at === undefined ? undefined : parts[2 * at + 1]) ?? usualEnd;
    // After a lone CR, a blank line's LF would read as the rest of that line end.
    previousEnd = previousEnd === '\r' && line === '' && end === '\n' ? '\r' : end;
    return body + previousEnd;
  });
  return file.toBytes(mark + written.join(''));
}

/** Returns a function that gives a line's index among the old lines. It hands out lines that read alike in order. */
function lineFinder(old: string[]): (line: string) => number | undefined {
  const places = new Map<string, number[]>();
  for (const [index, line] of old.entries()) {
    if (!places.get(line)?.push(index)) places.set(line, [index]);
  }

  let next = 0;
  return (line) => {
    const all = places.get(line);
    const at = old[next] === line ? next : (all?.find((index) => index >= next) ?? all?.[0]);
    // A blank line is so common that it says nothing of where we are.
    if (at !== undefined && (line !== '' || at === next)) next = at + 1;
    return at;
  };
}

export const rewriting: ThreadTask<{ bytes: Uint8Array; text: string }, Uint8Array> = {
  name: 'rewriting',
  activity: 'Rewriting the file',
  deadlineMs: 30 * SECOND,
  size: ({ bytes, text }) => bytes.length + text.length,
  run: ({ bytes, text }) => withText(bufferOf(bytes), text),
};
