import { z } from 'zod';
import { DREAMS } from '../../../core/workspace/memory-files.ts';
import { ownedBy } from '../../../core/workspace/owned-by.ts';
import { revise, unlessUnwritable } from '../../../core/workspace/revise.ts';
import type { Workspace } from '../../../core/workspace/workspace.ts';
import { recordType } from '../../../platform/record-type.ts';
import { withEnding } from '../../../text/sections.ts';
import { DreamChange } from './plan.ts';

/** Beyond this size, the oldest entries leave the diary. They stay in its versions, and in the API. */
const MAX_DIARY_CHARS = 200_000;

/** One night's plan. It is stored before MEMORY.md is touched, so that a crash can complete it. */
export const Dream = z.object({
  id: z.string(),
  /** The user's local date. */
  date: z.string(),
  status: z.enum(['planned', 'applied', 'undone']),
  changes: z.array(DreamChange),
  createdAt: z.number(),
});
export type Dream = z.infer<typeof Dream>;
export const DreamRecord = recordType('dream', Dream, {
  forget: { kind: 'dream', by: 'hooks' },
  restore: 'put-back',
  export: 'elsewhere',
  changes: 'none',
});

export const dreamsOf = (agent: string) => `${ownedBy(agent)}dream/`;

const VERBS = {
  promoted: 'Promoted',
  merged: 'Merged',
  superseded: 'Superseded',
  skipped: 'Left out',
  no_room: 'No room in MEMORY.md for',
};

/** Each line ends with its own sources, so that forgetting one of them finds it. */
function describe({ action, candidate, added, removed, why }: DreamChange): string[] {
  const item = (line: string) => line.replace(/^[-*+] /, '');
  return [
    `- ${VERBS[action]} [${why}]: ${item(added ?? candidate)}`,
    ...(removed ? [`  - In place of: ${item(removed)}`] : []),
  ];
}

export function noteDream(workspace: Workspace, { id, date, changes }: Dream): Promise<void> {
  return addEntry(workspace, `## ${date}, dream ${id}`, ['', ...changes.flatMap(describe)]);
}

/** `numbers` lists the changes that have just been undone, counted from 1. */
export async function noteUndo(
  workspace: Workspace,
  { id, status }: Dream,
  numbers: number[],
): Promise<void> {
  if (status === 'undone') await addEntry(workspace, `## Dream ${id} was undone`, []);
  else if (numbers.length > 0)
    await addEntry(workspace, `## Dream ${id} was undone in part (change ${numbers.join(', ')})`, []);
}

/** The API lists every dream too, so a diary that cannot be written does not hold up the dream. */
async function addEntry(workspace: Workspace, heading: string, body: string[]): Promise<void> {
  const withEntry = (text: string) => {
    if (text.includes(heading)) return text;
    const cut = text.length > MAX_DIARY_CHARS ? text.indexOf('\n## ', text.length - MAX_DIARY_CHARS) : -1;
    const kept = cut < 0 ? text : `# Dreams\n${text.slice(cut)}`;
    return withEnding(kept.trim() === '' ? '# Dreams' : kept, [heading, ...body, '']);
  };
  await unlessUnwritable(workspace, () => revise(workspace, DREAMS, { author: 'dream' }, withEntry));
}
