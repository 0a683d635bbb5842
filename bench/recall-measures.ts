import { readFileSync } from 'node:fs';
import { HOUR, MINUTE } from '../lib/platform/clock.ts';
import type { Asker, Shown } from './asking.ts';
import {
  BUDGET_CHARS,
  coverage,
  evidenceLines,
  type LabelledSet,
  mean,
  noteRecall,
  percent,
  Results,
} from './labelled-sets.ts';

export const OFF_TOPIC = readFileSync(new URL('off-topic.txt', import.meta.url), 'utf8')
  .split('\n')
  .filter((line) => line !== '' && !line.startsWith('#'));

/** Each workspace is asked about this many of the next one's questions. */
const FOREIGN_QUESTIONS = 30;

/** A workspace, and the agent that holds its files. */
export type Loaded = LabelledSet & { agent: string };

type Asked = Shown & { wanted: string[] };

const shareOf = (asked: Asked[], has: (turn: Asked, line: string) => boolean) =>
  percent(asked.map((turn) => mean(turn.wanted.map((line) => Number(has(turn, line))))));

function describe(asked: Asked[]): string {
  const chars = (part: 'recalled' | 'context') => Math.round(mean(asked.map((turn) => turn[part].length)));
  return [
    `coverage ${shareOf(asked, ({ context, recalled }, line) => (context + recalled).includes(line))}`,
    `${shareOf(asked, ({ context }, line) => context.includes(line))} of it from the context`,
    `${chars('recalled')} characters recalled and ${chars('context')} of context`,
    `${asked.length} questions, ${asked.filter(({ degraded }) => degraded).length} degraded`,
  ].join('; ');
}

/** Asks each question as the first message of a session. */
export async function inTurn(asker: Asker, sets: Loaded[]): Promise<string> {
  const all: Asked[][] = [];
  for (const { agent, files, queries } of sets) {
    const asked: Asked[] = [];
    for (const { query, evidence } of queries)
      asked.push({ ...(await asker.askOnce(agent, query)), wanted: evidenceLines(evidence, files) });
    all.push(asked);
  }
  const each = all.map((asked) => shareOf(asked, ({ recalled }, line) => recalled.includes(line)));
  return `${describe(all.flat())}; by workspace ${each.join(', ')}`;
}

/** The share of messages that get notes which they do not need. */
export async function offTopic(asker: Asker, sets: Loaded[]): Promise<string> {
  const noted: Record<string, number[]> = { 'tuned on': [], 'held out': [], "another's questions": [] };
  for (const [index, { agent }] of sets.entries()) {
    const ask = async (kind: string, text: string) =>
      noted[kind]?.push(Number((await asker.askOnce(agent, text)).recalled !== ''));
    for (const [place, text] of OFF_TOPIC.entries()) await ask(place % 2 ? 'held out' : 'tuned on', text);
    const others = sets.length > 1 ? (sets[(index + 1) % sets.length]?.queries ?? []) : [];
    const step = Math.ceil(others.length / FOREIGN_QUESTIONS);
    for (const { query } of others.filter((_, place) => place % step === 0))
      await ask("another's questions", query);
  }
  return Object.entries(noted)
    .filter(([, shares]) => shares.length > 0)
    .map(([kind, shares]) => `${kind} ${percent(shares)}% of ${shares.length}`)
    .join('; ');
}

export async function bySearch(asker: Asker, sets: Loaded[]): Promise<string> {
  const [covered, notes]: [number[], number[]] = [[], []];
  for (const { agent, files, queries } of sets) {
    for (const { query, evidence } of queries) {
      const path = `/v1/agents/${agent}/memory/search?maxChars=${BUDGET_CHARS}&q=${encodeURIComponent(query)}`;
      const { items } = Results.parse(await asker.call('GET', path));
      covered.push(coverage(items, evidence, files));
      notes.push(noteRecall(items, evidence));
    }
  }
  return `coverage ${percent(covered)}; note recall ${percent(notes)}; ${covered.length} questions`;
}

/**
 * Plays each note as that day's chat in the main session, its lines being the user's and the agent's in turn. A
 * question is asked at the end of the day of its last evidence, or of a later one.
 */
export async function asChat(start: () => Promise<Asker>, sets: LabelledSet[]): Promise<string> {
  const asked: Asked[] = [];
  for (const { files, queries } of sets) {
    const asker = await start();
    const days = Object.keys(files).sort();
    const dayOf = ({ evidence }: LabelledSet['queries'][number], index: number) => {
      const earliest = Math.max(...evidence.map(({ path }) => days.indexOf(path)));
      return days[earliest + (index % (days.length - earliest))];
    };
    try {
      for (const path of days) {
        await asker.passUntil(Date.parse(/\d{4}-\d\d-\d\d/.exec(path)?.[0] ?? '') + 12 * HOUR || 0);
        if (path === days[0]) await asker.load('chat', {});
        await play(asker, files[path] ?? '');
        for (const { query, evidence } of queries.filter((one, index) => dayOf(one, index) === path))
          asked.push({ ...(await asker.say('chat', query, 'OK')), wanted: evidenceLines(evidence, files) });
      }
    } finally {
      await asker.stop();
    }
  }
  return describe(asked);
}

async function play(asker: Asker, note: string): Promise<void> {
  const lines = note.split('\n').filter((line) => line.trim() !== '');
  for (let index = 0; index < lines.length; index += 2) {
    await asker.say('chat', lines[index] ?? '', lines[index + 1] ?? 'OK');
    await asker.pass(MINUTE);
  }
}
