import { z } from 'zod';
import { scrubRecords } from '../erasure/scrub-records.ts';
import type { Feature, RunContext } from '../runs/feature.ts';
import { WAKE } from '../runs/kinds.ts';
import { OVER_BUDGET } from '../runs/run.ts';
import { withoutSilence } from '../runs/silence.ts';
import { defineTool, refusal } from '../runs/tool.ts';
import { callsMade } from '../runs/transcript.ts';
import { shownUrls } from '../runs/urls.ts';
import { shortened } from '../workspace/text.ts';
import { deliveryJob, releaseJob } from './deliver.ts';
import {
  HeldRecord,
  heldOf,
  InboxRecord,
  inboxOf,
  MAX_TEXT_CHARS,
  type Parcel,
  ParcelRecord,
  parcelsOf,
  post,
} from './parcels.ts';
import { pushesOf, pushJob, pushOf } from './push.ts';
import { noteAlert } from './repeats.ts';

const MAX_MESSAGES_IN_A_RUN = 5;

const Input = z.object({ message: z.string().max(MAX_TEXT_CHARS) });

const message = defineTool({
  name: 'message',
  description: 'Send the user a message from the background. In a chat, just reply.',
  input: Input,
  effect: 'write',
  output: 'trusted',
  async run(input, { user, agent, errand, runId, journal, trust }) {
    const text = withoutSilence(input.message);
    const sent = messagesSent({ journal, runId });
    if (text === '') return { content: 'There was nothing to say, so nothing was sent.' };
    if (sent.includes(text)) return { content: 'You have sent that already, so it was not sent again.' };
    if (sent.length >= MAX_MESSAGES_IN_A_RUN)
      return refusal(`A run may send ${MAX_MESSAGES_IN_A_RUN} messages. This one was not sent.`);
    const noted = errand.sends === 'news' ? await noteAlert(user, agent, text) : [];
    if (!noted)
      return refusal(
        'Not sent: the user was told this within the last day. Say it again only when something has changed.',
      );
    return {
      content: 'Sent.',
      writes: [
        ...noted,
        post(
          user,
          { ...errand.replyTo, kind: 'message', text, trust, runId, wanted: errand.sends === 'wanted' },
          shownUrls(journal),
        ),
      ],
    };
  },
});

export function messagesSent({ journal, runId }: Pick<RunContext, 'journal' | 'runId'>): string[] {
  const calls = callsMade(journal, runId).filter(({ name }) => name === message.name);
  return [...new Set(calls.flatMap(({ input }) => withoutSilence(Input.parse(input).message) || []))];
}

/** How a background run speaks to the owner. */
export const inbox: Feature = {
  name: 'inbox',
  tools: [message],
  jobs: [deliveryJob, releaseJob, pushJob],

  async afterRun({ user, agent, session, kind, errand, runId, outcome, reply, messages, trust }) {
    // A phone may have gone to sleep while it waited.
    if (!kind.background) {
      const text = outcome.status === 'failed' ? outcome.error.message : reply;
      return {
        writes:
          text === '' ? [] : await pushOf(user, { id: runId, agent, session, kind: 'reply', text, trust }),
      };
    }
    // Other kinds have a record of their own to fail on.
    if (kind.name !== WAKE.name || outcome.status !== 'failed' || outcome.error.code === OVER_BUDGET)
      return undefined;
    const about = shortened(messages[0]?.text.split('\n\n').slice(1).join('\n') ?? '', 500);
    const text = `Work in the background failed. ${outcome.error.message}\n${about}`;
    return { writes: [post(user, { ...errand.replyTo, kind: 'notice', text, trust, runId })] };
  },

  async onForget({ user, agent, session, scrub }) {
    const scrubbed = <T extends Parcel>(item: T) =>
      item.session === session ? undefined : { ...item, text: scrub(item.text) };
    await scrubRecords(user, ParcelRecord, parcelsOf(agent), scrubbed);
    await scrubRecords(user, HeldRecord, heldOf(agent), scrubbed);
    await user.records.purge(pushesOf(agent));
    await scrubRecords(user, InboxRecord, inboxOf(agent), scrubbed);
  },
};
