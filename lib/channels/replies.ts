import { type Attachment, toParts } from '../core/messages/message.ts';
import { openApprovals } from '../core/questions/approvals.ts';
import type { EndContext } from '../core/runs/contexts.ts';
import type { Trust } from '../core/workspace/labels.ts';
import type { Write } from '../platform/record-type.ts';
import { visible } from '../text/visible.ts';
import type { NoticeCode } from '../text/words.ts';
import { ownMessage } from './channel.ts';
import { relay } from './relay.ts';

/** These come with every turn for as long as their cause lasts. The app shows them, and a chat is spared them. */
const RECURRING: NoticeCode[] = [
  'fallback_model',
  'feature_failed',
  'handoff_failed',
  'prompt_file_unreadable',
  'prompt_truncated',
  'search_degraded',
  'summary_failed',
];

/** `inPlaceOfReply` speaks for an empty reply. */
const UNSENT = new Set<string>([...RECURRING, 'empty_reply']);

/** What code has to tell a chat about a turn, such as what it saved. */
export function noticesFor({ notices }: EndContext): string[] {
  return [...new Set(notices.filter(({ code }) => !UNSENT.has(code)).map(({ message }) => message))];
}

/** The message is apart from the reply and is not read as Markdown, so that a tainted reply cannot hide it. */
export function relayNotices(
  { user, agent, session, runId, via, trust }: EndContext,
  texts: string[],
): Write[] {
  const message = { ...ownMessage(runId, visible(texts.join('\n\n'))), trust, verbatim: true };
  return via && texts.length > 0 ? [relay(user, via, { agent, session }, message)] : [];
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
  if (!via || outcome.status === 'failed' || files.length > 0) return '';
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
  return via && (text.trim() || files.length > 0) ? [relay(user, via, { agent, session }, message)] : [];
}
