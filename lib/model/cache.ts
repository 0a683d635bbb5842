import type { CacheControlEphemeral } from '@anthropic-ai/sdk/resources/messages';
import { z } from 'zod';
import { type Block, isThinking, type ModelMessage, type ModelRequest } from './model.ts';

const Lifetime = z.enum(['5m', '1h']);
export type Lifetime = z.infer<typeof Lifetime>;

/** How long the cache keeps the tools with the system prompt, and how long the messages. */
export const Lifetimes = z.object({ prompt: Lifetime, conversation: Lifetime });
export type Lifetimes = z.infer<typeof Lifetimes>;

const SHORTEST: Lifetimes = { prompt: '5m', conversation: '5m' };

/** Five minutes is the default, and leaving it out suits a server that knows no lifetimes. */
const CONTROLS: Record<Lifetime, CacheControlEphemeral> = {
  '5m': { type: 'ephemeral' },
  '1h': { type: 'ephemeral', ttl: '1h' },
};

/**
 * Places the four breakpoints that a request may have: after the first system block (with the tools, which all users
 * share), after the whole system prompt, where an earlier request ended, and at the end. The third is needed because a
 * breakpoint looks back only 20 blocks, and one step can add more.
 *
 * Tool results are kept for five minutes, because the next step follows at once. A turn's first request therefore looks
 * back to the last turn's message, which outlives them.
 */
export function withBreakpoints(request: ModelRequest, lifetimes = SHORTEST): ModelRequest {
  const { system, messages } = request;
  const last = messages.length - 1;
  const isInLoop = messages.slice(last).some(hasResults);
  const earlier = messages.findLastIndex(
    (message, index) => index < last && message.role === 'user' && (isInLoop || !hasResults(message)),
  );
  // The API refuses an hour that comes after five minutes.
  const forPrompt = CONTROLS[lifetimes.conversation === '1h' ? '1h' : lifetimes.prompt];
  return {
    ...request,
    system: system.map((block, index) =>
      index === 0 || index === system.length - 1 ? { ...block, cache_control: forPrompt } : block,
    ),
    messages: messages.map((message, index) =>
      index === last || index === earlier
        ? withBreakpoint(message, hasResults(message) ? '5m' : lifetimes.conversation)
        : message,
    ),
  };
}

const hasResults = ({ content }: ModelMessage) => content.some(({ type }) => type === 'tool_result');

function withBreakpoint(message: ModelMessage, lifetime: Lifetime): ModelMessage {
  const index = message.content.findLastIndex((block) => !isThinking(block));
  const block = message.content[index];
  if (!block || isThinking(block)) return message;
  return {
    ...message,
    content: message.content.with(index, { ...block, cache_control: CONTROLS[lifetime] }),
  };
}

const isForAnHour = (block: Block) => !isThinking(block) && block.cache_control?.ttl === '1h';

/** Breakpoints of an hour come first, so a request that has any has one in its system prompt. */
export function asksForAnHour({ system }: ModelRequest): boolean {
  return system.some(isForAnHour);
}

/** The same request, with five minutes for every breakpoint. */
export function withoutHours(request: ModelRequest): ModelRequest {
  const shortened = <T extends Block>(block: T): T =>
    isForAnHour(block) ? { ...block, cache_control: CONTROLS['5m'] } : block;
  return {
    ...request,
    system: request.system.map(shortened),
    messages: request.messages.map((message) => ({ ...message, content: message.content.map(shortened) })),
  };
}
