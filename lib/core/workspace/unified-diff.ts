import { structuredPatch } from 'diff';
import { SECOND } from '../../platform/clock.ts';
import { derivedId } from '../../platform/ids.ts';
import type { ThreadTask } from '../../platform/threads.ts';
import { decodeText, linesOf, shortened } from '../../text/text.ts';

const MAX_EDITS = 1000;
const MAX_DIFF_CHARS = 500_000;

/** A file's text before and after a change. Undefined stands for no file. */
export interface FileChange {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

export function textOrDigest(body: Buffer): string {
  return (
    decodeText(body)?.text ??
    `[${body.length} bytes that are not text, ${derivedId(body.toString('base64')).slice(0, 8)}]`
  );
}

export function diffHeader({ path, before, after }: FileChange): string {
  return `--- ${before === undefined ? '/dev/null' : path}\n+++ ${after === undefined ? '/dev/null' : path}`;
}

export const diffing: ThreadTask<FileChange, string> = {
  name: 'diffing',
  activity: 'Comparing the two versions',
  deadlineMs: 20 * SECOND,
  size: ({ before = '', after = '' }) => before.length + after.length,
  run: unifiedDiff,
};

function unifiedDiff(change: FileChange): string {
  const { path, before = '', after = '' } = change;
  const patch = structuredPatch(path, path, before, after, '', '', { context: 2, maxEditLength: MAX_EDITS });
  const hunks = patch?.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ]) ?? ['@@ all of it is replaced @@', ...linesOf(after).map((line) => `+${line}`)];
  return shortened([diffHeader(change), ...hunks].join('\n'), MAX_DIFF_CHARS);
}
