import { isObeyed, needOf, READS_FILES } from '../../core/gate/file-needs.ts';
import type { Need, ToolContext } from '../../core/runs/tool.ts';
import { SECOND } from '../../platform/clock.ts';
import { inThread, type ThreadTask } from '../../platform/threads.ts';
import { bufferOf } from '../../text/text.ts';
import { obeyedScripts } from '../files/index.ts';
import type { PendingChange } from './changes.ts';

interface Change {
  path: string;
  before: Uint8Array | undefined;
  after: Uint8Array | undefined;
  obeyed: boolean;
}

export const changeNeed: ThreadTask<Change, Need> = {
  name: 'shell-change-need',
  activity: 'Comparing a changed file',
  deadlineMs: 10 * SECOND,
  size: ({ before, after }) => (before?.length ?? 0) + (after?.length ?? 0),
  run: ({ path, before, after, obeyed }) =>
    needOf(path, before && bufferOf(before), after && bufferOf(after), obeyed),
};

/** What the gate must allow for a command's changes. `tainted` says that the command itself has met untrusted text. */
export async function needsOf(
  changes: PendingChange[],
  tainted: boolean,
  context: ToolContext,
): Promise<Need[]> {
  if (changes.length === 0) return [];
  const scripts = await obeyedScripts(
    context,
    changes.map(({ path }) => path),
  );
  const needs: Need[] = [{ capability: 'shell', act: 'note', tainted }, READS_FILES];
  for (const { path, base, body } of changes) {
    const change = { path, before: base?.body, after: body, obeyed: isObeyed(path) || scripts.has(path) };
    needs.push(await inThread(context.user, changeNeed, change));
  }
  return needs;
}
