import { isDeepStrictEqual } from 'node:util';
import type { ToolDefinition } from '../../model/model.ts';
import { HOUR, MINUTE } from '../../platform/clock.ts';
import { isBackground } from '../../platform/platform.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { filesOf, withWords, wordsOf } from '../messages/message.ts';
import type { Trust } from '../workspace/labels.ts';
import { isWorthShrinking } from './cold-epoch.ts';
import type { Epoch, Head } from './head.ts';
import { type HistoryMessage, historyBetween } from './history.ts';
import { type Journal, type Opening, openingOf, type Utterance } from './journal.ts';
import type { SessionRef } from './keys.ts';
import { notes } from './notes.ts';
import { asPointer, requestsBehind, withPointers } from './pointers.ts';
import { cleanSummary, latestSummary } from './summaries.ts';

const IDLE_MS = 4 * HOUR;
const MAX_TAINT_MS = 12 * HOUR;
const MAX_DELIVERIES_SHOWN = 10;

/** A message that comes sooner than this after another is taken to go on from it. */
const PAUSE_MS = 15 * MINUTE;

/** What an epoch knows of the conversation before it. */
export type Past = Pick<Opening, 'summary' | 'carried' | 'since'>;

/** What to show a context, by its label. One that is tainted already loses nothing by seeing untrusted text. */
export type ByTrust<T> = Record<Trust, T>;

export function epochIsOver(
  epoch: Epoch | null,
  journal: Journal,
  tools: ToolDefinition[],
  now: number,
): boolean {
  if (!epoch || epoch.spoiled || now - epoch.activeAt >= IDLE_MS) return true;
  if (isWorthShrinking(journal, now - epoch.activeAt)) return true;
  // Otherwise a conversation that never rests would stay tainted for ever.
  if (now - (epoch.taintedAt ?? now) >= MAX_TAINT_MS && now - epoch.activeAt >= PAUSE_MS) return true;
  return !isDeepStrictEqual(openingOf(journal).tools, tools);
}

/**
 * The past for an epoch that opens at a message: the last summary, and all that was said since, as plain
 * words. Thinking, tool calls and old notes stay behind. So does all that is untrusted, if the epoch can start clean.
 */
export async function pastBefore(
  {
    user,
    ref,
    head,
    journal,
  }: { user: UserScope; ref: SessionRef; head: Pick<Head, 'epoch' | 'heard'>; journal: Journal },
  position: number,
): Promise<{ past: ByTrust<Past>; restarted?: true }> {
  const { summary: last, since } = head.epoch
    ? await latestSummary(user, ref, head.epoch, journal)
    : { summary: undefined, since: position };
  const all = await historyBetween(user, ref, since, position);
  const exchanges = all.filter(({ unasked }) => !unasked);

  // Two turns in a row were refused, so the trouble is in what came before them.
  const failedTurns = new Set(
    exchanges.slice(exchanges.findLastIndex(({ withdrawn }) => !withdrawn) + 1).map(({ turn }) => turn),
  );
  if (failedTurns.size >= 2 && head.epoch?.spoiled) {
    const none = { carried: [], since: position };
    return { past: { trusted: none, untrusted: none }, restarted: true };
  }

  const summary = cleanSummary(last);
  const carried = carriedFrom(withPointers(ref, all), head.heard);
  const whole = {
    summary: last,
    carried: carriedFrom(
      all.map((one) => markedIfForwarded(ref, one)),
      head.heard,
    ),
    since,
  };
  return { past: { trusted: { summary, carried, since }, untrusted: whole } };
}

function markedIfForwarded({ session }: SessionRef, message: HistoryMessage): HistoryMessage {
  const isForwarded = message.author === 'user' && message.trust === 'untrusted' && !isBackground(session);
  return isForwarded ? withWords(message, `${notes.wrap(notes.forwarded)}\n${wordsOf(message)}`) : message;
}

/**
 * Turns history into the text that an epoch carries. What was delivered since the user's last message is left out: it
 * is shown with their next one.
 */
export function carriedFrom(history: HistoryMessage[], heard: number): Utterance[] {
  const latest = history
    .filter(({ unasked, position }) => unasked && position < heard)
    .slice(-MAX_DELIVERIES_SHOWN);
  return history.filter((one) => !one.unasked || latest.includes(one)).flatMap(utterancesOf);
}

function utterancesOf(message: HistoryMessage): Utterance[] {
  const { author: role, trust, withdrawn, interruption, unasked } = message;
  const [text, paths] = [wordsOf(message), filesOf(message).map(({ path }) => path)];
  if (unasked) return [{ role: 'user', text: notes.wrap(deliveryNote(message)), trust }];
  const attached = role === 'user' && paths.length > 0 ? `\n${notes.attached(paths)}` : '';
  const words: Utterance[] =
    withdrawn || text.trim() === '' ? [] : [{ role, text: text.toWellFormed() + attached, trust }];
  // In the agent's own words, the note would teach the model to write it instead of calling `attach`.
  if (role === 'assistant' && !withdrawn && paths.length > 0)
    words.push({ role: 'user', text: notes.wrap(notes.sent(paths)), trust });
  return interruption ? [...words, { role: 'user', text: notes.wrap(interruption), trust }] : words;
}

function deliveryNote(message: HistoryMessage): string {
  const paths = filesOf(message).map(({ path }) => path);
  return notes.delivered(wordsOf(message)) + (paths.length > 0 ? `\n${notes.sent(paths)}` : '');
}

/** A turn's question about its held calls, and its reply after a decision, tell the owner what its journal has. */
const RETELLINGS = new Set<HistoryMessage['kind']>(['approval', 'result']);

export interface DeliveryNote {
  text: string;
  trust: Trust;
  /** A context that holds this turn knows already what was delivered. */
  ofTurn?: string;
}

export function withoutRetellings(
  delivered: ByTrust<DeliveryNote[]>,
  journal: Journal,
): ByTrust<DeliveryNote[]> {
  const isNews = ({ ofTurn }: DeliveryNote) =>
    !journal.some((entry) => entry.kind === 'message' && entry.message.id === ofTurn);
  return { trusted: delivered.trusted.filter(isNews), untrusted: delivered.untrusted.filter(isNews) };
}

/**
 * Notes on what background runs have put in the conversation since the model last heard from the user. A
 * clean context gets only a pointer to an untrusted one, unless the message answers it: by saying so, or by coming
 * straight after it.
 */
export async function deliveriesBefore(
  { user, ref, head }: { user: UserScope; ref: SessionRef; head: Pick<Head, 'heard'> },
  position: number,
  replyTo: number | undefined,
): Promise<ByTrust<DeliveryNote[]>> {
  const since = Math.max(head.heard + 1, position - MAX_DELIVERIES_SHOWN);
  const older =
    replyTo !== undefined && replyTo < since ? await historyBetween(user, ref, replyTo, replyTo + 1) : [];
  const delivered = [...older, ...(await historyBetween(user, ref, since, position))].filter(
    ({ unasked }) => unasked,
  );

  const isAnswered = (one: HistoryMessage) =>
    replyTo === undefined
      ? one.position === position - 1 && user.clock.now() - one.createdAt < PAUSE_MS
      : one.position === replyTo;
  const hidden = delivered.filter((one) => one.trust === 'untrusted' && !isAnswered(one));
  const requests = await requestsBehind(user, ref, hidden);

  const hasMore = since > head.heard + 1 && delivered.length > 0;
  const notesOn = (messages: HistoryMessage[]) => [
    ...(hasMore ? [{ text: notes.moreDelivered, trust: 'trusted' as const }] : []),
    ...messages.map((one) => ({
      text: deliveryNote(one) + (one.position === replyTo ? `\n${notes.answering}` : ''),
      trust: one.trust,
      ofTurn: one.position !== replyTo && RETELLINGS.has(one.kind) ? one.runId : undefined,
    })),
  ];
  return {
    trusted: notesOn(delivered.map((one) => (hidden.includes(one) ? asPointer(ref, one, requests) : one))),
    untrusted: notesOn(delivered),
  };
}
