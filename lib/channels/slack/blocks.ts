import type {
  ActionsBlock,
  RichTextBlock,
  RichTextBlockElement,
  RichTextLink,
  RichTextText,
} from '@slack/web-api';
import { clipped } from '../../text/text.ts';
import { type Button, type Limits, type Span, type Styled, spansOf } from '../index.ts';

/** Slack refuses a message whose blocks pass about 13,000 characters, and its app folds a much shorter one. */
export const LIMITS: Limits = { chars: 3000, entities: 40, linkBytes: 2000 };

const MAX_LABEL_CHARS = 75;
const NOTIFICATION_CHARS = 200;

/** Rich text is never parsed, so nothing in it can become a mention or a style. */
export function richText(styled: Styled): RichTextBlock {
  const elements: { type: ReturnType<typeof containerOf>; elements: (RichTextText | RichTextLink)[] }[] = [];
  for (const span of spansOf(styled)) {
    const type = containerOf(span);
    if (elements.at(-1)?.type !== type) elements.push({ type, elements: [] });
    elements.at(-1)?.elements.push(inline(span));
  }
  return { type: 'rich_text', elements: elements satisfies RichTextBlockElement[] };
}

function containerOf({ styles }: Span) {
  if (styles.has('pre')) return 'rich_text_preformatted';
  return styles.has('blockquote') ? 'rich_text_quote' : 'rich_text_section';
}

function inline({ text, styles, url }: Span): RichTextText | RichTextLink {
  const marks = {
    bold: styles.has('bold'),
    italic: styles.has('italic'),
    strike: styles.has('strikethrough'),
    code: styles.has('code'),
  };
  const on = Object.entries(marks).filter(([, isOn]) => isOn);
  const style = on.length > 0 ? Object.fromEntries(on) : undefined;
  return url ? { type: 'link', url, text, style } : { type: 'text', text, style };
}

export function buttonRows(rows: Button[][] = []): ActionsBlock[] {
  return rows.map((row) => ({
    type: 'actions',
    elements: row.map(({ label, press }) => ({
      type: 'button',
      action_id: press,
      text: { type: 'plain_text', text: clipped(label, MAX_LABEL_CHARS - 1) },
    })),
  }));
}

/** The text of a phone's notification. These three characters are all that Slack reads in it. */
export function notificationOf(text: string): string {
  return clipped(text, NOTIFICATION_CHARS)
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;');
}
