import { derivedId } from '../../platform/ids.ts';
import { inThread } from '../../platform/threads.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { linesOf, shortened } from '../../text/text.ts';
import type { Need } from '../runs/tool.ts';
import { diffHeader, diffing, type FileChange } from '../workspace/unified-diff.ts';

const MAX_DIFF_CHARS = 100_000;

export function lineChanges({ before = '', after = '' }: FileChange): { removed: string[]; added: string[] } {
  const [was, is] = [new Set(linesOf(before)), new Set(linesOf(after))];
  return {
    removed: [...was].filter((line) => !is.has(line)),
    added: [...is].filter((line) => !was.has(line)),
  };
}

/** The lines that a change removes, followed by those that it adds. */
export function changedLines(change: FileChange): string[] {
  const { removed, added } = lineChanges(change);
  return [...removed, ...added];
}

/** Identifies what a call would do. The fingerprint stays the same when someone else changes another part of a file. */
export function fingerprintOf(needs: Need[]): string {
  const parts = needs.map(({ act, change, subject }) => [
    act,
    change?.path,
    change && act !== 'delete' ? changedLines(change) : [],
    ...(subject === undefined ? [] : [subject]),
  ]);
  return derivedId(JSON.stringify(parts));
}

/** Whether these are the needs that an approval was asked for. One from an earlier release names no subject. */
export function haveFingerprint(needs: Need[], fingerprint: string | undefined): boolean {
  const unnamed = needs.map((need) => ({ ...need, subject: undefined }));
  return [needs, unnamed].some((some) => fingerprintOf(some) === fingerprint);
}

/** A unified diff, for the owner. Null for a call that changes no file. */
export async function diffOf(user: UserScope, needs: Need[]): Promise<string | null> {
  const changes = needs.flatMap(({ change }) => change ?? []);
  const diffs = await Promise.all(
    changes.map((change) =>
      change.after === undefined ? diffHeader(change) : inThread(user, diffing, change),
    ),
  );
  return diffs.length > 0 ? shortened(diffs.join('\n'), MAX_DIFF_CHARS) : null;
}
