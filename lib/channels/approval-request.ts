import { type Approval, summaryOf } from '../core/questions/approvals.ts';
import type { Offer } from '../core/questions/offer.ts';
import { leastTrusted } from '../core/workspace/labels.ts';
import { clipped } from '../text/text.ts';
import { visible } from '../text/visible.ts';
import type { Words } from '../text/words.ts';
import { buttonsFor } from './buttons.ts';
import { type Outgoing, ownMessage } from './channel.ts';

/** A call whose exact arguments and diff are longer than this is not shown in the chat, and cannot be approved there. */
const MAX_CALL_CHARS = 8000;
/** One request shows this many calls, in this many characters. The others are left to the app. */
const MAX_SHOWN = 10;
const MAX_SUMMARIES_CHARS = 12_000;
const HEADLINE_CHARS = 300;

function exactly(call: Approval): string {
  const { input } = call.inner ?? call;
  return visible([JSON.stringify(input, null, 1), call.diff].filter(Boolean).join('\n\n'));
}

const headline = (call: Approval, words: Words) =>
  clipped(summaryOf(call, words).split('\n')[0] ?? '', HEADLINE_CHARS);

function shownOf(calls: Approval[], words: Words): Approval[] {
  let room = MAX_SUMMARIES_CHARS;
  return calls
    .filter((call) => exactly(call).length <= MAX_CALL_CHARS)
    .slice(0, MAX_SHOWN)
    .filter((call) => {
      room -= summaryOf(call, words).length;
      return room >= 0;
    });
}

function about(id: string, calls: Approval[], text: string): Outgoing {
  const trust = leastTrusted(calls.map((call) => call.trust));
  return { ...ownMessage(id, visible(text)), trust, verbatim: true };
}

/** The one message that asks about a group's pending calls. Code builds it from what is stored. */
export function approvalRequest(groupId: string, calls: Approval[], words: Words): Outgoing {
  const shown = shownOf(calls, words);
  const left = calls.filter((call) => !shown.includes(call));
  const isAlone = calls.length === 1;
  const leftList = left.slice(0, MAX_SHOWN).map((call) => `- ${headline(call, words)}`);

  const paragraphs = [
    shown.length > 0 && words.say('approval.question', { count: shown.length }),
    ...shown.map((call, index) =>
      isAlone ? summaryOf(call, words) : `${index + 1}. ${summaryOf(call, words).replaceAll('\n', '\n    ')}`,
    ),
    [...new Set(shown.map(({ reason }) => reason))].join('\n'),
    offersInWords(shown, left.length === 0, words),
    left.length > 0 && words.say('request.inApp', { count: left.length, calls: leftList.join('\n') }),
  ];
  return {
    ...about(groupId, calls, paragraphs.filter(Boolean).join('\n\n')),
    buttons: buttonsFor(shown, left.length === 0, words),
  };
}

/** Says what each button for a standing permission would give, followed by its warning. */
function offersInWords(shown: Approval[], isWhole: boolean, words: Words): string {
  const isAlone = isWhole && shown.length === 1;
  const buttonOf = ({ id }: Offer, number: number) =>
    isAlone || id !== 'recipient' ? words.say(`button.${id}`) : words.say('button.alwaysOne', { number });
  const section = (id: Offer['id']) => {
    const found = shown.flatMap((call, index) =>
      (call.offers ?? [])
        .filter((offer) => offer.id === id)
        .map((offer) => ({ ...offer, button: buttonOf(offer, index + 1) })),
    );
    const lines = found.map(({ button, label }) => words.say('request.offer', { button, label }));
    const warnings = found.flatMap(({ warning }) => (warning ? `⚠️ ${warning}` : []));
    return [...new Set([...lines, ...warnings])].join('\n');
  };
  return [section('recipient'), isWhole && section('schedule'), isWhole && section('ruling')]
    .filter(Boolean)
    .join('\n\n');
}

/** One message for each call that the chat can show, with its exact arguments and its diff. */
export function exactCalls(calls: Approval[], words: Words): Outgoing[] {
  return shownOf(calls, words).map((call) =>
    about(call.id, [call], `${headline(call, words)}\n\n${exactly(call)}`),
  );
}
