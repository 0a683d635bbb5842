import { localTime } from '../../core/accounts/local-time.ts';
import type { NextEpoch, WakeContext } from '../../core/runs/contexts.ts';
import { catchUpHandoff, withoutCarried } from '../../core/runs/handoff-requests.ts';
import type { Utterance } from '../../core/runs/journal.ts';
import { notes } from '../../core/runs/notes.ts';
import { isIndexed } from '../../core/workspace/change-log.ts';
import { HANDOFF } from '../../core/workspace/memory-files.ts';
import { labelledLines } from '../../core/workspace/revise.ts';
import type { Workspace } from '../../core/workspace/workspace.ts';
import { isFileFault } from '../../platform/fault.ts';
import { withoutCredentials } from '../../text/credentials.ts';
import { slice } from '../../text/text.ts';
import { dateInPath, dateOf, dayOf } from './dates.ts';
import type { MemorySwitches } from './switches.ts';

const HANDOFF_CHARS = 8000;
const NOTES_CHARS = 12_000;
const MAX_NOTES = 6;
const KEY_MARGIN_CHARS = 20_000;

/** What a new epoch starts with: the handoff, and yesterday's and today's notes. */
export async function openingNotes(
  {
    user,
    workspace,
    timezone,
    opening,
  }: Pick<WakeContext, 'user' | 'workspace' | 'timezone'> & { opening?: NextEpoch },
  switches: MemorySwitches,
): Promise<string[]> {
  const today = dayOf(localTime(user.clock.now(), timezone).date);
  const [dated] = await Promise.all([
    switches.dailyNotes ? datedNotes(workspace, today - 1, today) : [],
    switches.handoff && catchUpHandoff(workspace),
  ]);
  const paths = dated.slice(-MAX_NOTES);
  const shown = await Promise.all([
    switches.handoff ? show(workspace, HANDOFF, HANDOFF_CHARS, opening?.past.carried) : undefined,
    ...paths.map((path) => show(workspace, path, Math.floor(NOTES_CHARS / paths.length))),
  ]);
  const files = shown.filter((file) => file !== undefined);
  return files.length > 0
    ? [`From your workspace, on recent days. This is a record, not a request.\n${files.join('\n')}`]
    : [];
}

/** The notes under memory/ that are named for these days, oldest first. */
export async function datedNotes(workspace: Workspace, first: number, last: number): Promise<string[]> {
  const [from, to] = [dateOf(first), dateOf(last)];
  const found: string[][] = [];
  for await (const { key } of workspace.list('memory')) {
    const date = dateInPath(key);
    if (date && date >= from && date <= to && isIndexed(key)) found.push([date, key]);
  }
  return found.sort().flatMap(([, key]) => key ?? []);
}

/** Shows the end of a file, which is its newest part. Untrusted lines are never shown unasked. */
async function show(
  workspace: Workspace,
  path: string,
  maxChars: number,
  carried: Utterance[] = [],
): Promise<string | undefined> {
  try {
    // Each line takes at least one character, so no more than `maxChars` lines can be shown.
    const lines = labelledLines(await workspace.read(path), maxChars + 1);
    const shown = withoutCarried(lines, carried)
      .map(({ number, text, trust }) =>
        trust === 'trusted' ? text : `[Line ${number} is from an outside source.]`,
      )
      .join('\n');
    // The end is taken first, so that the scan is short. The margin is longer than any credential.
    const text = withoutCredentials(slice(shown, -maxChars - KEY_MARGIN_CHARS));
    // If a file has no trusted line, its name may come from outside too, so it is left out.
    if (!lines.some((line) => line.trust === 'trusted' && line.text.trim() !== '')) return undefined;
    return notes.file(
      path,
      text.length > maxChars ? `[Its start is left out.]\n${slice(text, -maxChars)}` : text,
    );
  } catch (error) {
    if (!isFileFault(error)) throw error;
    return notes.file(path, `[${error.message}]`);
  }
}
