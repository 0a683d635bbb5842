import { z } from 'zod';
import { promptTokens, type Tokens } from './usage.ts';

/** A cache entry costs this many times the input price to write, by its lifetime. */
const WRITE_FACTORS = { '5m': 1.25, '1h': 2 };

const dollars = z.number().nonnegative();
const Rates = z.strictObject({
  input: dollars,
  output: dollars,
  cacheRead: dollars,
  cacheWrite: dollars.optional(),
  cacheWriteHour: dollars.optional(),
});

/**
 * A price in US dollars per million tokens. `long` applies to the whole of a call whose prompt is over its threshold.
 */
export const Price = Rates.extend({ long: Rates.extend({ overTokens: z.number() }).optional() });
export type Price = z.infer<typeof Price>;

export const DEFAULT_PRICES: Record<string, Price> = {
  'claude-sonnet-5-6': { input: 2, output: 10, cacheRead: 0.1 },
  'claude-sonnet-5-5': { input: 2, output: 10, cacheRead: 0.1 },
  'claude-opus-5-6': { input: 4, output: 20, cacheRead: 0.2 },
  'claude-opus-5-5': { input: 4, output: 20, cacheRead: 0.2 },
  'claude-fable-5-1': { input: 10, output: 50, cacheRead: 0.25 },
  'claude-haiku-4-5': { input: 1, output: 5, cacheRead: 0.1 },
  'claude-haiku-5-5': {
    input: 0.1,
    output: 0.5,
    cacheRead: 0.01,
    long: { overTokens: 100_000, input: 0.5, output: 2.5, cacheRead: 0.05 },
  },
};

/** A model with no price is charged as the dearest, so that no cap is lifted by accident. */
const UNKNOWN_PRICE: Price = { input: 10, output: 50, cacheRead: 1 };

export function costOf(tokens: Tokens, price = UNKNOWN_PRICE): number {
  const rates = price.long && promptTokens(tokens) > price.long.overTokens ? price.long : price;
  const { hourWriteTokens = 0 } = tokens;
  const shortWrite = rates.cacheWrite ?? rates.input * WRITE_FACTORS['5m'];
  const hourWrite = rates.cacheWriteHour ?? (shortWrite * WRITE_FACTORS['1h']) / WRITE_FACTORS['5m'];
  const total =
    tokens.inputTokens * rates.input +
    tokens.outputTokens * rates.output +
    tokens.cacheReadTokens * rates.cacheRead +
    (tokens.cacheWriteTokens - hourWriteTokens) * shortWrite +
    hourWriteTokens * hourWrite;
  return total / 1_000_000;
}
