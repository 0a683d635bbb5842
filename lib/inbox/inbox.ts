import { z } from 'zod';
import type { Feature, RunContext } from '../runs/feature.ts';
import type { Journal } from '../runs/journal.ts';
import { WAKE } from '../runs/kinds.ts';
import { OVER_BUDGET } from '../runs/run.ts';
import { withoutSilence } from '../runs/silence.ts';
import { defineTool, refusal } from '../runs/tool.ts';
import { callsMade } from '../runs/transcript.ts';
import { shownUrls } from '../runs/urls.ts';
import { shortened } from '../workspace/text.ts';
import { deliveryJob, releaseJob } from './deliver.ts';
import { parcelScrubs } from './forget-parcels.ts';
import { MAX_TEXT_CHARS, post } from './parcels.ts';
import { pushesOf, pushJob, pushOf } from './push.ts';
import { type Alert, noteAlert } from './repeats.ts';

const MAX_MESSAGES_IN_A_RUN = 5;

const Input = z.object({
  message: z.string().max(MAX_TEXT_CHARS),
  item: z.string().optional().describe('In a heartbeat: the id of what it is about'),
  state: z.string().optional().describe("That item's state"),
});
type Input = z.infer<typeof Input>;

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
    const noted = errand.sends === 'news' ? await noteAlert(user, agent, alertOf(input, journal)) : [];
    if (!noted)
      return refusal(
        'Not sent: the user was told of this item in this state within the last day. If something has changed, give the new state.',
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

/** With no item and state, only the same words for the same occasion are a repeat. Each signal is an occasion of its own. */
function alertOf({ message: text, item, state }: Input, journal: Journal): Alert {
  if (item && state) return { item, state };
  const asked = journal.findLast((entry) => entry.kind === 'message');
  return {
    item: null,
    state: JSON.stringify([asked?.trust === 'trusted' ? asked.text : asked?.runId, text]),
  };
}

function messageCalls({ journal, runId }: Pick<RunContext, 'journal' | 'runId'>): Input[] {
  return callsMade(journal, runId)
    .flatMap(({ name, input }) => (name === message.name ? Input.parse(input) : []))
    .filter((input) => withoutSilence(input.message) !== '');
}

export function messagesSent(context: Pick<RunContext, 'journal' | 'runId'>): string[] {
  return [...new Set(messageCalls(context).map((input) => input.message.trim()))];
}

/** The item that each message of a run has named, or undefined for one that named none. */
export function itemsTold(context: Pick<RunContext, 'journal' | 'runId'>): (string | undefined)[] {
  return messageCalls(context).map(({ item }) => item || undefined);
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

  scrubs: parcelScrubs,
  onForget: ({ user, agent }) => user.records.purge(pushesOf(agent)),
};
