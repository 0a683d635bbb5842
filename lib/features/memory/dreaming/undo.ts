import { z } from 'zod';
import { wordsFor } from '../../../core/accounts/profile.ts';
import { findStandardFiles } from '../../../core/workspace/prompt-files.ts';
import { revise } from '../../../core/workspace/revise.ts';
import type { Workspace } from '../../../core/workspace/workspace.ts';
import { Fault } from '../../../platform/fault.ts';
import { sortable } from '../../../platform/ids.ts';
import { put, unchanged } from '../../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../../platform/records.ts';
import type { Words } from '../../../text/words.ts';
import { type Dream, DreamRecord, dreamsOf, noteUndo } from './diary.ts';
import { applied, type DreamChange } from './plan.ts';

/** What became of one change that an undo was asked to take back. */
export const UndoOutcome = z.object({
  /** The change's number in its dream, counted from 1. */
  change: z.number(),
  outcome: z.enum(['undone', 'replaced', 'edited']),
  message: z.string(),
});
export type UndoOutcome = z.infer<typeof UndoOutcome>;

const isInEffect = ({ added, undone }: DreamChange) => added !== null && !undone;

/**
 * Undoes a dream's changes, or just one. The dream counts as undone only when none of its changes is still in
 * effect.
 */
export async function undoDream(
  workspace: Workspace,
  id: number,
  only?: number,
): Promise<{ dream: Dream; outcomes: UndoOutcome[] }> {
  const { user, agent } = workspace;
  const key = dreamsOf(agent) + sortable(id);
  const dream = (await user.records.get(DreamRecord, key))?.value;
  if (!dream) throw new Fault('not_found', `There is no dream ${id}.`);
  if (only !== undefined && !dream.changes[only - 1]?.added)
    throw new Fault('not_found', `Dream ${id} made no change ${only}.`);
  if (dream.status === 'planned')
    throw new Fault('illegal_transition', `Dream ${id} is still being written. Try again in a moment.`);
  if (dream.status === 'undone') return { dream, outcomes: [] };

  const wanted = dream.changes.filter(
    (change, index) => isInEffect(change) && (only ?? index + 1) === index + 1,
  );
  const [taken, words] = await Promise.all([takeBack(workspace, wanted), wordsFor(user)]);
  const saved = await untilUncontended(async () => {
    const stored = await user.records.get(DreamRecord, key);
    if (!stored) throw new Fault('not_found', `There is no dream ${id}.`);
    const changes = stored.value.changes.map((change) =>
      taken.some(({ added }) => added === change.added) ? { ...change, undone: true } : change,
    );
    const value: Dream = {
      ...stored.value,
      changes,
      status: changes.some(isInEffect) ? 'applied' : 'undone',
    };
    return (await user.records.commit([put(DreamRecord, key, value, { expect: unchanged(stored) })])).ok
      ? value
      : CONTENDED;
  });

  const numberOf = (change: DreamChange) => dream.changes.indexOf(change) + 1;
  await noteUndo(
    workspace,
    words,
    saved,
    taken.map(numberOf).sort((a, b) => a - b),
  );

  const later = await user.records.list(DreamRecord, { prefix: dreamsOf(agent), after: key });
  const outcomes = wanted.map((change): UndoOutcome => {
    const what = taken.includes(change)
      ? {
          outcome: 'undone' as const,
          message: words.say(change.removed ? 'undo.restored' : 'undo.removed'),
        }
      : whyNotUndone(change, [saved, ...later.map(({ value }) => value)], words);
    return { change: numberOf(change), ...what };
  });
  return { dream: saved, outcomes };
}

/** Reverts and returns the changes whose lines are still as the dream wrote them. Lines edited since then stay. */
async function takeBack(workspace: Workspace, changes: DreamChange[]): Promise<DreamChange[]> {
  const path = (await findStandardFiles(workspace)).get('MEMORY.md')?.key ?? 'MEMORY.md';
  let taken: DreamChange[] = [];
  await revise(workspace, path, { author: 'user' }, (memory) => {
    taken = [];
    return changes.reduceRight((text, change) => {
      const { section, added, removed } = change;
      if (added === null || !text.split('\n').includes(added)) return text;
      taken.push(change);
      return applied(text, [{ section, added: removed, removed: added }]);
    }, memory);
  });
  return taken;
}

function whyNotUndone({ added }: DreamChange, dreams: Dream[], words: Words): Omit<UndoOutcome, 'change'> {
  const replacer = dreams.find(
    ({ status, changes }) =>
      status !== 'undone' && changes.some((one) => isInEffect(one) && one.removed === added),
  );
  return replacer
    ? {
        outcome: 'replaced',
        message: words.say('undo.replaced', { at: new Date(replacer.createdAt) }),
      }
    : {
        outcome: 'edited',
        message: words.say('undo.edited', { file: 'MEMORY.md' }),
      };
}
