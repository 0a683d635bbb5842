import fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { split } from '../../lib/channels/split.ts';
import { fromMarkdown, verbatim } from '../../lib/channels/styled.ts';
import { LIMITS } from '../../lib/channels/telegram/channel.ts';
import { positionOf, takePage } from '../../lib/http/paging.ts';
import { mayBeSilence, unlessSilence } from '../../lib/text/silence.ts';
import { inert } from '../../lib/text/urls.ts';
import { holds, soupOf, unlessRefused, word } from '../support/fuzz.ts';

const LIVE = 'https://good.example/a';
const links = soupOf(
  `${LIVE}§https://§http://§//§www.§evil.example§/x?q=1§![§[§](§]§(§)§]: §<§>§<img src=§<a href=§"§\\§@§#§.§a§!§*§_§ `.split(
    '§',
  ),
  8,
);

test('inert text renders to no image, no tag that loads, and no web link but a live one', () => {
  holds(
    [links],
    (text) => {
      marked.walkTokens(marked.lexer(inert(text, new Set([LIVE]))), ({ type, href, raw }) => {
        expect(type).not.toBe('image');
        if (type === 'html') expect(raw).not.toMatch(/<[a-z][^>]*=/i);
        if (type === 'link' && !href.startsWith('mailto:') && href.includes('evil')) expect(href).toBe(LIVE);
      });
    },
    0.2,
  );
});

test('inert text is the same whole or a word at a time, and keeps a live link', () => {
  holds([links, links], (first, second) => {
    const safe = (text) => inert(text, new Set([LIVE]));
    expect(safe(`${first} [it](${LIVE}) ${second}`)).toBe(`${safe(first)} [it](${LIVE}) ${safe(second)}`);
  });
});

const tokens = soupOf([
  'NO_REPLY',
  'HEARTBEAT_OK',
  'NO\\_REPLY',
  'NO',
  '_',
  'REPLY',
  '**',
  '`',
  '.',
  ' ',
  ' ',
  'a',
  '@',
]);

test('a stream holds back every start of a silence', () => {
  const mark = fc.constantFrom('', '*', '**', '_');
  const token = fc.constantFrom('NO_REPLY', 'HEARTBEAT\\_OK');
  holds([mark, token, fc.constantFrom('', '.', '\n'), fc.nat(20)], (around, middle, end, length) => {
    const text = ` ${around}${middle}${around}${end}`;
    expect([unlessSilence(text), mayBeSilence(text.slice(0, length))]).toEqual(['', true]);
  });
});

test('a text with any word beside a silence token is unchanged', () => {
  holds([word, tokens, fc.constantFrom(' ', '\n')], (other, middle, space) => {
    for (const text of [`${other}${space}${middle} NO_REPLY`, `NO_REPLY${middle}${space}${other}`])
      expect(unlessSilence(text)).toBe(text);
  });
});

const markdown = soupOf(
  '**§*§~~§`§\n```\n§\n§\n\n§\n> §\n- §\n1. §\n# §[§](https://a.example/)§](x)§|§\n|-|-|\n§<b>§\\§a§b §[ ] '.split(
    '§',
  ),
  20,
);

function expectSendable({ text, entities }) {
  expect(text.length).toBeLessThanOrEqual(4096);
  expect([text.isWellFormed(), text.trim() !== '', entities.length <= 100]).toEqual([true, true, true]);
  expect(
    entities.filter(({ offset, length }) => offset < 0 || length < 1 || offset + length > text.length),
  ).toEqual([]);
}

test('any Markdown gives messages that Telegram takes, with the words around it', () => {
  holds([markdown], (middle) => {
    const parts = split(fromMarkdown(`first\n\n${middle}\n\nlast`, marked.lexer), LIMITS);
    for (const part of parts) expectSendable(part);
    expect(parts.map(({ text }) => text).join('')).toMatch(/^first.*last$/s);
  });
});

test('the parts of a long message are within the limit, keep their style, and join up to it', () => {
  const stretch = fc.tuple(fc.constantFrom('a', '😀', 'a b', 'a\n', '日😀'), fc.nat(3000));
  holds(
    [fc.array(stretch, { maxLength: 4 })],
    (stretches) => {
      const text = `${stretches.map(([piece, times]) => piece.repeat(times)).join('')}.`;
      const parts = split(verbatim(text), LIMITS);
      for (const part of parts) {
        expectSendable(part);
        expect(part.entities).toEqual([{ type: 'pre', offset: 0, length: part.text.length }]);
      }
      expect(parts.map((part) => part.text).join('') === text).toBe(true);
    },
    2,
  );
});

test('a cursor is refused, or is the one that a page gives for its position', async () => {
  const seen = new Map();
  const encoded = soupOf(['a', '/', '語']).map((text) => Buffer.from(text).toString('base64url'));
  holds([fc.oneof(encoded, soupOf(['YQ', 'AA', '=', '_', '-', '+', '7w']))], (cursor) => {
    const position = unlessRefused('invalid_cursor', () => positionOf(cursor));
    if (position !== undefined) seen.set(cursor, position);
  });
  expect(seen.size).toBeGreaterThan(10);
  for (const [cursor, position] of seen)
    expect((await takePage([position, 'next'], 1, String)).nextCursor).toBe(cursor);
});
