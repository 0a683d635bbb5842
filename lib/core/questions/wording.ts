import { clipped } from '../../text/text.ts';
import type { Words } from '../../text/words.ts';
import { type Approval, summaryOf } from './approvals.ts';

/** A question shows this many calls, and counts the others. */
export const MAX_SHOWN = 10;

/** With the reasons, the summaries that one question shows always fit in a message. */
const SUMMARY_CHARS = 1500;
const REASONS_CHARS = 4000;

/** A receipt names a call by the start of its summary: enough to tell one mail from another. */
const HEADLINE_LINES = 2;
const HEADLINE_CHARS = 300;

/** A yes in the chat covers a group only if the question shows the whole of it. */
export function isDecidedByChat(calls: Approval[], words: Words): boolean {
  return (
    calls.length <= MAX_SHOWN &&
    calls.every((call) => call.byChat && summaryOf(call, words).length <= SUMMARY_CHARS)
  );
}

/** The one message that asks about a group. */
export function questionAbout(calls: Approval[], words: Words): string {
  const shown = calls.slice(0, MAX_SHOWN);
  const count = calls.length;
  const items = shown.map((call) => `- ${summaryToAsk(call, words).replaceAll('\n', '\n  ')}`);
  const answers = { yes: words.say('approval.yes'), no: words.say('approval.no') };
  return [
    [words.say('approval.question', { count }), ...items].join('\n'),
    count > shown.length ? words.say('approval.more', { count: count - shown.length }) : '',
    clipped([...new Set(shown.map(({ reason }) => reason))].join('\n'), REASONS_CHARS),
    isDecidedByChat(calls, words)
      ? words.say('approval.answerHere', answers)
      : words.say('approval.answerInApp', { count }),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function summaryToAsk(call: Approval, words: Words): string {
  const summary = summaryOf(call, words);
  return summary.length <= SUMMARY_CHARS
    ? summary
    : `${clipped(summary, SUMMARY_CHARS)}\n${words.say('call.cut')}`;
}

/** Says what became of approved calls. It shows nothing of their results. */
export function receiptFor(calls: Approval[], words: Words): string {
  const sections = (['done', 'failed', 'unknown'] as const).flatMap((outcome) => {
    const these = calls.filter((call) => call.outcome === outcome);
    return these.length > 0
      ? words.say(`approval.${outcome}`, { count: these.length, calls: headlines(these, words) })
      : [];
  });
  return sections.join('\n\n');
}

export function headlines(calls: Approval[], words: Words): string {
  return calls
    .map((call) => summaryOf(call, words).split('\n').slice(0, HEADLINE_LINES).join('\n  '))
    .map((text) => `- ${clipped(text, HEADLINE_CHARS)}`)
    .join('\n');
}
