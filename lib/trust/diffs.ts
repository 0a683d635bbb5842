import { structuredPatch } from 'diff';
import { derivedId } from '../platform/ids.ts';
import type { FileChange, Need } from '../runs/tool.ts';
import { linesOf, shortened } from '../workspace/text.ts';

const MAX_DIFF_CHARS = 100_000;
const MAX_EDITS = 1000;

/** The lines that go, and then those that come. */
export function changedLines({ before = '', after = '' }: FileChange): string[] {
  const [was, is] = [new Set(linesOf(before)), new Set(linesOf(after))];
  return [...[...was].filter((line) => !is.has(line)), ...[...is].filter((line) => !was.has(line))];
}

/** It stays the same when someone else changes another part of a file. */
export function fingerprintOf(needs: Need[]): string {
  const parts = needs.map(({ act, change }) => [
    act,
    change?.path,
    change && act !== 'delete' ? changedLines(change) : [],
  ]);
  return derivedId(JSON.stringify(parts));
}

/** A unified diff, for the owner. Null for a call that changes no file. */
export function diffOf(needs: Need[]): string | null {
  const diffs = needs.flatMap(({ change }) => (change ? diffOfFile(change) : []));
  return diffs.length > 0 ? shortened(diffs.join('\n'), MAX_DIFF_CHARS) : null;
}

function diffOfFile({ path, before, after }: FileChange): string {
  const header = [
    `--- ${before === undefined ? '/dev/null' : path}`,
    `+++ ${after === undefined ? '/dev/null' : path}`,
  ];
  if (after === undefined) return header.join('\n');
  const patch = structuredPatch(path, path, before ?? '', after, '', '', {
    context: 2,
    maxEditLength: MAX_EDITS,
  });
  const hunks = patch?.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ]);
  return [
    ...header,
    ...(hunks ?? ['@@ all of it is replaced @@', ...linesOf(after).map((line) => `+${line}`)]),
  ].join('\n');
}
