import { describeTime } from '../../core/accounts/local-time.ts';
import type { RunOrigin } from '../../core/runs/origin.ts';
import type { Trust } from '../../core/workspace/labels.ts';
import { shortened } from '../../text/text.ts';
import { cardLine, type Ledger } from '../tasks/index.ts';
import { hasClockTime, type Item } from './items.ts';
import { rangesOf } from './line-ranges.ts';
import type { Facts } from './plan.ts';
import { isLikelyLog } from './proposals.ts';
import { AGENDA_BYTES } from './rate.ts';
import { type Reason, stateOf } from './state.ts';

const ITEM_CHARS = 3800;
const SIGNAL_CHARS = 5000;
const LEAST_SIGNAL_CHARS = 500;

const FILE_TITLE = /^\P{L}*heartbeat(\.md| checklist)?\P{L}*$/iu;

/** An item that is due more often than this in a day never gets through quiet hours. */
const MAX_WANTED_A_DAY = 6;

export interface Agenda {
  text: string;
  reasons: Reason[];
  trust: Trust;
  sends: RunOrigin['sends'];
  /** The session to which the beat's follow-ups belong. */
  session?: string;
}

const HEADINGS = {
  commitment: 'Follow-ups that are due',
  task: 'Tasks that have turned red',
  item: 'Due in HEARTBEAT.md',
};

/** Builds everything that a beat is told. A beat that is woken by outside text is shown it, and is tainted. */
export function agenda(due: Reason[], facts: Facts, ledger: Ledger): Agenda {
  if (due[0]?.kind === 'signal') return signalAgenda(due, facts);

  const session = facts.commitments.find(({ id }) => due.some((reason) => reason.id === id))?.session;
  const trust = due.some(({ id }) => facts.labelled.includes(id)) ? 'untrusted' : 'trusted';
  const turns = new Map(facts.items.map((item) => [item.id, turnOf(item, facts)]));
  const turn = ({ id }: Reason) => turns.get(id) ?? 0;
  const reasons: Reason[] = [];
  const sections: string[] = [];
  let bytes = 0;
  for (const [kind, heading] of Object.entries(HEADINGS)) {
    const lines: string[] = [];
    for (const reason of due.filter((one) => one.kind === kind).sort((a, b) => turn(a) - turn(b))) {
      const line = lineFor(reason, facts, { ledger, session, trust });
      if (line === undefined || (bytes > 0 && bytes + Buffer.byteLength(line) > AGENDA_BYTES)) continue;
      bytes += Buffer.byteLength(line);
      lines.push(`- ${line}`);
      reasons.push(reason);
    }
    if (lines.length > 0) sections.push([`${heading}:`, ...lines].join('\n'));
  }

  return {
    text: sections.join('\n\n'),
    reasons,
    trust,
    session,
    sends: sendsFor(
      facts.items.filter(({ id }) => reasons.some((reason) => reason.id === id)),
      facts,
    ),
  };
}

/** Clock times go first, and then the items that have waited longest. */
function turnOf(item: Item, { rate, state, now }: Facts): number {
  const tier = rate.tiers.get(item.id);
  if (tier === 'paced' || !hasClockTime(item)) return stateOf(item, state, now).lastAt ?? 0;
  return tier === 'kept' ? -1 : -2;
}

/**
 * An item with a clock time, or a reminder, is meant to be said again each time. A time that code has read gets
 * through quiet hours whatever a reading says of it, unless its line is likely a log.
 */
function sendsFor(items: Item[], { rate }: Facts): RunOrigin['sends'] {
  const timed = items.filter((item) => hasClockTime(item) || (item.reminder && item.timings.length > 0));
  if (timed.length === 0) return 'news';
  const isWanted = (item: Item) =>
    hasClockTime(item) &&
    !isLikelyLog(item) &&
    (item.reminder || item.block.written !== undefined) &&
    (rate.timesADay.get(item.id) ?? 0) <= MAX_WANTED_A_DAY;
  return timed.some(isWanted) ? 'wanted' : undefined;
}

function lineFor(
  { kind, id }: Reason,
  { items, commitments, profile }: Facts,
  { ledger, session, trust }: { ledger: Ledger; session: string | undefined; trust: Trust },
): string | undefined {
  if (kind === 'task') {
    const card = ledger.peek(id.split(' ')[0] ?? '');
    return card && `${card.id}: ${cardLine(card, { ledger, timezone: profile.timezone, trust })}`;
  }
  const item = items.find((one) => one.id === id);
  if (item) return `${id}${kindOf(item)}: ${itemText(item)}`;
  const commitment = commitments.find((one) => one.id === id && one.session === session);
  return (
    commitment &&
    `${id}: ${commitment.text} (noted ${describeTime(commitment.createdAt, profile.timezone)}) Draft: "${commitment.followUp}"`
  );
}

function kindOf({ kind, readBy }: Item): string {
  if (kind !== 'once') return '';
  return readBy === 'unread' ? ' (one-off, unless its words say that it recurs)' : ' (one-off)';
}

/** Unread lines come with their timings in their words, and from under several headings. */
function itemText({ lines, readBy, block: first }: Item): string {
  const parts = lines.map(({ text, block, number }, index) => {
    const [above] = block.context;
    const isNew = above !== undefined && above !== lines[index - 1]?.block.context[0];
    const under = isNew && !FILE_TITLE.test(above) ? ` (under "${shortened(above, 100)}")` : '';
    return `${index > 0 && number === block.line ? '- ' : ''}${text}${under}`;
  });
  const whole = parts.join('\n  ');
  const rest = ` (Read the rest in lines ${shortened(rangesOf(lines.map(({ number }) => number)).join(', '), 100)} of the file.)`;
  const text = whole.length > ITEM_CHARS ? shortened(whole, ITEM_CHARS) + rest : whole;
  return readBy === 'unread' && first.box === 'none'
    ? `${text}\n  (Do only what these lines want done at this time.)`
    : text;
}

function signalAgenda(reasons: Reason[], { signals, items }: Facts): Agenda {
  const room = Math.max(LEAST_SIGNAL_CHARS, Math.floor(SIGNAL_CHARS / signals.length));
  const wishes = [
    ...new Set(signals.map(({ hook, instructions }) => instructions && `For ${hook}: ${instructions}`)),
    ...items.map(itemText),
  ].filter(Boolean);
  const text = [
    wishes.length > 0 &&
      `What the user has asked you to watch for:\n${shortened(wishes.map((wish) => `- ${wish}`).join('\n'), 1500)}`,
    'These signals came from outside. Each is one line of JSON:',
    ...signals.map(({ hook, body }) => JSON.stringify({ from: hook, content: shortened(body, room) })),
  ];
  return { text: text.filter(Boolean).join('\n'), reasons, trust: 'untrusted', sends: 'news' };
}
