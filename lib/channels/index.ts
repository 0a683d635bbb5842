import { defineFeature } from '../core/feature.ts';
import { DELIVERIES } from '../core/outbox/deliver.ts';
import { LinkRecord, listLinks, OwnerRecord, PairingRecord, unlink } from './links.ts';
import { OriginRecord, RelayRecord, relaysFor } from './relay.ts';
import { answer, inPlaceOfReply, noticesFor, relayNotices } from './replies.ts';
import { relayJob } from './send.ts';

export { type Button, CHANNELS, type Channel, type Incoming, type Sent } from './channel.ts';
export { receive, receivePress } from './receive.ts';

/**
 * What every chat service shares: pairing, and answering a message where it came from. Each service has a
 * subfolder.
 */
export default defineFeature({
  name: 'channels',
  uses: ['secrets', 'tenant'],
  jobs: [relayJob],
  runsInPause: true,
  records: [LinkRecord, OwnerRecord, PairingRecord, RelayRecord, OriginRecord],
  provides: [DELIVERIES.add(relaysFor)],
  routes: () => import('./routes.ts'),
  commands: () => import('./commands.ts'),

  checks: [
    {
      name: 'channels',
      async watch({ user }) {
        const failing = (await listLinks(user)).find(({ value }) => value.problem)?.value;
        return failing && `The last message to ${failing.channel} was not sent. ${failing.problem}`;
      },
    },
  ],

  async afterRun(context) {
    const notices = noticesFor(context);
    const reply = context.reply.trim() || notices.length > 0 ? context.reply : await inPlaceOfReply(context);
    return {
      writes: [...answer(context, reply, context.trust, context.files), ...relayNotices(context, notices)],
    };
  },

  onAbandon: (context) => answer(context, '', 'trusted'),

  async beforeDeleteAccount(user) {
    for (const { value } of await listLinks(user)) await unlink(user, value.channel);
  },
});
