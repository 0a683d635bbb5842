import { DreamRecord, dreamsOf } from '../memory/dreaming/diary.ts';
import { type DreamChange, unpicked } from '../memory/dreaming/plan.ts';
import { put } from '../platform/record-type.ts';
import { readPromptFiles } from '../workspace/prompt-files.ts';
import { revise } from '../workspace/revise.ts';
import type { Workspace } from '../workspace/workspace.ts';

/**
 * Takes what is forgotten out of past dreams, so that no undo brings it back. Where a forgotten line had
 * replaced another in MEMORY.md, that one returns.
 */
export async function scrubDreams(workspace: Workspace, scrub: (text: string) => string): Promise<void> {
  const { user, agent } = workspace;
  const memory = (await readPromptFiles(workspace)).find(
    ({ name, text }) => name === 'MEMORY.md' && text !== '',
  );
  const kept = (line: string | null) => (line && scrub(line)) || null;
  const goes = ({ added, removed }: DreamChange) =>
    added !== null && removed !== null && kept(added) === null;

  for (const { key, value } of await user.records.list(DreamRecord, {
    prefix: dreamsOf(agent),
    reverse: true,
  })) {
    const gone = value.changes.filter(goes);
    if (memory && gone.length > 0) {
      const restore = (text: string, change: DreamChange) =>
        unpicked(text, change, (line) => scrub(line) === line);
      await revise(workspace, memory.path, { author: 'system' }, (text) => gone.reduceRight(restore, text));
    }
    const changes = value.changes
      .map((change) => ({
        ...change,
        candidate: scrub(change.candidate),
        added: kept(change.added),
        removed: kept(change.removed),
      }))
      .filter(({ candidate }) => candidate !== '');
    if (JSON.stringify(changes) !== JSON.stringify(value.changes))
      await user.records.commit([put(DreamRecord, key, { ...value, changes })]);
    await user.records.shred(key);
  }
}
