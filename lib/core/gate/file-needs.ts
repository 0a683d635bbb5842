import type { Need } from '../runs/tool.ts';
import { standardName } from '../workspace/prompt-files.ts';
import { type FileChange, textOrDigest } from '../workspace/unified-diff.ts';

/** The paths of skills, and of the owner's decisions and corrections. */
const OBEYED = /^(\.agents\/)?skills\/|(^|\/)skill\.md$|^\.memory\/(decisions|feedback)/i;

export const READS_FILES: Need = { capability: 'files', act: 'read' };

export function isObeyed(path: string): boolean {
  return standardName(path) !== undefined || OBEYED.test(path);
}

/**
 * What a call needs in order to change a file from `was` to `is`. Undefined stands for no file. A path does not show
 * that it is a script which a skill or a schedule names, so the caller says so with `obeyed`.
 */
export function needOf(
  path: string,
  was: Buffer | undefined,
  is: Buffer | undefined,
  obeyed = isObeyed(path),
): Need {
  const change = { path, before: was && textOrDigest(was), after: is && textOrDigest(is) };
  // Emptying a file is deleting it.
  const gone = change.after === undefined || (change.after.trim() === '' && Boolean(change.before?.trim()));
  if (standardName(path) === 'BOOTSTRAP.md') return bootstrapNeed(change);
  if (gone) return { capability: obeyed ? 'instructions' : 'delete', act: 'delete', change };
  return obeyed
    ? { capability: 'instructions', act: 'instruct', change }
    : { capability: 'files', act: 'note', change };
}

/** Nothing is asked about BOOTSTRAP.md. Code removes it sooner or later, and a model that marks it as done means that. */
function bootstrapNeed(change: FileChange): Need {
  if (!change.after?.trim()) return { capability: 'instructions', act: 'retire', change };
  const insteadOfAsking = `${change.path} is left as it is. If the first conversation is over, delete it.`;
  return { capability: 'instructions', act: 'instruct', change, insteadOfAsking };
}
