// npm run bench:bill -- --data FILE [--checkout DIR] [--chat NUMBER] [--on-topic SHARE]
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { z } from 'zod';
import { promptTokens, type Tokens } from '../../lib/model/usage.ts';
import type { Bill } from '../../test/support/model-server.ts';
import { allHits, dollarsFor, inputOf, wholeOf } from './cost-of.ts';
import { Chat, ON_TOPIC, type Replayed, replay } from './replay.ts';

const text = { type: 'string' } as const;
const options = z
  .object({
    data: z.string('Give --data FILE, which holds {"chats": [[[seconds, characters], ...], ...]}.'),
    checkout: z.string().default('.'),
    chat: z.coerce.number().int().min(1).optional(),
    'on-topic': z.coerce.number().min(0).max(1).default(ON_TOPIC),
  })
  .parse(parseArgs({ options: { data: text, checkout: text, chat: text, 'on-topic': text } }).values);
const { chats } = z.object({ chats: z.array(Chat) }).parse(JSON.parse(readFileSync(options.data, 'utf8')));

const sum = (numbers: number[]) => numbers.reduce((total, one) => total + one, 0);

function figuresOf({ calls, recalled }: Replayed, messages: number) {
  const cents = (bills: Bill[], tokensOf: (bill: Bill) => Tokens) =>
    Number(((100 * dollarsFor(bills, tokensOf)) / messages).toFixed(3));
  const madeFor = (purpose: string) => calls.filter((call) => call.purpose === purpose);
  const turns = madeFor('chat');
  const cold = turns.filter((bill) => bill.cache_read_input_tokens === 0);
  const meanPrompt = (bills: Bill[]) => Math.round(sum(bills.map(inputOf).map(promptTokens)) / bills.length);
  const notes = recalled.filter((chars) => chars > 0);
  return {
    messages,
    'input, cents a message': cents(calls, inputOf),
    'input and output': cents(calls, wholeOf),
    'input if every call were a hit': cents(calls, allHits),
    'input of the cold turns': cents(cold, inputOf),
    'cold turns': cold.length,
    'tokens in a cold turn': meanPrompt(cold),
    'tokens in a turn': meanPrompt(turns),
    'messages with recalled notes': notes.length,
    'characters of such notes': Math.round(sum(notes) / Math.max(1, notes.length)),
    ...Object.fromEntries(
      ['flush', 'summary', 'dream', 'review'].flatMap((purpose) => [
        [`${purpose}: calls`, madeFor(purpose).length],
        [`${purpose}: cents a message`, cents(madeFor(purpose), wholeOf)],
      ]),
    ),
  };
}

for (const [index, chat] of chats.entries()) {
  if ((options.chat ?? index + 1) !== index + 1) continue;
  console.log(`Chat ${index + 1}`);
  console.table(figuresOf(await replay(options.checkout, chat, options['on-topic']), chat.length));
}
