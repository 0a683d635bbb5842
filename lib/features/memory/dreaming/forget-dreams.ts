import { type Order, placeOf } from '../../../core/lifecycle/forget/order.ts';
import { Scrubber } from '../../../core/lifecycle/forget/scrub.ts';
import { scrubRecords } from '../../../core/lifecycle/forget/scrub-records.ts';
import type { Survey } from '../../../core/lifecycle/forget/survey.ts';
import { readPromptFiles } from '../../../core/workspace/prompt-files.ts';
import { revise } from '../../../core/workspace/revise.ts';
import type { Workspace } from '../../../core/workspace/workspace.ts';
import { type Dream, DreamRecord, dreamsOf } from './diary.ts';
import { type DreamChange, unpicked } from './plan.ts';

const MEMORY = 'MEMORY.md';

export async function surveyDreams({ user, agent }: Workspace, order: Order, survey: Survey): Promise<void> {
  for await (const { value } of user.records.each(DreamRecord, dreamsOf(agent))) {
    const scrubber = scrubberOf(order, value);
    scrubbed(value, scrubber);
    survey.add({ kind: 'dream', where: value.id, title: value.date, whole: false }, scrubber.found.values());
  }
}

/**
 * Takes what is forgotten out of past dreams, so that no undo brings it back. Where a forgotten line had
 * replaced another in MEMORY.md, that one returns.
 */
export async function scrubDreams(workspace: Workspace, order: Order): Promise<void> {
  const { user, agent } = workspace;
  const memory = (await readPromptFiles(workspace)).find(({ name, problem }) => name === MEMORY && !problem);
  if (memory) {
    const inMemory = new Scrubber(order.inFile(memory.path));
    const isForgottenReplacement = ({ added, removed }: DreamChange) =>
      added !== null && removed !== null && inMemory.removed(added) === '';
    for (const { value } of await user.records.list(DreamRecord, {
      prefix: dreamsOf(agent),
      reverse: true,
    })) {
      const inDream = scrubberOf(order, value);
      const mayStay = (line: string) => inDream.removed(line) === line && inMemory.removed(line) === line;
      const forgotten = value.changes.filter(isForgottenReplacement);
      if (forgotten.length === 0) continue;
      await revise(workspace, memory.path, { author: 'system' }, (text) =>
        forgotten.reduceRight((result, change) => unpicked(result, change, mayStay), text),
      );
    }
  }

  await scrubRecords(user, DreamRecord, dreamsOf(agent), (dream) =>
    scrubbed(dream, scrubberOf(order, dream)),
  );
}

function scrubberOf(order: Order, { id }: Dream): Scrubber {
  return new Scrubber(order.inMemory(placeOf('dream', id), MEMORY));
}

function scrubbed(dream: Dream, scrubber: Scrubber): Dream {
  const kept = (line: string | null) => (line && scrubber.removed(line)) || null;
  const changes = dream.changes.map((change) => ({
    ...change,
    candidate: scrubber.removed(change.candidate),
    added: kept(change.added),
    removed: kept(change.removed),
  }));
  return { ...dream, changes: changes.filter(({ candidate }) => candidate !== '') };
}
