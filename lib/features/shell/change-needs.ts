import { needOf } from '../../core/gate/file-needs.ts';
import type { Need, ToolContext } from '../../core/runs/tool.ts';
import { SECOND } from '../../platform/clock.ts';
import { inThread, type ThreadTask } from '../../platform/threads.ts';
import type { PendingChange } from './rehearsal.ts';

/** Decoding less than this is quicker than sending it to a thread. */
const THREAD_FROM_BYTES = 64 * 1024;

interface Change {
  path: string;
  before: Uint8Array | undefined;
  after: Uint8Array | undefined;
}

export const changeNeed: ThreadTask<Change, Need> = {
  name: 'shell-change-need',
  activity: 'Comparing a changed file',
  deadlineMs: 10 * SECOND,
  run: ({ path, before, after }) => needOf(path, before && Buffer.from(before), after && Buffer.from(after)),
};

/** What the gate must allow for each of a command's changes. */
export async function needsOf(changes: PendingChange[], { user, signal }: ToolContext): Promise<Need[]> {
  const needs: Need[] = [];
  let bytes = 0;
  for (const { path, base, body } of changes) {
    bytes += (base?.body.length ?? 0) + (body?.length ?? 0);
    needs.push(
      bytes < THREAD_FROM_BYTES
        ? needOf(path, base?.body, body)
        : await inThread(user, changeNeed, { path, before: base?.body, after: body }, { signal }),
    );
  }
  return needs;
}
