import { z } from 'zod';
import { wordsOf } from '../../core/messages/message.ts';
import type { HistoryMessage } from '../../core/runs/history.ts';
import type { Settings } from '../../core/runs/settings.ts';
import { overBudget } from '../../core/workspace/prompt-budget.ts';
import { readPromptFiles } from '../../core/workspace/prompt-files.ts';
import { revise, unlessUnwritable } from '../../core/workspace/revise.ts';
import type { Workspace } from '../../core/workspace/workspace.ts';
import { inThread } from '../../platform/threads.ts';
import { FactKind, type LineKind, type NoteLine, sessionSource } from '../../text/note-lines.ts';
import { withSection } from '../../text/sections.ts';
import { keyTermsOf } from '../../text/terms.ts';
import { decodeText } from '../../text/text.ts';
import { appending } from './appending.ts';
import { dailyNote } from './dates.ts';
import pointer from './prompts/pointer.md';

const MAX_FACTS = 40;

/** At least this share of a lasting fact's words must be the user's own. */
const GROUNDED_SHARE = 0.3;

export const Fact = z.object({ kind: FactKind, subject: z.string(), text: z.string() });
export const NotedFact = Fact.extend({ kind: z.union([FactKind, z.literal('said')]) });
export type NotedFact = z.infer<typeof NotedFact>;

export const LASTING: (LineKind | undefined)[] = ['fact', 'preference', 'correction', 'decision'];

/**
 * Drops what the conversation does not support. What only the agent said is kept as an event: otherwise a
 * memory that the agent repeated would come back as news, and be promoted again.
 */
export function grounded(facts: NotedFact[], messages: HistoryMessage[]): NotedFact[] {
  const termsBy = (author: HistoryMessage['author']) =>
    keyTermsOf(messages.flatMap((one) => (one.author === author ? wordsOf(one) : [])).join('\n'));
  const [user, agent] = [termsBy('user'), termsBy('assistant')];
  return facts.slice(0, MAX_FACTS).flatMap((fact) => {
    const terms = [...keyTermsOf(fact.text)].filter((term) => term !== 'user');
    if (!terms.some((term) => user.has(term) || agent.has(term))) return [];
    const fromUser = terms.filter((term) => user.has(term)).length >= terms.length * GROUNDED_SHARE;
    return [fromUser || !LASTING.includes(fact.kind) ? fact : { ...fact, kind: 'event' }];
  });
}

export interface Filing {
  facts: NotedFact[];
  session: string;
  date: string;
  typed: boolean;
  /** Throws if writing must stop. */
  assertFree(): Promise<void>;
}

/** Appends facts to the day's note and the typed files. Doing it again adds nothing. */
export async function fileFacts(
  workspace: Workspace,
  settings: Settings,
  { facts, session, date, typed, assertFree }: Filing,
): Promise<void> {
  const note = await writableNote(workspace, date);
  const append = async (path: string, title: string, lines: NoteLine[]) => {
    if (lines.length === 0) return;
    await revise(workspace, path, { author: 'flush' }, async (text) => {
      await assertFree();
      return inThread(workspace.user, appending, { text, title, lines });
    });
  };

  await append(
    note,
    date,
    facts.map((fact) => ({ ...fact, sources: [sessionSource(session)] })),
  );
  if (!typed) return;

  const files: [LineKind, string, string][] = [
    ['decision', `.memory/decisions/${date}.md`, `Decisions of ${date}`],
    ['correction', '.memory/feedback.md', 'Feedback'],
    ['entity', '.memory/entities.md', 'Entities'],
  ];
  for (const [kind, path, title] of files) {
    const lines = facts
      .filter((fact) => fact.kind === kind)
      .map((fact) => ({ ...fact, sources: [note, sessionSource(session)] }));
    await unlessUnwritable(workspace, () => append(path, title, lines));
  }
  if (facts.some((fact) => files.some(([kind]) => kind === fact.kind)))
    await unlessUnwritable(workspace, () => pointToTypedFiles(workspace, settings));
}

/** If the day's note is not Unicode text, it is left as it is, and the facts go in a note beside it. */
async function writableNote(workspace: Workspace, date: string): Promise<string> {
  const file = await workspace.read(dailyNote(date));
  return file && decodeText(file.body)?.damaged !== false ? dailyNote(`${date}-more`) : dailyNote(date);
}

/** Adds a pointer to the typed files to MEMORY.md, if it has none and there is room. The template already has one. */
async function pointToTypedFiles(workspace: Workspace, { promptBudget }: Settings): Promise<void> {
  const files = await readPromptFiles(workspace);
  const memory = files.find(({ name }) => name === 'MEMORY.md');
  if (memory?.problem) return;
  const path = memory?.path ?? 'MEMORY.md';
  await revise(workspace, path, { author: 'flush' }, (text) => {
    const pointing = text.includes('.memory/') ? text : withSection(text, 'Typed memory', [pointer.trim()]);
    return overBudget(files, path, pointing.length, promptBudget) ? text : pointing;
  });
}
