import { describeTime } from '../../core/accounts/local-time.ts';
import type { RunOrigin } from '../../core/runs/origin.ts';
import type { Trust } from '../../core/workspace/labels.ts';
import { shortened } from '../../text/text.ts';
import { cardLine, type Ledger } from '../tasks/index.ts';
import { type Item, isOneOff } from './items.ts';
import type { Facts } from './plan.ts';
import type { Reason } from './state.ts';

/** The size limit of an agenda. A reason that does not fit stays due for the next beat. */
const MAX_BYTES = 4000;
const ITEM_CHARS = 1200;
const SIGNAL_CHARS = 5000;
const LEAST_SIGNAL_CHARS = 500;

const REMINDER = /remind|提醒|erinner|リマインド|rappel|recuérd/i;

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
  const lastAt = ({ id }: Reason) => facts.state.items[id]?.lastAt ?? 0;
  const reasons: Reason[] = [];
  const sections: string[] = [];
  let bytes = 0;
  for (const [kind, heading] of Object.entries(HEADINGS)) {
    const lines: string[] = [];
    for (const reason of due.filter((one) => one.kind === kind).sort((a, b) => lastAt(a) - lastAt(b))) {
      const line = lineFor(reason, facts, { ledger, session, trust });
      if (line === undefined || (bytes > 0 && bytes + Buffer.byteLength(line) > MAX_BYTES)) continue;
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
    sends: sendsFor(facts.items.filter(({ id }) => reasons.some((reason) => reason.id === id))),
  };
}

/** An item that the owner has set a time for, or asked to be reminded of, is meant to be said again each time. */
function sendsFor(items: Item[]): RunOrigin['sends'] {
  const timed = items.filter(
    ({ cadence, text }) => cadence?.kind === 'clock' || (cadence && REMINDER.test(text)),
  );
  if (timed.length === 0) return 'news';
  return timed.some(({ cadence, text }) => cadence?.kind === 'clock' && REMINDER.test(text))
    ? 'wanted'
    : undefined;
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
  if (item) return `${id}${isOneOff(item) ? ' (one-off)' : ''}: ${itemText(item)}`;
  const commitment = commitments.find((one) => one.id === id && one.session === session);
  return (
    commitment &&
    `${id}: ${commitment.text} (noted ${describeTime(commitment.createdAt, profile.timezone)}) Draft: "${commitment.followUp}"`
  );
}

function itemText({ text, context }: Item): string {
  const [above] = context.filter((heading) => !/^\P{L}*heartbeat(\.md| checklist)?\P{L}*$/iu.test(heading));
  return `${shortened(text, ITEM_CHARS)}${above ? ` (under "${shortened(above, 100)}")` : ''}`;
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
