import type { Feature } from '../runs/feature.ts';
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

  async afterRun({ user, agent, session, via, outcome, reply }) {
    const text = [reply, outcome.status === 'failed' ? outcome.error.message : '']
      .filter(Boolean)
      .join('\n\n');
    return via && text ? { writes: [relay(user, via, { agent, session }, { text })] } : undefined;
  },

  onForget: ({ user, agent }) => user.records.purge(relaysOf(agent)),
};
