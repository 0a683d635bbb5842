import { Fault, isFileFault } from '../../platform/fault.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { inThread } from '../../platform/threads.ts';
import { bufferOf, decodeText, linesOf, notUnicode } from '../../text/text.ts';
import { type LineRange, type Trust, trustOfLines } from './labels.ts';
import { rewriting } from './with-text.ts';
import type { Workspace, WorkspaceFile } from './workspace.ts';

/**
 * Changes a text file by a function of its current text, which is empty for a missing file. If someone else
 * writes meanwhile, the function is applied again to what they wrote. Returns whether anything changed.
 * A file that is binary or not Unicode is never changed: that is a `file_unreadable` fault.
 */
export function revise(
  workspace: Workspace,
  path: string,
  { author, trust = 'trusted' }: { author: string; trust?: Trust },
  change: (text: string) => string | Promise<string>,
): Promise<boolean> {
  const operation = workspace.user.newId();
  return untilUncontended(async () => {
    const current = await workspace.read(path);
    const before = current ? decodeText(current.body) : { text: '', damaged: false };
    if (!before) throw new Fault('file_unreadable', `${path} is not text.`);

    const text = await change(before.text);
    if (text === before.text) return false;
    if (before.damaged) throw new Fault('file_unreadable', notUnicode(path));
    const body = current
      ? bufferOf(await inThread(workspace.user, rewriting, { bytes: current.body, text }))
      : Buffer.from(text);
    return (await workspace.write(path, body, current, { author, operation, trust })).ok || CONTENDED;
  });
}

/** Writes a file that only repeats what is kept elsewhere. If it cannot be written, that must hold up nothing else. */
export async function unlessUnwritable(
  { user, agent }: Workspace,
  write: () => Promise<unknown>,
): Promise<void> {
  try {
    await write();
  } catch (error) {
    if (!isFileFault(error)) throw error;
    user.log('warn', 'flush.file_skipped', { agent, code: error.code });
  }
}

export interface Line {
  /** The line's number, counted from 1. */
  number: number;
  text: string;
  trust: Trust;
}

/** Returns a file's lines, or only the last `last` of them. A file that is missing or binary has none. */
export function labelledLines(file: WorkspaceFile | undefined, last?: number): Line[] {
  const text = file && decodeText(file.body)?.text;
  return file && text ? numberedLines(text, file.untrusted, last) : [];
}

export function numberedLines(text: string, untrusted: LineRange[], last?: number): Line[] {
  return [...eachLine(text, untrusted, last)];
}

/** Yields the lines of a file that may be very long, so that only one `Line` exists at a time. */
export function* eachLine(text: string, untrusted: LineRange[], last = Number.POSITIVE_INFINITY) {
  const lines = linesOf(text);
  for (let number = Math.max(0, lines.length - last) + 1; number <= lines.length; number++) {
    const trust = trustOfLines(untrusted, number, number);
    yield { number, text: lines[number - 1] ?? '', trust } satisfies Line;
  }
}
