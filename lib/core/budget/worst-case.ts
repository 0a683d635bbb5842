import { asksForAnHour } from '../../model/cache.ts';
import type { ModelMessage, ModelRequest } from '../../model/model.ts';
import { costOf } from '../../model/prices.ts';
import { NO_TOKENS } from '../../model/usage.ts';
import { ATTACHMENT_LIMITS, TOKENS_A_PAGE } from '../runs/attachments.ts';
import type { Settings } from '../runs/settings.ts';

const bytesIn = (part: object) => Buffer.byteLength(JSON.stringify(part));

/** Sizes are cached, because a session sends the same messages many times. */
const sizes = new WeakMap<ModelMessage, { tokens: number; hasDocument: boolean }>();

/**
 * The most that a call can cost. No token is shorter than a byte, and none costs more than one that is written to the
 * cache for the longest time that the request asks for.
 */
export function mostFor(request: ModelRequest, { prices }: Settings): number {
  const messages = request.messages.map((message) => sizes.get(message) ?? measured(message));
  const pages = messages.some(({ hasDocument }) => hasDocument) ? ATTACHMENT_LIMITS.pages : 0;
  const cacheWriteTokens = messages.reduce(
    (sum, { tokens }) => sum + tokens,
    bytesIn({ ...request, messages: [] }) + pages * TOKENS_A_PAGE,
  );
  const hourWriteTokens = asksForAnHour(request) ? cacheWriteTokens : 0;
  const tokens = { ...NO_TOKENS, cacheWriteTokens, hourWriteTokens, outputTokens: request.maxTokens };
  return costOf(tokens, prices[request.model]);
}

function measured(message: ModelMessage) {
  const { content } = message;
  const size = {
    tokens: content.reduce((sum, block) => sum + mostTokensIn(block), 0),
    hasDocument: content.some(({ type }) => type === 'document'),
  };
  sizes.set(message, size);
  return size;
}

/** A picture costs by its pixels, also inside a tool's result. */
function mostTokensIn(block: { type: string; content?: unknown }): number {
  if (block.type === 'image' || block.type === 'document') return TOKENS_A_PAGE;
  if (block.type !== 'tool_result' || !Array.isArray(block.content)) return bytesIn(block);
  return block.content.reduce((sum, part) => sum + mostTokensIn(part), bytesIn({ ...block, content: '' }));
}
