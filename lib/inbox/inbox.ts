import { z } from 'zod';
import { scrubRecords } from '../erasure/scrub-records.ts';
import type { Feature, RunContext } from '../runs/feature.ts';
import { withoutSilence } from '../runs/silence.ts';
import { defineTool, refusal } from '../runs/tool.ts';
import { callsMade } from '../runs/transcript.ts';
import { deliveryJob } from './deliver.ts';
import {
  InboxRecord,
  inboxOf,
  MAX_TEXT_CHARS,
  type Parcel,
  ParcelRecord,
  parcelsOf,
  post,
} from './parcels.ts';

const MAX_MESSAGES_IN_A_RUN = 5;

const Input = z.object({ message: z.string().max(MAX_TEXT_CHARS) });

const message = defineTool({
  name: 'message',
  description: 'Send the user a message from the background. In a chat, just reply.',
  input: Input,
  effect: 'write',
  output: 'trusted',
  async run(input, { user, errand, runId, journal, trust }) {
    const text = withoutSilence(input.message);
    const sent = messagesSent({ journal, runId });
    if (text === '') return { content: 'There was nothing to say, so nothing was sent.' };
    if (sent.includes(text)) return { content: 'You have sent that already, so it was not sent again.' };
    if (sent.length >= MAX_MESSAGES_IN_A_RUN)
      return refusal(`A run may send ${MAX_MESSAGES_IN_A_RUN} messages. This one was not sent.`);
    return {
      content: 'Sent.',
      writes: [post(user, { ...errand.replyTo, kind: 'message', text, trust, runId })],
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
  jobs: [deliveryJob],

  async onForget({ user, agent, session, scrub }) {
    const scrubbed = <T extends Parcel>(item: T) =>
      item.session === session ? undefined : { ...item, text: scrub(item.text) };
    await scrubRecords(user, ParcelRecord, parcelsOf(agent), scrubbed);
    await scrubRecords(user, InboxRecord, inboxOf(agent), scrubbed);
  },
};
