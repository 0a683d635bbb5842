import {
  type Block,
  isThinking,
  type ModelMessage,
  type ToolCall,
  textOf,
  toolCallsOf,
} from '../../model/model.ts';
import { unlessSilence } from '../../text/silence.ts';
import { filesOf, wordsOf } from '../messages/message.ts';
import type { Trust } from '../workspace/labels.ts';
import { describeBriefing } from './briefing.ts';
import { fold } from './fold.ts';
import type { Turn } from './head.ts';
import type { Entry, Journal } from './journal.ts';
import { sanitiser } from './known-urls.ts';
import { notes } from './notes.ts';

/** The journal as the API's messages. A longer journal extends what a shorter one gave, until something is dropped. */
export function toMessages(journal: Journal, attached = new Map<string, Block>()): ModelMessage[] {
  return attached.size === 0
    ? withoutFiles(journal)
    : journal.reduce<ModelMessage[]>((messages, entry) => extended(messages, entry, attached), []);
}

const withoutFiles = fold<ModelMessage[]>([], (messages, entry) => extended(messages, entry, new Map()));

function extended(messages: ModelMessage[], entry: Entry, attached: Map<string, Block>): ModelMessage[] {
  if (entry.kind !== 'thinking_dropped') return partsOf(entry, attached).reduce(joined, messages);
  return messages
    .map(({ role, content }) => ({ role, content: content.filter((block) => !isThinking(block)) }))
    .reduce(joined, []);
}

function joined(messages: ModelMessage[], { role, content }: ModelMessage): ModelMessage[] {
  const last = messages.at(-1);
  if (last?.role === role) return messages.with(-1, { role, content: [...last.content, ...content] });
  return content.length > 0 ? messages.concat({ role, content }) : messages;
}

function partsOf(entry: Entry, attached: Map<string, Block>): ModelMessage[] {
  const text = (words: string): Block => ({ type: 'text', text: words });
  switch (entry.kind) {
    case 'opening': {
      const note = (words?: string): ModelMessage[] =>
        words ? [{ role: 'user', content: [text(notes.wrap(words))] }] : [];
      const carried = entry.carried.map(({ role, text: words }) => ({ role, content: [text(words)] }));
      return [
        ...note(entry.summary && notes.summary(entry.summary.text)),
        ...carried,
        ...note(describeBriefing(entry.briefed ?? {}, true)),
        ...note(entry.recap),
      ];
    }
    case 'message': {
      const files = filesOf(entry.message).flatMap(({ path }) => attached.get(path) ?? []);
      const words = entry.message.automatic ? [] : [text(wordsOf(entry.message))];
      return [{ role: 'user', content: [text(notes.wrap(entry.notes.join('\n\n'))), ...files, ...words] }];
    }
    case 'reply':
      return [{ role: 'assistant', content: entry.content }];
    case 'result': {
      const { callId, isError } = entry;
      const result: Block = {
        type: 'tool_result',
        tool_use_id: callId,
        content: contentOf(entry, attached),
        ...(isError && { is_error: true }),
      };
      return [{ role: 'user', content: [result] }];
    }
    case 'interruption':
      return [{ role: 'user', content: [text(notes.wrap(entry.note))] }];
    case 'intent':
    case 'thinking_dropped':
      return [];
  }
}

function contentOf(
  { content, pictures = [] }: Extract<Entry, { kind: 'result' }>,
  attached: Map<string, Block>,
) {
  const images = pictures
    .flatMap(({ id }) => attached.get(id) ?? [])
    .filter((block) => block.type === 'image');
  const text = images.length < pictures.length ? `${content}\n${notes.pictureGone}` : content;
  return images.length > 0 ? [{ type: 'text' as const, text }, ...images] : text;
}

export interface OpenCall {
  call: ToolCall;
  /** The call's intent was saved, so its effect may have happened. */
  started: boolean;
  approved: boolean;
  /** The label of the context in which the call was composed. The results of the calls beside it came later. */
  trust: Trust;
}

/** The first call of the latest reply that has no result. Nothing else may be appended while there is one. */
export function openCall(journal: Journal): OpenCall | undefined {
  const index = journal.findLastIndex(({ kind }) => kind === 'reply');
  const reply = journal[index];
  if (reply?.kind !== 'reply') return undefined;

  const since = journal.slice(index + 1);
  const has = (kind: 'intent' | 'result', id: string) =>
    since.some((entry) => entry.kind === kind && entry.callId === id);
  const call = toolCallsOf(reply.content).find(({ id }) => !has('result', id));
  return (
    call && {
      call,
      started: has('intent', call.id),
      approved: reply.approved !== undefined,
      trust: reply.trust,
    }
  );
}

/** Counts the steps in a row, since the user last spoke, in which every tool call failed. */
export function failedStepsInARow(journal: Journal): number {
  const lastGood = journal.findLastIndex(
    (entry) => entry.kind === 'message' || (entry.kind === 'result' && !entry.isError),
  );
  const since = journal.slice(lastGood + 1);
  return since.filter((entry) => entry.kind === 'reply' && toolCallsOf(entry.content).length > 0).length;
}

/** The index of a turn's first message. It is past the end if the journal has been erased. */
export function startOf(journal: Journal, turn: Turn): number {
  const index = journal.findLastIndex(
    (entry) => entry.kind === 'message' && entry.message.id === turn.runs[0].id,
  );
  return index < 0 ? journal.length : index;
}

/** A reply's text as the user gets it. */
export function shownText(journal: Journal, reply: Extract<Entry, { kind: 'reply' }>): string {
  return sanitiser(
    journal.slice(0, journal.indexOf(reply)),
    reply.trust,
  )(unlessSilence(textOf(reply.content)));
}

/** All that the model has said in a turn, with a blank line between steps. */
export function replyOf(journal: Journal, turn: Turn): string {
  const start = startOf(journal, turn);
  const before = start === 1 && journal[0]?.kind === 'opening' ? journal[0].saidSoFar : undefined;
  const texts = journal
    .slice(start)
    .map((entry) => (entry.kind === 'reply' ? shownText(journal, entry) : ''));
  return [before, ...texts].filter((text) => text?.trim()).join('\n\n');
}

/** The calls of a turn that succeeded, oldest first. Those before a compaction are not among them. */
export function callsMade(journal: Journal, runId: string): ToolCall[] {
  const turn = journal.slice(
    journal.findLastIndex((entry) => entry.kind === 'message' && entry.message.id === runId) + 1,
  );
  const done = new Set(
    turn.flatMap((entry) => (entry.kind === 'result' && !entry.isError ? entry.callId : [])),
  );
  return turn
    .flatMap((entry) => (entry.kind === 'reply' ? toolCallsOf(entry.content) : []))
    .filter(({ id }) => done.has(id));
}

/** The entries from a run's message on. There are none if the epoch does not hold that message. */
export function entriesOfTurn(journal: Journal, runId: string): Journal {
  const start = journal.findLastIndex((entry) => entry.kind === 'message' && entry.message.id === runId);
  return start < 0 ? [] : journal.slice(start);
}

/** Whether nobody sent the message that began a turn. */
export function isAutomatic(journal: Journal, runId: string): boolean {
  return journal.some(
    (entry) => entry.kind === 'message' && entry.message.id === runId && entry.message.automatic,
  );
}

/** The words of the latest message in an epoch. */
export function lastRequestIn(journal: Journal): string {
  const entry = journal.findLast((one) => one.kind === 'message');
  return entry ? wordsOf(entry.message) : '';
}
