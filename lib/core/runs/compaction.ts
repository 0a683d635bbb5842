import { textOf, toolCallsOf } from '../../model/model.ts';
import { withoutCredentials } from '../../text/credentials.ts';
import { shortened } from '../../text/text.ts';
import { wordsOf } from '../messages/message.ts';
import { TOKENS_A_PAGE } from './attachments.ts';
import { briefingIn } from './briefing.ts';
import { carriedFrom } from './epochs.ts';
import type { Turn } from './head.ts';
import type { HistoryMessage } from './history.ts';
import {
  attachmentsIn,
  type Entry,
  type Journal,
  type Opening,
  openingOf,
  trustOf,
  type Utterance,
} from './journal.ts';
import { vouchedUrls } from './known-urls.ts';
import { notes } from './notes.ts';
import { shownFiles, systemPrompt } from './prompt.ts';
import { replyOf, startOf } from './transcript.ts';

/** An estimate for current models and English. A reply's own count replaces it as soon as there is one. */
const CHARS_PER_TOKEN = 2.5;

/** The share of the limit that the latest exchanges and the turn's latest work may each take after a compaction. */
const KEPT_SHARE = 0.08;
const MAX_KEPT_CHARS = 16_000;

/** With less than this share of the limit to summarise, compacting would free too little to be worth a call. */
const WORTHWHILE_SHARE = 0.25;
const RESULT_CHARS = 2000;
const MAX_SOURCES = 200;

/** Whether the context is over its limit, by a count that starts afresh with each epoch. */
export function needsCompaction(journal: Journal, turn: Turn, limitTokens: number): boolean {
  const counted = journal.findLastIndex(({ kind }) => kind === 'reply');
  const last = journal[counted];
  // Files have a limit of their own. Counting them would have a long PDF dropped at the first question about it.
  const pages = attachmentsIn(journal.slice(0, counted + 1)).reduce((sum, one) => sum + one.pages, 0);
  const tokens =
    (last?.kind === 'reply' ? last.contextTokens - pages * TOKENS_A_PAGE : 0) +
    tokensIn(journal.slice(counted + 1));
  if (tokens <= limitTokens) return false;

  const opening = { ...openingOf(journal), summary: undefined, carried: [], recap: undefined };
  return tokens - tokensIn([opening, ...messagesOf(journal, turn)]) > limitTokens * WORTHWHILE_SHARE;
}

export function tokensIn(entries: Journal): number {
  const sent = (entry: Entry) => {
    if (entry.kind === 'opening') return { ...entry, files: [], sources: [] };
    return entry.kind === 'message'
      ? { ...entry, message: wordsOf(entry.message), changedFiles: [], briefed: undefined }
      : entry;
  };
  return Buffer.byteLength(JSON.stringify(entries.map(sent))) / CHARS_PER_TOKEN;
}

/** The epoch as text for a summariser, oldest first. Being text, it has no tool pair to split. */
export function passagesOf(journal: Journal, turn: Turn): string[] {
  const start = startOf(journal, turn);
  return journal.flatMap((entry, index) => {
    // The turn's own messages are kept whole, so the summariser needs only their gist.
    if (entry.kind === 'message' && entry.message.automatic) return ['The user approved a held call.'];
    if (entry.kind === 'message')
      return [
        `User: ${index < start ? wordsOf(entry.message) : shortened(wordsOf(entry.message), RESULT_CHARS)}`,
      ];
    if (entry.kind === 'interruption') return [entry.note];
    if (entry.kind !== 'opening') return describeWork(entry);
    const carried = entry.carried.map(passageOf);
    return entry.recap ? [...carried, entry.recap] : carried;
  });
}

export const passageOf = ({ role, text }: Utterance) => `${role === 'user' ? 'User' : 'Agent'}: ${text}`;

export interface Compaction {
  journal: Journal;
  turn: Turn;
  /** The history of the epoch, before the turn. */
  history: HistoryMessage[];
  summary: string;
  limitTokens: number;
}

/**
 * The start of a new epoch in mid-turn: the summary, the latest exchanges, the turn's latest work as text,
 * and its messages word for word. Every tool call must have its result.
 */
export function compacted({ journal, turn, history, summary, limitTokens }: Compaction): Entry[] {
  const room = Math.min(limitTokens * CHARS_PER_TOKEN * KEPT_SHARE, MAX_KEPT_CHARS);
  const newest = newestWithin(history, room, (one) => wordsOf(one).length);
  const kept = newest.slice(newest[0]?.author === 'assistant' && !newest[0].unasked ? 1 : 0);
  const lines = journal.slice(startOf(journal, turn)).flatMap(describeWork);
  const work = newestWithin(lines, Math.max(room, 2 * RESULT_CHARS), (line) => line.length);

  const trust = trustOf(journal);
  const last = openingOf(journal).summary;
  const { system, standing = {} } = openingOf(journal);
  const sections = (isStanding: boolean) =>
    Object.fromEntries(
      Object.entries(briefingIn(journal)).filter(([title]) => title in standing === isStanding),
    );

  const opening: Opening = {
    ...systemPrompt(system[0] ?? '', [...shownFiles(journal).values()], sections(true)),
    briefed: sections(false),
    sources: [...vouchedUrls(journal)].slice(-MAX_SOURCES),
    kind: 'opening',
    tools: openingOf(journal).tools,
    summary: {
      text: summary,
      trust,
      ...(trust === 'untrusted' && {
        clean: digest(last?.trust === 'trusted' ? last.text : last?.clean, history, limitTokens),
      }),
    },
    carried: carriedFrom(kept, turn.runs[0].position),
    since: kept[0]?.position ?? turn.runs[0].position,
    recap: work.length > 0 ? notes.workSoFar(work.join('\n')) : undefined,
    saidSoFar: replyOf(journal, turn),
    trust,
  };
  return [opening, ...messagesOf(journal, turn)];
}

/** Stands in for a summary when the context is full and none can be made: the start of each of the user's messages. */
export function digest(earlier: string | undefined, history: HistoryMessage[], limitTokens: number): string {
  const room = Math.min(limitTokens * CHARS_PER_TOKEN * KEPT_SHARE, MAX_KEPT_CHARS / 2);
  const asked = history
    .filter(({ author, withdrawn, trust }) => author === 'user' && !withdrawn && trust === 'trusted')
    .filter(({ automatic }) => !automatic)
    .map((one) => `- ${shortened(wordsOf(one), 200)}`);
  const lines = newestWithin(asked, room, (line) => line.length);
  return [shortened(earlier ?? '', room), notes.unsummarised, ...lines]
    .filter(Boolean)
    .join('\n')
    .toWellFormed();
}

function messagesOf(journal: Journal, turn: Turn): Entry[] {
  return journal.slice(startOf(journal, turn)).filter(({ kind }) => kind === 'message');
}

function describeWork(entry: Entry): string[] {
  // A credential that has been cut short is no longer known by its shape, so it is left out first.
  const gist = (text: string) => shortened(withoutCredentials(text), RESULT_CHARS);
  if (entry.kind === 'result')
    return [`Result: ${gist(entry.content)}${entry.pictures ? ` ${notes.pictureGone}` : ''}`];
  if (entry.kind !== 'reply') return [];
  const text = withoutCredentials(textOf(entry.content));
  const calls = toolCallsOf(entry.content).map(({ name, input }) => {
    return `Agent called ${name} ${gist(JSON.stringify(input))}`;
  });
  return text ? [`Agent: ${text}`, ...calls] : calls;
}

function newestWithin<T>(items: T[], budget: number, sizeOf: (item: T) => number): T[] {
  let left = budget;
  const firstDropped = items.findLastIndex((item) => {
    left -= sizeOf(item);
    return left < 0;
  });
  return items.slice(firstDropped + 1);
}
