import { leastTrusted, type Trust } from '../../core/workspace/labels.ts';
import { oneLine } from '../../text/note-lines.ts';
import { clipped } from '../../text/text.ts';
import { inert } from '../../text/urls.ts';
import type { Words } from '../../text/words.ts';
import type { Card, TextField, Wait } from './card.ts';
import { hasText, labelOf } from './labels.ts';
import type { Ledger } from './ledger.ts';
import { blockerOf } from './waits.ts';

const QUESTION_CHARS = 300;

/** Text for the owner, with the label of what it quotes. No label hides anything from the owner. */
export interface Worded {
  text: string;
  trust: Trust;
}

export function titleOf(card: Card): Worded {
  return { text: oneLine(card.title), trust: labelOf(card, 'title') };
}

/** Text from a field as a client may show it. A client may well treat it as Markdown, so outside text is made inert. */
export function shownText(card: Card, field: TextField, text: string): string {
  return labelOf(card, field) === 'trusted' ? text : inert(text, new Set(card.links));
}

/** What a card waits for, in words that can follow "waiting for". */
export function waitInWords(ledger: Ledger, card: Card, wait: Wait, words: Words): Worded {
  const other = blockerOf(ledger, wait);
  const title = other && titleOf(other);
  const trust = leastTrusted([
    hasText(wait) ? labelOf(card, 'blockedBy') : 'trusted',
    title?.trust ?? 'trusted',
  ]);
  switch (wait.kind) {
    case 'answer':
      return { text: words.say('task.wait_answer', { question: questionLine(wait.question) }), trust };
    case 'file':
      return { text: words.say('task.wait_file', { path: wait.path }), trust };
    case 'approval':
      return { text: words.say('task.wait_approval'), trust };
    default: {
      const state = wait.kind === 'task' ? wait.state : 'waiting';
      const text = title
        ? words.say('task.wait_task', { title: title.text, state })
        : words.say('task.wait_other');
      return { text, trust };
    }
  }
}

export function questionLine(question: string): string {
  return clipped(question.replace(/\s+/g, ' ').trim(), QUESTION_CHARS);
}

/** What a card's sub-agent last did. `activity` is a tool's name, followed by the file if the call changed one. */
export function activityInWords(activity: string, words: Words): string {
  const [, tool = '', path] = /^(\S+)(?: \(failed\)| (.+))?$/s.exec(activity) ?? [];
  return path ? words.say('task.activity_file', { path }) : words.say('task.activity', { tool });
}

/** The report of a card that has ended. */
export function reportOf(card: Card, words: Words): Worded {
  const { status, result, error } = card;
  const title = oneLine(card.title);
  const trust = labelOf(card, 'title', 'result', 'error');
  if (status === 'succeeded')
    return {
      text: words.say(result ? 'task.finished' : 'task.finished_silently', { title, result: result ?? '' }),
      trust,
    };

  const outcome = words.say(status === 'failed' ? 'task.failed' : 'task.cancelled', {
    title,
    why: error?.message ?? '',
  });
  const parts = [outcome.trim(), ...(result ? [words.say('task.so_far', { result })] : [])];
  return { text: parts.join('\n\n'), trust };
}
