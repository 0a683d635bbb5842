import { type Button, type Limits, type Styled, spansOf } from '../index.ts';

/** The request for a rich text or a card may have 30 KB, and its content is JSON inside JSON. */
export const LIMITS: Limits = { chars: 3000, entities: 30, linkBytes: 2000 };

const STYLES = {
  bold: 'bold',
  italic: 'italic',
  strikethrough: 'lineThrough',
  blockquote: 'italic',
} as const;

/** A `post`, whose text elements are never parsed. It has no style for code within a line. */
export function richText(styled: Styled) {
  const paragraphs: object[][] = [[]];
  for (const { text, styles, url } of spansOf(styled)) {
    const style = [
      ...new Set(
        Object.entries(STYLES).flatMap(([ours, theirs]) =>
          [...styles].some((one) => one === ours) ? theirs : [],
        ),
      ),
    ];
    // A block of code must be a paragraph of its own.
    if (styles.has('pre')) paragraphs.push([{ tag: 'code_block', text }], []);
    else paragraphs.at(-1)?.push(url ? { tag: 'a', href: url, text, style } : { tag: 'text', text, style });
  }
  return { zh_cn: { content: paragraphs.filter((paragraph) => paragraph.length > 0) } };
}

const plain = (content: string) => ({ tag: 'plain_text', content });

/** A card with only buttons, because a press does not bring back the text that a new card would need. */
export function card(rows: Button[][], answer?: string) {
  const actions = rows.map((row) => ({
    tag: 'action',
    actions: row.map(({ label, press }) => ({ tag: 'button', text: plain(label), value: { press } })),
  }));
  return {
    config: { enable_forward: false, update_multi: true },
    elements: [...actions, ...(answer ? [{ tag: 'div', text: plain(answer) }] : [])],
  };
}
