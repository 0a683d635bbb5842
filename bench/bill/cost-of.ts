import { costOf, DEFAULT_PRICES } from '../../lib/model/prices.ts';
import { NO_TOKENS, promptTokens, type Tokens } from '../../lib/model/usage.ts';
import type { Bill } from '../../test/support/model-server.ts';

export const inputOf = (bill: Bill): Tokens => ({
  inputTokens: bill.input_tokens,
  outputTokens: 0,
  cacheReadTokens: bill.cache_read_input_tokens,
  cacheWriteTokens: bill.cache_creation_input_tokens,
  hourWriteTokens: bill.cache_creation.ephemeral_1h_input_tokens,
});
export const wholeOf = (bill: Bill): Tokens => ({ ...inputOf(bill), outputTokens: bill.output_tokens });
export const allHits = (bill: Bill): Tokens => ({
  ...NO_TOKENS,
  cacheReadTokens: promptTokens(inputOf(bill)),
});

/** Every checkout is priced from the test server's counts by this commit's table, never by its own bookings. */
export function dollarsFor(bills: Bill[], tokensOf: (bill: Bill) => Tokens): number {
  return bills.reduce((sum, bill) => sum + costOf(tokensOf(bill), DEFAULT_PRICES[bill.model]), 0);
}
