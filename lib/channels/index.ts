import { defineFeature } from '../core/feature.ts';
import { DELIVERIES } from '../core/outbox/deliver.ts';
import { ArrivalRecord } from './arrivals.ts';
import { intakeJob } from './intake.ts';
import { keepTyping } from './lines.ts';
import { chosenOf, LinkRecord, listLinks, OwnerRecord, PairingRecord, unlink } from './links.ts';
import { OriginRecord } from './origins.ts';
import { RelayRecord, relaysFor } from './relay.ts';
import { answer, inPlaceOfReply, noticesFor, relayNotices, relayTranscript } from './replies.ts';
import { SeenRecord } from './seen.ts';
import { relayJob } from './send.ts';

export {
  type Button,
  CHANNELS,
  type Channel,
  type Destination,
  type Incoming,
  locationText,
  type RemoteFile,
  type Sent,
} from './channel.ts';
export { COMMANDS } from './chat-commands.ts';
export { pairedChats } from './links.ts';
export { bodyAt, downloading, type NotSent, readFault, unanswered } from './outcomes.ts';
export { receive, receiveMissed, receivePress } from './receive.ts';
export { stayConnected } from './reconnect.ts';
export { assertSame, notSigned } from './signatures.ts';
export { type Limits, split } from './split.ts';
export { type Span, type Styled, spansOf, styler } from './styled.ts';

/**
 * What every chat service shares: pairing, and answering a message where it came from. Each service has a
 * subfolder.
 */
export default defineFeature({
  name: 'channels',
  uses: ['secrets', 'tenant'],
  jobs: [intakeJob, relayJob],
  runsInPause: true,
  records: [LinkRecord, OwnerRecord, PairingRecord, RelayRecord, OriginRecord, ArrivalRecord, SeenRecord],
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

  async inspect(user) {
    const links = (await listLinks(user)).map(({ value }) => value);
    return {
      channels: links.map(({ channel, agent, problem }) => ({
        channel,
        agent,
        notify: chosenOf(links)?.channel === channel,
        failing: problem !== null,
      })),
    };
  },

  onWake: async (context) => ({ writes: relayTranscript(context) }),
  whileAnswering: keepTyping,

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
