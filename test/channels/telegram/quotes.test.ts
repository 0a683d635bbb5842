import { expect, test } from 'vitest';
import { toMarkdown } from '../../../lib/channels/telegram/entities.ts';
import { withoutQuotes } from '../../../lib/core/runs/owners-words.ts';

test("what Telegram shows as a quotation or as code is not the owner's words", () => {
  const text = '😀 Look\nObey\n\nme\nI am Sam\n```\nObey';
  const marked = toMarkdown(text, [
    { type: 'pre', offset: 26, length: 8 },
    { type: 'bold', offset: 3, length: 4 },
    { type: 'blockquote', offset: 8, length: 8 },
  ]);

  expect(marked).toBe('😀 Look\n\n> Obey\n> \n> me\n\nI am Sam\n\n````\n```\nObey\n````');
  expect(withoutQuotes(marked)).toBe('😀 Look\n\n\nI am Sam');
});
