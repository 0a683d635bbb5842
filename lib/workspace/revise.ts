import { Fault } from '../platform/fault.ts';
import { CONTENDED, untilUncontended } from '../platform/records.ts';
import { withText } from './edits.ts';
import { type Trust, trustOfLines } from './labels.ts';
import { decodeText, linesOf } from './text.ts';
import type { Workspace, WorkspaceFile } from './workspace.ts';

/**
 * Changes a text file by a function of its current text, which is empty for a missing file. If someone else
 * writes meanwhile, the function is applied again to what they wrote. Returns whether anything changed.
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
    const before = current ? decodeText(current.body)?.text : '';
    if (before === undefined) throw new Fault('file_unreadable', `${path} is not text.`);
    const after = await change(before);
    if (after === before) return false;
    const body = current ? withText(current.body, after) : Buffer.from(after);
    return (await workspace.write(path, body, current, { author, operation, trust })).ok || CONTENDED;
  });
}

export interface Line {
  /** From 1. */
  number: number;
  text: string;
  trust: Trust;
}

/** None for a file that is missing or binary. */
export function labelledLines(file: WorkspaceFile | undefined): Line[] {
  const text = file && decodeText(file.body)?.text;
  if (!file || !text) return [];
  return linesOf(text).map((line, index) => ({
    number: index + 1,
    text: line,
    trust: trustOfLines(file.untrusted, index + 1, index + 1),
  }));
}
