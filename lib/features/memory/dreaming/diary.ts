import { z } from 'zod';
import { wordsFor } from '../../../core/accounts/profile.ts';
import { DREAMS } from '../../../core/workspace/memory-files.ts';
import { ownedBy } from '../../../core/workspace/owned-by.ts';
import { revise, unlessUnwritable } from '../../../core/workspace/revise.ts';
import type { Workspace } from '../../../core/workspace/workspace.ts';
import { recordType } from '../../../platform/record-type.ts';
import { withEnding } from '../../../text/sections.ts';
import type { Words } from '../../../text/words.ts';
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

/** Each line ends with its own sources, so that forgetting one of them finds it. */
function describe({ action, candidate, added, removed, why }: DreamChange, words: Words): string[] {
  const item = (line: string) => line.replace(/^[-*+] /, '');
  return [
    `- ${words.say('dream.change', { action, why, file: 'MEMORY.md', line: item(added ?? candidate) })}`,
    ...(removed ? [`  - ${words.say('dream.in_place_of', { line: item(removed) })}`] : []),
  ];
}

export async function noteDream(workspace: Workspace, { id, date, changes }: Dream): Promise<void> {
  const words = await wordsFor(workspace.user);
  const lines = changes.flatMap((change) => describe(change, words));
  await addEntry(workspace, words, words.say('dream.entry', { date, number: id }), ['', ...lines]);
}

/** `numbers` lists the changes that have just been undone, counted from 1. */
export async function noteUndo(
  workspace: Workspace,
  words: Words,
  { id: number, status }: Dream,
  numbers: number[],
): Promise<void> {
  if (status !== 'undone' && numbers.length === 0) return;
  const heading =
    status === 'undone'
      ? words.say('dream.undone', { number })
      : words.say('dream.undone_in_part', { number, changes: words.list(numbers.map(String)) });
  await addEntry(workspace, words, heading, []);
}

/** The API lists every dream too, so a diary that cannot be written does not hold up the dream. */
async function addEntry(workspace: Workspace, words: Words, name: string, body: string[]): Promise<void> {
  const [title, heading] = [`# ${words.say('dream.diary')}`, `## ${name}`];
  const withEntry = (text: string) => {
    if (text.includes(heading)) return text;
    const cut = text.length > MAX_DIARY_CHARS ? text.indexOf('\n## ', text.length - MAX_DIARY_CHARS) : -1;
    const kept = cut < 0 ? text : `${title}\n${text.slice(cut)}`;
    return withEnding(kept.trim() === '' ? title : kept, [heading, ...body, '']);
  };
  await unlessUnwritable(workspace, () => revise(workspace, DREAMS, { author: 'dream' }, withEntry));
}
