import { isThinking, type ModelMessage, type ModelRequest } from './model.ts';

const cache_control = { type: 'ephemeral' } as const;

/**
 * Places the four breakpoints that a request may have: after the first system block (with the tools, which
 * all users share), after the whole system prompt, where the previous request ended, and at the end. The
 * third is needed because a breakpoint looks back only 20 blocks, and one step can add more.
 */
export function withBreakpoints(request: ModelRequest): ModelRequest {
  const { system, messages } = request;
  const last = messages.length - 1;
  const previousEnd = messages.findLastIndex((message, index) => index < last && message.role === 'user');
  return {
    ...request,
    system: system.map((block, index) =>
      index === 0 || index === system.length - 1 ? { ...block, cache_control } : block,
    ),
    messages: messages.map((message, index) =>
      index === last || index === previousEnd ? withBreakpoint(message) : message,
    ),
  };
}

function withBreakpoint(message: ModelMessage): ModelMessage {
  const index = message.content.findLastIndex((block) => !isThinking(block));
  const block = message.content[index];
  if (!block || isThinking(block)) return message;
  return { ...message, content: message.content.with(index, { ...block, cache_control }) };
}
