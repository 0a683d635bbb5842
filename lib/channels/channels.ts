import type { Write } from '../platform/record-type.ts';
import type { EndContext, Feature } from '../runs/feature.ts';
import { openApprovals } from '../trust/approvals.ts';
import type { Channel } from './channel.ts';
import { listLinks } from './links.ts';
import { relay, relaysOf } from './relay.ts';
import { relayJob } from './send.ts';
import { telegram } from './telegram/telegram.ts';

export const CHANNELS: Channel[] = [telegram];

/** A chat service shows no run's status, so silence there looks like work that is still going on. */
const NO_WORDS = 'The agent finished without a reply.';
const CANCELLED = 'That was cancelled before there was a reply.';

/** Answers a message where it came from. What is sent unasked is relayed as it enters the inbox. */
export const channels: Feature = {
  name: 'channels',
  jobs: [relayJob(CHANNELS)],
  checks: [
    {
      name: 'channels',
      async problem({ user }) {
        const failing = (await listLinks(user)).find(({ value }) => value.problem)?.value;
        return failing && `The last message to ${failing.channel} was not sent. ${failing.problem}`;
      },
    },
  ],

  afterRun: async (context) => ({
    writes: answer(context, context.reply.trim() ? context.reply : await inPlaceOfReply(context)),
  }),
  onAbandon: (context) => answer(context, ''),
  onForget: ({ user, agent }) => user.records.purge(relaysOf(agent)),
};

/** Empty where the chat is sent something else: the failure, or a call to approve. */
async function inPlaceOfReply({ user, agent, runId, via, outcome }: EndContext): Promise<string> {
  if (!via || outcome.status === 'failed') return '';
  if (outcome.status === 'cancelled') return CANCELLED;
  const open = await openApprovals(user, agent);
  return open.some(({ value }) => value.runId === runId && value.status === 'pending') ? '' : NO_WORDS;
}

function answer(
  { user, agent, session, via, outcome }: Pick<EndContext, 'user' | 'agent' | 'session' | 'via' | 'outcome'>,
  reply: string,
): Write[] {
  const text = [reply, outcome.status === 'failed' ? outcome.error.message : ''].filter(Boolean).join('\n\n');
  return via && text ? [relay(user, via, { agent, session }, { text })] : [];
}
