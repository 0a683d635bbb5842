import { wordsOf } from '../../core/messages/message.ts';
import type { BriefingSection } from '../../core/runs/briefing.ts';
import type { WakeContext } from '../../core/runs/contexts.ts';
import { DAY } from '../../platform/clock.ts';
import { oneLine } from '../../text/note-lines.ts';
import { keyTermsOf } from '../../text/terms.ts';
import { type Card, questionsOf } from './card.ts';
import { type Audience, cardLine, questionsLine } from './describe.ts';
import { byUrgency, findingsOf } from './findings.ts';
import type { Ledger } from './ledger.ts';
import type { Report } from './sentinel-report.ts';

const MAX_OPEN = 15;
const MAX_MENTIONED = 3;
const MAX_ASKING = 8;
const MAX_ENDED = 5;
const ENDED_MS = 7 * DAY;

/**
 * What a run should know of the tasks before it starts. However many there are, the briefing stays within a few
 * thousand characters.
 */
export function briefing(
  ledger: Ledger,
  report: Report | undefined,
  context: WakeContext,
): BriefingSection[] {
  const { message, user } = context;
  const now = user.clock.now();
  const open = byUrgency(ledger.open, now);
  const shown = [...open.slice(0, MAX_OPEN), ...mentioned(open.slice(MAX_OPEN), wordsOf(message))];
  const red = open.filter(
    (card) => !shown.includes(card) && findingsOf(card, now).some(({ level }) => level === 'red'),
  );
  const rest = `${open.length - shown.length} more, ${red.length} of them red. The task tool lists them.`;
  const ended = ledger.recent.filter(({ endedAt, parent }) => !parent && now - (endedAt ?? 0) < ENDED_MS);

  return [
    {
      title: 'Open tasks, the most urgent first',
      lines: [
        ...linesFor(ledger, shown, context),
        ...(open.length > shown.length ? [['Not shown', rest] satisfies [string, string]] : []),
      ],
    },
    {
      title: 'Open questions to the user',
      lines: context.kind.background
        ? []
        : latestAsking(open).map((card) => [card.id, questionsLine(card, audienceOf(ledger, context))]),
    },
    { title: 'Tasks that have just ended', lines: linesFor(ledger, ended.slice(0, MAX_ENDED), context) },
    {
      title: 'Warnings',
      lines: (report?.checks ?? []).flatMap(({ name, problem }): BriefingSection['lines'] =>
        problem ? [[name, oneLine(problem, 300)]] : [],
      ),
    },
  ];
}

/** A sub-agent is told of its own card and its children, and no more. */
export function subAgentBriefing(ledger: Ledger, id: string, context: WakeContext): BriefingSection[] {
  const family = ledger.open.filter((card) => card.id === id || card.parent === id);
  return [{ title: 'Your task, and any sub-agents of yours', lines: linesFor(ledger, family, context) }];
}

/** A briefing has no label of its own, so it holds outside text only for a context that is tainted already. */
function audienceOf(ledger: Ledger, { timezone, trust }: WakeContext): Audience {
  return { ledger, timezone, trust };
}

function linesFor(ledger: Ledger, cards: Card[], context: WakeContext): BriefingSection['lines'] {
  return cards.map((card) => [card.id, cardLine(card, audienceOf(ledger, context))]);
}

function latestAsking(cards: Card[]): Card[] {
  const askedAt = (card: Card) => Math.max(...questionsOf(card).map((one) => one.askedAt ?? 0));
  return cards
    .filter((card) => questionsOf(card).length > 0)
    .sort((a, b) => askedAt(b) - askedAt(a))
    .slice(0, MAX_ASKING);
}

/** Picks the cards that the message is about, from those for which the briefing has no room. */
function mentioned(cards: Card[], message: string): Card[] {
  const messageTerms = cards.length > 0 ? keyTermsOf(message.slice(0, 2000)) : new Set();
  const scored = cards.map((card) => {
    const terms = [...keyTermsOf(card.title)];
    return { card, share: terms.filter((term) => messageTerms.has(term)).length / Math.max(1, terms.length) };
  });
  return scored
    .filter(({ share }) => share >= 0.5)
    .sort((a, b) => b.share - a.share)
    .slice(0, MAX_MENTIONED)
    .map(({ card }) => card);
}
