import type { Write } from '../platform/record-type.ts';
import type { EndContext, Feature } from '../runs/feature.ts';
import type { Channel } from './channel.ts';
import { listLinks } from './links.ts';
import { relay, relaysOf } from './relay.ts';
import { relayJob } from './send.ts';
import { telegram } from './telegram/telegram.ts';

export const CHANNELS: Channel[] = [telegram];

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

  afterRun: async (context) => ({ writes: answer(context, context.reply) }),
  onAbandon: (context) => answer(context, ''),
  onForget: ({ user, agent }) => user.records.purge(relaysOf(agent)),
};

function answer(
  { user, agent, session, via, outcome }: Pick<EndContext, 'user' | 'agent' | 'session' | 'via' | 'outcome'>,
  reply: string,
): Write[] {
  const text = [reply, outcome.status === 'failed' ? outcome.error.message : ''].filter(Boolean).join('\n\n');
  return via && text ? [relay(user, via, { agent, session }, { text })] : [];
}
