import { z } from 'zod';
import { recordType } from '../../platform/record-type.ts';
import { ownedBy } from '../../workspace/owned-by.ts';
import { revise } from '../../workspace/revise.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { DreamChange } from './plan.ts';

export const DREAMS = 'DREAMS.md';

/** Older entries leave the file. They stay in its versions, and in the API. */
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
export const DreamRecord = recordType('dream', Dream);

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

export async function writeDiary(workspace: Workspace, { id, date, status, changes }: Dream): Promise<void> {
  const heading = status === 'undone' ? `## Dream ${id} was undone` : `## ${date}, dream ${id}`;
  const body = status === 'undone' ? [] : ['', ...changes.flatMap(describe)];
  await revise(workspace, DREAMS, { author: 'dream' }, (text) => {
    if (text.includes(heading)) return text;
    const cut = text.length > MAX_DIARY_CHARS ? text.indexOf('\n## ', text.length - MAX_DIARY_CHARS) : -1;
    const kept = cut < 0 ? text : `# Dreams\n${text.slice(cut)}`;
    return [kept.trimEnd() || '# Dreams', '', heading, ...body, ''].join('\n');
  });
}
