// npm run bench:bill -- --data FILE [--checkout DIR] [--chat NUMBER] [--on-topic SHARE]
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { z } from 'zod';
import { costOf, DEFAULT_PRICES } from '../../lib/model/prices.ts';
import { NO_TOKENS, promptTokens, type Tokens } from '../../lib/model/usage.ts';
import type { Bill } from '../../test/support/model-server.ts';
import { Chat, type Replayed, replay } from './replay.ts';

const text = { type: 'string' } as const;
const options = z
  .object({
    data: z.string('Give --data FILE, which holds {"chats": [[[seconds, characters], ...], ...]}.'),
    checkout: z.string().default('.'),
    chat: z.coerce.number().int().min(1).optional(),
    'on-topic': z.coerce.number().min(0).max(1).default(0.5),
  })
  .parse(parseArgs({ options: { data: text, checkout: text, chat: text, 'on-topic': text } }).values);
const { chats } = z.object({ chats: z.array(Chat) }).parse(JSON.parse(readFileSync(options.data, 'utf8')));

const inputOf = (bill: Bill): Tokens => ({
  inputTokens: bill.input_tokens,
  outputTokens: 0,
  cacheReadTokens: bill.cache_read_input_tokens,
  cacheWriteTokens: bill.cache_creation_input_tokens,
  hourWriteTokens: bill.cache_creation.ephemeral_1h_input_tokens,
});
const wholeOf = (bill: Bill): Tokens => ({ ...inputOf(bill), outputTokens: bill.output_tokens });
const allHits = (bill: Bill): Tokens => ({ ...NO_TOKENS, cacheReadTokens: promptTokens(inputOf(bill)) });
const sum = (numbers: number[]) => numbers.reduce((total, one) => total + one, 0);

/** Every checkout is priced from the test server's counts by this commit's table, never by its own bookings. */
function figuresOf({ calls, recalled }: Replayed, messages: number) {
  const cents = (bills: Bill[], tokensOf: (bill: Bill) => Tokens) => {
    const usd = sum(bills.map((bill) => costOf(tokensOf(bill), DEFAULT_PRICES[bill.model])));
    return Number(((100 * usd) / messages).toFixed(3));
  };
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
