import { localTime } from '../../core/accounts/local-time.ts';
import { TICK_STAMP } from '../../core/workspace/checklist.ts';
import { amendLine } from '../../core/workspace/edits.ts';
import { findStandardFiles } from '../../core/workspace/prompt-files.ts';
import { unlessUnwritable } from '../../core/workspace/revise.ts';
import type { Workspace } from '../../core/workspace/workspace.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { decodeText } from '../../text/text.ts';
import type { Checklist } from './checklist.ts';
import { byKey } from './items.ts';
import { type Block, blocksOf, NAME } from './outline.ts';

/** An unticked checkbox. It may hold a no-break space, which in UTF-8 is two bytes. */
const OPEN_BOX = /\[(?: |\xc2?\xa0)?\]/;

/**
 * Ticks the boxes of `ids` and adds the time, changing no other byte. Among `ifTicked`, only those that the model
 * has ticked itself get the time. Doing this again changes nothing.
 */
export function tick(
  workspace: Workspace,
  { ids, ifTicked }: { ids: string[]; ifTicked: string[] },
  timezone: string,
) {
  const { date, time } = localTime(workspace.user.clock.now(), timezone);
  return amend(
    workspace,
    ({ id, box, stamped }) =>
      !stamped && (box === 'ticked' ? ifTicked : box === 'open' ? ids : []).includes(id),
    (bytes, { line, box }) =>
      amendLine(bytes, line, box === 'open' ? OPEN_BOX : undefined, '[x]', ` (done ${date} ${time})`),
  );
}

/**
 * A box that was ticked before it was read is opened again if the reading says that it recurs. Returns the ids of
 * the ticks that are still in doubt, and of the boxes that were opened.
 */
export async function settleDoubts(workspace: Workspace, { state, outline, readings }: Checklist) {
  const read = byKey(readings.entries);
  const doubted = outline.ticked.filter(
    ({ block, number }) => number === block.line && state.ticksInDoubt.includes(block.id),
  );
  const recurs = ({ key }: { key: string }) => ['routine', 'standing'].includes(read.get(key)?.kind ?? '');
  const reopened = doubted.filter(recurs).map(({ block }) => block.id);
  if (reopened.length > 0) {
    await amend(
      workspace,
      ({ id, stamped }) => stamped && reopened.includes(id),
      (bytes, { line }) => amendLine(amendLine(bytes, line, /\[[xX]\]/, '[ ]', ''), line, TICK_STAMP, '', ''),
    );
  }
  return { inDoubt: doubted.filter(({ key }) => !read.has(key)).map(({ block }) => block.id), reopened };
}

async function amend(
  workspace: Workspace,
  isFor: (block: Block) => boolean,
  amended: (bytes: Buffer, block: Block) => Buffer,
): Promise<void> {
  const change = { author: 'heartbeat', operation: workspace.user.newId(), trust: 'trusted' as const };
  await unlessUnwritable(workspace, () =>
    untilUncontended(async () => {
      const entry = (await findStandardFiles(workspace)).get(NAME);
      const file = entry && (await workspace.read(entry.key));
      const blocks = file ? blocksOf(decodeText(file.body)?.text ?? '').filter(isFor) : [];
      if (!file || blocks.length === 0) return undefined;
      return (
        (await workspace.write(file.path, blocks.reduce(amended, file.body), file, change)).ok || CONTENDED
      );
    }),
  );
}
