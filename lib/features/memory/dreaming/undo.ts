import { z } from 'zod';
import { findStandardFiles } from '../../../core/workspace/prompt-files.ts';
import { revise } from '../../../core/workspace/revise.ts';
import type { Workspace } from '../../../core/workspace/workspace.ts';
import { Fault } from '../../../platform/fault.ts';
import { sortable } from '../../../platform/ids.ts';
import { put, unchanged } from '../../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../../platform/records.ts';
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
  const taken = await takeBack(workspace, wanted);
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
    saved,
    taken.map(numberOf).sort((a, b) => a - b),
  );

  const later = await user.records.list(DreamRecord, { prefix: dreamsOf(agent), after: key });
  const outcomes = wanted.map((change): UndoOutcome => {
    const what = taken.includes(change)
      ? {
          outcome: 'undone' as const,
          message: change.removed ? 'The earlier line is back.' : 'The line is taken out.',
        }
      : whyNotUndone(change, [saved, ...later.map(({ value }) => value)]);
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

function whyNotUndone({ added }: DreamChange, dreams: Dream[]): Omit<UndoOutcome, 'change'> {
  const replacer = dreams.find(
    ({ status, changes }) =>
      status !== 'undone' && changes.some((one) => isInEffect(one) && one.removed === added),
  );
  return replacer
    ? {
        outcome: 'replaced',
        message: `Dream ${replacer.id} (${replacer.date}) has since replaced this line. Undo that change first, and then this one.`,
      }
    : {
        outcome: 'edited',
        message: 'This line has since been reworded or removed, so it was left. Edit MEMORY.md to change it.',
      };
}
