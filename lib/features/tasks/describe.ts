import { describeTime } from '../../core/accounts/local-time.ts';
import type { Trust } from '../../core/workspace/labels.ts';
import { oneLine } from '../../text/note-lines.ts';
import { slugOf } from '../../text/text.ts';
import { type Card, questionsOf, type TextField, type Wait } from './card.ts';
import { findingsOf } from './findings.ts';
import { labelOf } from './labels.ts';
import type { Ledger } from './ledger.ts';
import { blockerOf } from './waits.ts';

const WITHHELD = '[from an outside source; the task tool shows it]';

/** The model for which a card is described. */
export interface Audience {
  ledger: Ledger;
  timezone: string;
  /** The label of the model's context. One that is tainted already is shown every field. */
  trust: Trust;
}

function maySee({ trust }: Audience, card: Card, field: TextField): boolean {
  return trust === 'untrusted' || labelOf(card, field) === 'trusted';
}

function quotedTitle(card: Card, audience: Audience): string {
  return maySee(audience, card, 'title') ? `"${oneLine(card.title, 100)}"` : WITHHELD;
}

function describeWait(card: Card, wait: Wait, audience: Audience): string {
  const other = blockerOf(audience.ledger, wait);
  const title = other ? ` ${quotedTitle(other, audience)}` : '';
  const isShown = maySee(audience, card, 'blockedBy');
  switch (wait.kind) {
    case 'task':
      return wait.state === 'waiting'
        ? `${wait.id}${title}`
        : `${wait.id}${title}, which ${wait.state === 'failed' ? 'failed' : 'was cancelled'}`;
    case 'child':
      return `its sub-agent ${wait.id}${title}`;
    case 'answer':
      return `the user's answer to ${isShown ? `"${wait.question}"` : WITHHELD}`;
    case 'file':
      return `the file ${isShown ? wait.path : WITHHELD}`;
    case 'approval':
      return "the user's approval";
  }
}

const describeWaits = (card: Card, audience: Audience) =>
  card.blockedBy.map((wait) => describeWait(card, wait, audience)).join(' and ');

/** A card's open questions. Several are numbered as the task tool takes them. */
export function questionsLine(card: Card, audience: Audience): string {
  const questions = questionsOf(card).map(({ question }, index, all) => {
    const text = maySee(audience, card, 'blockedBy') ? `"${oneLine(question, 300)}"` : WITHHELD;
    return all.length > 1 ? `${index + 1}. ${text}` : text;
  });
  return oneLine(`for ${quotedTitle(card, audience)}: ${questions.join(' ')}`, 1000);
}

/** A card in one line. It holds no clock that ticks, so it changes only when the card does or turns urgent. */
export function cardLine(card: Card, audience: Audience): string {
  const { title, status, priority, dueAt, endedAt } = card;
  const { ledger, timezone } = audience;
  const facts = [
    `${status}${endedAt === null ? '' : ` ${describeTime(endedAt, timezone)}`}`,
    endedAt === null && dueAt !== null && `due ${describeTime(dueAt, timezone)}`,
    endedAt === null && priority !== 'normal' && `${priority} priority`,
    ...findingsOf(card, ledger.user.clock.now()).map(
      ({ kind, level }) => `${level.toUpperCase()}: ${kind.replace('_', ' ')}`,
    ),
  ];
  const field = (label: string, name: TextField, text: string | null | undefined, chars = 120) =>
    text && `${label} ${maySee(audience, card, name) ? oneLine(text, chars) : WITHHELD}`;
  const details =
    endedAt === null
      ? [
          card.blockedBy.length > 0 && `waits for ${oneLine(describeWaits(card, audience), 200)}`,
          field(
            'progress:',
            'progress',
            typeof card.progress === 'number' ? `${card.progress}%` : card.progress,
          ),
          field('last did:', 'activity', card.work && card.activity),
          field('next:', 'nextStep', card.nextStep),
          card.verdicts.length > 0 && `missed review ${card.verdicts.length} of ${card.maxRounds}`,
          card.inferred && 'inferred from a conversation',
        ]
      : [field('why:', 'error', card.error?.message), field('result:', 'result', card.result, 300)];
  if (!maySee(audience, card, 'title'))
    return [...facts, `title: ${WITHHELD}`, ...details].filter(Boolean).join('; ');
  const showsName = maySee(audience, card, 'name') && !slugOf(title).startsWith(slugOf(card.name));
  const heading = quotedTitle(card, audience) + (showsName ? ` (${card.name})` : '');
  return [heading, ...facts, ...details].filter(Boolean).join('; ');
}

/** Whether describing the whole of a card would quote outside text, of its own or in the title of one that it waits for. */
export function labelOfAll(ledger: Ledger, card: Card): Trust {
  const blockers = card.blockedBy.flatMap((wait) => blockerOf(ledger, wait) ?? []);
  const isLabelled =
    card.untrustedFields.length > 0 || blockers.some((one) => labelOf(one, 'title') === 'untrusted');
  return isLabelled ? 'untrusted' : 'trusted';
}

/** The whole of a card, for a model that has asked for it. Its label is `labelOfAll`. */
export function cardText(card: Card, audience: Audience): string {
  const { id, name, title, status, priority, goal, progress, nextStep, answer, result, assignee, parent } =
    card;
  const verdicts = card.verdicts.map(({ round, passed, checks }) => {
    const missed = checks.filter(({ met }) => !met).map(({ criterion, reason }) => `${criterion}: ${reason}`);
    return `round ${round} ${passed ? 'passed' : `missed (${missed.join('; ')})`}`;
  });
  const fields = {
    ...{ id, name, title, status, priority, assignee, parent, goal, progress, nextStep, answer },
    dueAt: card.dueAt === null ? null : describeTime(card.dueAt, audience.timezone),
    blockedBy: describeWaits(card, { ...audience, trust: 'untrusted' }),
    criteria: card.criteria.join('; '),
    verdicts: verdicts.join('\n'),
    files: card.files.join(', '),
    error: card.error?.message,
    result,
  };
  return Object.entries(fields)
    .flatMap(([field, value]) => (value || value === 0 ? `${field}: ${value}` : []))
    .join('\n');
}
