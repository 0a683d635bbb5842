import { SECOND } from '../../platform/clock.ts';
import type { ThreadTask } from '../../platform/threads.ts';
import { type Body, decode } from './decode.ts';
import { type Outline, outlineOf } from './outline.ts';

export type Content =
  | { kind: 'unreadable'; problem: string }
  | { kind: 'text'; text: string }
  | { kind: 'html'; outline: Outline };

/** Finds out what a downloaded body is. */
export const contentCheck: ThreadTask<Body, Content> = {
  name: 'web-content',
  activity: 'Reading the page',
  deadlineMs: 10 * SECOND,
  async run(body) {
    const decoded = await decode(body);
    if ('format' in decoded)
      return {
        kind: 'unreadable',
        problem: `it is ${decoded.format}, and only text and documents can be read.`,
      };
    const { text } = decoded;
    const isUntyped = body.type === '' || body.type.includes('octet-stream');
    const isHtml = body.type.includes('html') || (isUntyped && /^\s*<(!doctype|html)/i.test(text));
    return isHtml ? { kind: 'html', outline: await outlineOf(text) } : { kind: 'text', text };
  },
};
