import { type Attachment, toParts, voiceNotesOf, wordsOf } from '../core/messages/message.ts';
import { openApprovals } from '../core/questions/approvals.ts';
import type { EndContext, WakeContext } from '../core/runs/contexts.ts';
import { RECURRING_NOTICES } from '../core/runs/notice.ts';
import type { Trust } from '../core/workspace/labels.ts';
import type { Write } from '../platform/record-type.ts';
import { clipped } from '../text/text.ts';
import { ownMessage } from './channel.ts';
import { relay, tell } from './relay.ts';

/** The app has the whole of a longer transcript. */
const MAX_TRANSCRIPT_CHARS = 1500;

/** `inPlaceOfReply` speaks for an empty reply. */
const UNSENT = new Set<string>([...RECURRING_NOTICES, 'empty_reply']);

/** What code has to tell a chat about a turn, such as what it saved. */
export function noticesFor({ notices }: EndContext): string[] {
  return [...new Set(notices.filter(({ code }) => !UNSENT.has(code)).map(({ message }) => message))];
}

/** The message is apart from the reply and is not read as Markdown, so that a tainted reply cannot hide it. */
export function relayNotices({ user, agent, session, via, trust }: EndContext, texts: string[]): Write[] {
  return texts.length > 0
    ? via.map((to) => tell(user, to, { agent, session }, texts.join('\n\n'), { trust }))
    : [];
}

/** Shows the chat what was heard in a voice note as its turn begins, so that a mishearing can be stopped. */
export function relayTranscript({ user, agent, session, via, message }: WakeContext): Write[] {
  if (!via || voiceNotesOf(message).length === 0) return [];
  const text = `🎙 ${clipped(wordsOf(message), MAX_TRANSCRIPT_CHARS)}`;
  return [tell(user, via, { agent, session }, text, { trust: message.trust })];
}

/**
 * The text to send when a run has no reply: a chat service shows no run's status, so silence there looks like work
 * that is still going on. It is empty if the chat gets a failure, files or an approval request instead.
 */
export async function inPlaceOfReply({
  user,
  agent,
  runId,
  via,
  outcome,
  files,
  words,
}: EndContext): Promise<string> {
  if (via.length === 0 || outcome.status === 'failed' || files.length > 0) return '';
  if (outcome.status === 'cancelled') return words.say('channel.cancelled');
  const open = await openApprovals(user, agent);
  return open.some(({ value }) => value.runId === runId && value.status === 'pending')
    ? ''
    : words.say('channel.no_reply');
}

export function answer(
  {
    user,
    agent,
    session,
    runId,
    via,
    outcome,
  }: Pick<EndContext, 'user' | 'runId' | 'agent' | 'session' | 'via' | 'outcome'>,
  reply: string,
  trust: Trust,
  files: Attachment[] = [],
): Write[] {
  const text = [reply, outcome.status === 'failed' ? outcome.error.message : ''].filter(Boolean).join('\n\n');
  const message = { ...ownMessage(runId, text), parts: toParts(text, files), trust };
  return text.trim() || files.length > 0
    ? via.map((to) => relay(user, to, { agent, session, runId }, message))
    : [];
}
