import { type Attachment, toParts } from '../core/messages/message.ts';
import { openApprovals } from '../core/questions/approvals.ts';
import type { EndContext } from '../core/runs/contexts.ts';
import type { Trust } from '../core/workspace/labels.ts';
import type { Write } from '../platform/record-type.ts';
import { ownMessage } from './channel.ts';
import { relay } from './relay.ts';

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
  return via && (text || files.length > 0) ? [relay(user, via, { agent, session }, message)] : [];
}
