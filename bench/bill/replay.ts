import { z } from 'zod';
import { DAY, iso, SECOND } from '../../lib/platform/clock.ts';
import type { Request } from '../../test/support/model-rules.ts';
import { type Bill, ModelServer } from '../../test/support/model-server.ts';
import { type Checkout, startCheckout } from './checkout.ts';
import { madeUp, smallAnswer } from './made-up.ts';

const START = Date.parse('2026-03-02T09:00:00Z');
const DAYS_OF_NOTES = 30;
export const AGENT = '/v1/agents/main';
const RECALLED = /Recalled from your memory[\s\S]*/;

/** The share of messages that are on something that the agent has notes on, unless another is given. */
export const ON_TOPIC = 0.5;

/** For each message, the seconds since the first one, and its length in characters. */
export const Chat = z.array(z.tuple([z.number(), z.number()]));
export type Chat = z.infer<typeof Chat>;

export interface Replayed {
  calls: (Bill & { purpose: string })[];
  /** For each message, the characters of the notes that recall gave it. */
  recalled: number[];
}

/** Lives a chat and the day after it. `share` of its messages are on something that the agent has notes on. */
export async function replay(
  folder: string,
  chat: Chat,
  share: number,
  prepare?: (server: Checkout) => Promise<void>,
): Promise<Replayed> {
  const model = await new ModelServer().start();
  const server = await startCheckout(folder, model.url, START);
  // The small model has words of its own, so that the user says the same however often it is called.
  const [life, upkeep] = [madeUp(1), madeUp(2)];
  const purposes: string[] = [];
  const recalled: number[] = [];
  let [now, reply] = [START, ''];
  // The cache's clock moves with each message, which is exact for a chat and near enough for a daily run.
  model.now = () => now;
  model.otherwise = (request) => {
    purposes.push('chat');
    recalled.push(recalledIn(request));
    return { text: reply };
  };
  model.small = (request) => {
    const { purpose, answer } = smallAnswer(request, upkeep.text);
    purposes.push(purpose);
    return { text: JSON.stringify(answer) };
  };

  try {
    await furnish(server, life);
    await prepare?.(server);
    for (const [seconds, chars] of chat) {
      await server.call('POST', '/dev/clock', { advanceMs: START + seconds * SECOND - now });
      now = START + seconds * SECOND;
      const exchange = life.exchange(chars, share);
      reply = exchange.reply;
      const run = await server.call('POST', `${AGENT}/messages?wait=50`, { text: exchange.message });
      z.object({ status: z.literal('succeeded') }).parse(JSON.parse(run));
      model.requests.length = 0;
    }
    await server.call('POST', '/dev/clock', { advanceMs: DAY });
  } finally {
    await server.stop();
    model.stop();
  }
  if (model.rejections.length > 0) throw new Error(model.rejections.join('\n'));
  return { calls: model.bills.map((bill, index) => ({ ...bill, purpose: purposes[index] ?? '' })), recalled };
}

/** Makes the agent one that has been in use for a month. */
async function furnish({ call }: Checkout, life: ReturnType<typeof madeUp>): Promise<void> {
  await call('PATCH', '/v1/me', { dailyBudgetUsd: 1000 });
  for (const { path, text } of life.promptFiles()) await call('PUT', `${AGENT}/files/${path}`, text);
  await call('DELETE', `${AGENT}/files/BOOTSTRAP.md`);
  for (let days = 1; days <= DAYS_OF_NOTES; days++)
    await call('PUT', `${AGENT}/files/memory/${iso(START - days * DAY).slice(0, 10)}.md`, life.dailyNote());
}

function recalledIn({ messages }: Request): number {
  const notes = messages.at(-1)?.content.at(-2);
  return notes?.type === 'text' ? (RECALLED.exec(notes.text)?.[0].length ?? 0) : 0;
}
