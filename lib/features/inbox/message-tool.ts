import { z } from 'zod';
import { wordsOf } from '../../core/messages/message.ts';
import { MAX_TEXT_CHARS } from '../../core/outbox/outbox.ts';
import { postFromRun } from '../../core/outbox/run-message.ts';
import { onOneLine } from '../../core/runs/call-in-words.ts';
import type { RunContext } from '../../core/runs/contexts.ts';
import type { Journal } from '../../core/runs/journal.ts';
import { defineTool, refusal } from '../../core/runs/tool.ts';
import { callsMade } from '../../core/runs/transcript.ts';
import { withoutSilence } from '../../text/silence.ts';
import { type Alert, noteAlert } from './repeats.ts';

const MAX_MESSAGES_IN_A_RUN = 5;
const QUOTED_CHARS = 1000;

const REPEATED =
  'Not sent: the user was told of this item in this state within the last day. If something has changed, give the new state.';

const Input = z.object({
  message: z.string().max(MAX_TEXT_CHARS),
  item: z.string().optional().describe('In a heartbeat: the id of what it is about'),
  state: z.string().optional().describe("That item's state"),
});
type Input = z.infer<typeof Input>;

export const messageTool = defineTool({
  name: 'message',
  description: 'Send the user a message from the background. In a chat, just reply.',
  input: Input,
  effect: 'write',
  profile: 'messaging',
  output: 'trusted',
  inWords: async ({ message }, { words }) => ({
    text: `${words.say('message.send')}\n${words.say('message.text', { text: onOneLine(message, QUOTED_CHARS) })}`,
  }),
  async run(input, context) {
    const { user, agent, origin, runId, journal, files } = context;
    const text = withoutSilence(input.message);
    const sent = messagesSent({ journal, runId });
    if (text === '') return { content: 'There was nothing to say, so nothing was sent.' };
    if (sent.includes(text)) return { content: 'You have sent that already, so it was not sent again.' };
    if (sent.length >= MAX_MESSAGES_IN_A_RUN)
      return refusal(`A run may send ${MAX_MESSAGES_IN_A_RUN} messages. This one was not sent.`);

    const alertWrites = origin.sends === 'news' ? await noteAlert(user, agent, alertOf(input, journal)) : [];
    if (!alertWrites)
      return {
        ...refusal(
          REPEATED + (files.waiting.length > 0 ? ' Its files were dropped; attach them again.' : ''),
        ),
        files: { ...files, waiting: [] },
      };

    return {
      content: 'Sent.',
      files: { waiting: [], sent: [...files.sent, ...files.waiting] },
      sent: text,
      writes: [...alertWrites, postFromRun(context, text, files.waiting, input.item)],
    };
  },
});

/**
 * Without an item and a state, a message is a repeat only if it has the same words for the same occasion.
 * Each signal counts as a new occasion.
 */
function alertOf({ message: text, item, state }: Input, journal: Journal): Alert {
  if (item && state) return { item, state };
  const prompt = journal.findLast((entry) => entry.kind === 'message');
  return {
    item: null,
    state: JSON.stringify([prompt?.trust === 'trusted' ? wordsOf(prompt.message) : prompt?.message.id, text]),
  };
}

function messageCalls({ journal, runId }: Pick<RunContext, 'journal' | 'runId'>): Input[] {
  return callsMade(journal, runId)
    .flatMap(({ name, input }) => (name === messageTool.name ? Input.parse(input) : []))
    .filter((input) => withoutSilence(input.message) !== '');
}

export function messagesSent(context: Pick<RunContext, 'journal' | 'runId'>): string[] {
  return [...new Set(messageCalls(context).map((input) => input.message.trim()))];
}

/** The item that each message of a run has named, or undefined for one that named none. */
export function itemsTold(context: Pick<RunContext, 'journal' | 'runId'>): (string | undefined)[] {
  return messageCalls(context).map(({ item }) => item || undefined);
}
