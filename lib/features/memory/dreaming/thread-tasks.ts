import type { LineRange } from '../../../core/workspace/labels.ts';
import { overBudget, type PromptBudget } from '../../../core/workspace/prompt-budget.ts';
import type { PromptFile } from '../../../core/workspace/prompt-files.ts';
import { eachLine } from '../../../core/workspace/revise.ts';
import { MINUTE } from '../../../platform/clock.ts';
import type { ThreadTask } from '../../../platform/threads.ts';
import { withoutCredentials } from '../../../text/credentials.ts';
import { claimOf, claimsIn } from '../../../text/note-lines.ts';
import { type Candidate, candidatesIn } from './candidates.ts';
import { type Advice, type PlannedChange, planDream } from './plan.ts';

/** A dream picks its candidates from only this many of the best lines in the notes that it reads. */
const MAX_WEIGHED = 3000;

interface Notes {
  notes: { path: string; date: string; text: string; untrusted: LineRange[] }[];
  recalls: Map<string, number>;
  /** The text of all the prompt files, joined. */
  known: string;
}

/**
 * Finds the lines that are worth keeping and not yet known, best first. `place` is a line's rank by age, from
 * the oldest.
 */
export const findingCandidates: ThreadTask<Notes, (Candidate & { place: number })[]> = {
  name: 'finding-candidates',
  activity: 'Reading the notes',
  deadlineMs: 2 * MINUTE,
  size: ({ notes, known }) => notes.reduce((sum, { text }) => sum + text.length, known.length),
  run({ notes, recalls, known }) {
    const claims = new Set(claimsIn(known));
    const read = notes.map(({ text, untrusted, ...note }) => ({
      ...note,
      lines: eachLine(withoutCredentials(text), untrusted),
    }));
    return candidatesIn(read, recalls)
      .filter((candidate) => !claims.has(claimOf(candidate)))
      .map((candidate, place) => ({ ...candidate, place }))
      .sort((a, b) => b.score - a.score)
      .slice(0, MAX_WEIGHED);
  },
};

interface PlanInput {
  memory: string;
  candidates: Candidate[];
  advice: Advice[];
  files: PromptFile[];
  budget: PromptBudget;
}

export const planningDream: ThreadTask<PlanInput, PlannedChange[]> = {
  name: 'planning-dream',
  activity: 'Weighing the notes',
  deadlineMs: 2 * MINUTE,
  // Each candidate is compared with the whole file.
  size: ({ memory, candidates }) => memory.length * candidates.length,
  run: ({ memory, candidates, advice, files, budget }) =>
    planDream(memory, candidates, advice, (after) => !overBudget(files, 'MEMORY.md', after.length, budget)),
};
