import { isDeepStrictEqual } from 'node:util';
import { type ToolDefinition, textOf, toolCallsOf } from '../model/model.ts';
import { HOUR } from '../platform/clock.ts';
import { shortened } from '../workspace/text.ts';
import type { Epoch, Turn } from './head.ts';
import { type Entry, type Journal, type Opening, openingOf, trustOf, type Utterance } from './journal.ts';
import { notes } from './notes.ts';
import { shownFiles, withFiles } from './prompt.ts';

const IDLE_MS = 4 * HOUR;

/** How much of the conversation a new epoch starts with. */
const CARRIED_CHARS = 60_000;
const CARRIED_CHARS_WHEN_FULL = 8000;
const UTTERANCE_CHARS = 8000;
const RESULT_CHARS = 2000;
const WORK_CHARS = 16_000;

export function epochIsOver(
  epoch: Epoch | null,
  journal: Journal,
  tools: ToolDefinition[],
  now: number,
): boolean {
  if (!epoch || epoch.spoiled || now - epoch.activeAt >= IDLE_MS) return true;
  return !isDeepStrictEqual(openingOf(journal).tools, tools);
}

/** The end of the conversation as plain words. Thinking, tool calls and old notes stay behind. */
export function carryOver(journal: Journal, maxChars = CARRIED_CHARS): Utterance[] {
  const withdrawn = journal.flatMap((entry) => (entry.kind === 'interruption' ? entry.withdrawn : []));
  let speaking = true;
  const all = journal.flatMap((entry) => {
    if (entry.kind === 'message') speaking = !withdrawn.includes(entry.runId);
    return speaking ? utterancesOf(entry) : [];
  });
  const kept = newestWithin(all, maxChars, ({ text }) => text.length);
  if (kept.length === all.length) return kept;
  return [{ role: 'user', text: notes.wrap(notes.earlierOmitted), trust: 'trusted' }, ...kept];
}

function utterancesOf(entry: Entry): Utterance[] {
  const say = (role: Utterance['role'], text: string) =>
    text.trim() === '' ? [] : [{ role, text: shortened(text, UTTERANCE_CHARS), trust: entry.trust }];
  if (entry.kind === 'opening') return entry.carried;
  if (entry.kind === 'message') return say('user', entry.text);
  if (entry.kind === 'interruption') return say('user', notes.wrap(entry.note));
  return entry.kind === 'reply' ? say('assistant', textOf(entry.content)) : [];
}

/**
 * A new epoch for a turn that has filled the context: the same prompt, a little of the conversation, the
 * turn's latest work as text, and its messages word for word. Every tool call must have its result.
 */
export function shrink(journal: Journal, turn: Turn): Entry[] {
  const isOurs = (entry: Entry) => entry.kind === 'message' && turn.runs.some(({ id }) => id === entry.runId);
  const start = journal.findIndex(isOurs);
  const work = newestWithin(journal.slice(start).flatMap(describeWork), WORK_CHARS, (line) => line.length);
  const opening: Opening = {
    ...withFiles([...shownFiles(journal).values()]),
    kind: 'opening',
    tools: openingOf(journal).tools,
    carried: carryOver(journal.slice(0, start), CARRIED_CHARS_WHEN_FULL),
    recap: notes.shrunk(work.join('\n')),
    trust: trustOf(journal),
  };
  return [opening, ...journal.filter(isOurs)];
}

function describeWork(entry: Entry): string[] {
  if (entry.kind === 'result') return [`Result: ${shortened(entry.content, RESULT_CHARS)}`];
  if (entry.kind !== 'reply') return [];
  const said = textOf(entry.content);
  const calls = toolCallsOf(entry.content).map(
    ({ name, input }) => `You called ${name} ${JSON.stringify(input)}`,
  );
  return [...(said ? [`You said: ${said}`] : []), ...calls].map((line) => shortened(line, RESULT_CHARS));
}

function newestWithin<T>(items: T[], budget: number, sizeOf: (item: T) => number): T[] {
  let left = budget;
  const firstDropped = items.findLastIndex((item) => {
    left -= sizeOf(item);
    return left < 0;
  });
  return items.slice(firstDropped + 1);
}
