import type { Attachment } from '../../core/messages/message.ts';
import type { Trust } from '../../core/workspace/labels.ts';
import { inertIfUntrusted } from '../../core/workspace/labels.ts';
import { clipped, slice } from '../../text/text.ts';
import type { Words } from '../../text/words.ts';

/** At four bytes a character, this still leaves a payload well under 4 KB. */
const BODY_CHARS = 299;

export interface PushContent {
  kind: string;
  text: string;
  files: Attachment[];
  trust: Trust;
}

/**
 * A lock screen shows text with no label, as if it were the agent's own, so a labelled message is only announced. A
 * reminder is of no use unread, so it is shown, with no live link.
 */
export function bodyOf({ kind, text, files, trust }: PushContent, words: Words): string {
  if (text === '') return words.say('push.files', { count: files.length });
  if (trust === 'untrusted' && kind !== 'reminder') return words.say('push.announced', { kind });
  const plain = withoutMarkdown(slice(text, 0, 10 * BODY_CHARS));
  return clipped(inertIfUntrusted(plain, trust), BODY_CHARS).toWellFormed();
}

/** A notification shows Markdown's marks as they are. */
function withoutMarkdown(text: string): string {
  return text
    .replace(/^(#{1,6}|>) /gm, '')
    .replace(/!?\[([^[\]]+)\]\([^()\s]+\)/g, '$1')
    .replace(/\*\*|`/g, '')
    .replace(/[\s\0]+/g, ' ')
    .trim();
}
