import { localTime } from '../../core/accounts/local-time.ts';
import { wordsFor } from '../../core/accounts/profile.ts';
import { type ChecklistItem, readChecklist } from '../../core/workspace/checklist.ts';
import { amendLine } from '../../core/workspace/edits.ts';
import { findStandardFiles, readStandardFiles, trustedText } from '../../core/workspace/prompt-files.ts';
import type { Workspace } from '../../core/workspace/workspace.ts';
import { derivedId } from '../../platform/ids.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { decodeText } from '../../text/text.ts';
import { type Cadence, cadenceOf } from './cadence.ts';

/** An unticked checkbox. It may hold a no-break space, which in UTF-8 is two bytes. */
const OPEN_BOX = /\[(?: |\xc2?\xa0)?\]/;

const MAX_ITEMS = 200;
const NAME = 'HEARTBEAT.md';

export interface Item extends ChecklistItem {
  /** The id stays the same for as long as the item's words and headings do. */
  id: string;
  cadence: Cadence | undefined;
}

const identified = (item: ChecklistItem): Item => ({
  ...item,
  id: derivedId(item.text, ...item.context).slice(0, 8),
  cadence: cadenceOf(item),
});

/** Reads the open items, and any problem with the file. A line from an outside source is never an item. */
export async function readItems(
  workspace: Workspace,
): Promise<{ items: Item[]; problem: string | undefined }> {
  const [file] = await readStandardFiles(workspace, [NAME]);
  const open = readChecklist(file ? trustedText(file) : '').filter(({ box }) => box !== 'ticked');
  const tooMany =
    open.length > MAX_ITEMS
      ? (await wordsFor(workspace.user)).say('heartbeat.too_many', {
          file: NAME,
          count: open.length,
          max: MAX_ITEMS,
        })
      : undefined;
  const items = new Map(
    open
      .slice(0, MAX_ITEMS)
      .map(identified)
      .map((item) => [item.id, item]),
  );
  return { items: [...items.values()], problem: file?.problem ?? tooMany };
}

/** A tick is permanent, so an item that recurs is not a one-off even if it has a checkbox. */
export function isOneOff({ box, cadence }: Item): boolean {
  return box !== 'none' && (!cadence || (cadence.kind === 'clock' && !cadence.repeats));
}

/**
 * Ticks the items and adds the time, changing no other byte. Among `ifTicked`, only those that the model
 * has ticked itself get the time. The time changes an item's id, so doing this again changes nothing.
 */
export async function tick(
  workspace: Workspace,
  { ids, ifTicked }: { ids: string[]; ifTicked: string[] },
  timezone: string,
): Promise<void> {
  const { user } = workspace;
  const { date, time } = localTime(user.clock.now(), timezone);
  const change = { author: 'heartbeat', operation: user.newId(), trust: 'trusted' as const };
  await untilUncontended(async () => {
    const entry = (await findStandardFiles(workspace)).get(NAME);
    const file = entry && (await workspace.read(entry.key));
    if (!file) return undefined;

    const done = readChecklist(decodeText(file.body)?.text ?? '')
      .slice(0, 10 * MAX_ITEMS)
      .map(identified)
      .filter((item) =>
        (item.box === 'ticked' ? [...ids, ...ifTicked] : isOneOff(item) ? ids : []).includes(item.id),
      );
    const body = done.reduce(
      (bytes, { line, box }) =>
        amendLine(bytes, line, box === 'open' ? OPEN_BOX : undefined, '[x]', ` (done ${date} ${time})`),
      file.body,
    );
    return done.length === 0 || (await workspace.write(file.path, body, file, change)).ok || CONTENDED;
  });
}
