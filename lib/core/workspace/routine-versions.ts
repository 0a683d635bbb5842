import { DREAMS, HANDOFF } from './memory-files.ts';

/** The files that code rewrites day after day, each with the authors under which it does so. */
const ROUTINE_AUTHORS = new Map([
  [HANDOFF, ['system', 'flush']],
  [DREAMS, ['dream']],
  ['.memory/entities.md', ['flush']],
  ['.memory/feedback.md', ['flush']],
]);

export const THINNED_FILES = [...ROUTINE_AUTHORS.keys()];

/** Whether a write is code's own upkeep of a file, so that its version need not be kept once others follow it. */
export function isRoutine(path: string, author: string): boolean {
  return ROUTINE_AUTHORS.get(path)?.includes(author) ?? false;
}
