import { z } from 'zod';

export const Usage = z.object({
  /** Input tokens, not counting those that were read from the cache or written to it. */
  inputTokens: z.number(),
  outputTokens: z.number(),
  cacheReadTokens: z.number(),
  cacheWriteTokens: z.number(),
  modelCalls: z.number(),
  costUsd: z.number(),
});
export type Usage = z.infer<typeof Usage>;

export interface Tokens extends Omit<Usage, 'modelCalls' | 'costUsd'> {
  /** The part of `cacheWriteTokens` that was written for an hour. */
  hourWriteTokens?: number;
}

export const NO_TOKENS: Tokens = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };
export const NO_USAGE: Usage = { ...NO_TOKENS, modelCalls: 0, costUsd: 0 };

export function promptTokens(tokens: Tokens): number {
  return tokens.inputTokens + tokens.cacheReadTokens + tokens.cacheWriteTokens;
}

export function addCall(usage: Usage, tokens: Tokens, costUsd: number): Usage {
  return {
    inputTokens: usage.inputTokens + tokens.inputTokens,
    outputTokens: usage.outputTokens + tokens.outputTokens,
    cacheReadTokens: usage.cacheReadTokens + tokens.cacheReadTokens,
    cacheWriteTokens: usage.cacheWriteTokens + tokens.cacheWriteTokens,
    modelCalls: usage.modelCalls + 1,
    costUsd: Number((usage.costUsd + costUsd).toFixed(9)),
  };
}
