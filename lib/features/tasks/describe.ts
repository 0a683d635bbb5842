import { describeTime } from '../../core/accounts/local-time.ts';
import { oneLine } from '../../text/note-lines.ts';
import { slugOf } from '../../text/text.ts';
import type { Card, Wait } from './card.ts';
import { findingsOf } from './findings.ts';

export function describeWait(wait: Wait): string {
  switch (wait.kind) {
    case 'task':
      return wait.state === 'waiting'
        ? wait.id
        : `${wait.id}, which ${wait.state === 'failed' ? 'failed' : 'was cancelled'}`;
    case 'child':
      return `its sub-agent ${wait.id}`;
    case 'answer':
      return `the user's answer to "${wait.question}"`;
    case 'file':
      return `the file ${wait.path}`;
    case 'approval':
      return "the user's approval";
  }
}

/** A card in one line. It holds no clock that ticks, so it changes only when the card does or turns urgent. */
export function cardLine(card: Card, now: number, timezone: string): string {
  const { title, status, priority, dueAt, endedAt, trust } = card;
  const facts = [
    `${status}${endedAt === null ? '' : ` ${describeTime(endedAt, timezone)}`}`,
    endedAt === null && dueAt !== null && `due ${describeTime(dueAt, timezone)}`,
    endedAt === null && priority !== 'normal' && `${priority} priority`,
    ...findingsOf(card, now).map(({ kind, level }) => `${level.toUpperCase()}: ${kind.replace('_', ' ')}`),
  ];
  if (trust === 'untrusted')
    return [...facts, 'its text is from an outside source; the task tool shows it']
      .filter(Boolean)
      .join('; ');

  const field = (label: string, text: string | number | null | undefined, chars = 120) =>
    text !== null &&
    text !== undefined &&
    text !== '' &&
    `${label} ${typeof text === 'number' ? `${text}%` : oneLine(text, chars)}`;
  const details =
    endedAt === null
      ? [
          field('waits for', card.blockedBy.map(describeWait).join(' and ')),
          field('progress:', card.progress),
          field('last did:', card.work && card.activity),
          field('next:', card.nextStep),
          card.verdicts.length > 0 && `missed review ${card.verdicts.length} of ${card.maxRounds}`,
          card.inferred && 'inferred from a conversation',
        ]
      : [field('why:', card.error?.message), field('result:', card.result, 300)];
  const name = slugOf(title).startsWith(slugOf(card.name)) ? '' : ` (${card.name})`;
  return [`"${oneLine(title, 100)}"${name}`, ...facts, ...details].filter(Boolean).join('; ');
}

/** The whole of a card, for a model that has asked for it. */
export function cardText(card: Card, timezone: string): string {
  const { id, name, title, status, priority, goal, progress, nextStep, answer, result, assignee, parent } =
    card;
  const verdicts = card.verdicts.map(({ round, passed, checks }) => {
    const missed = checks.filter(({ met }) => !met).map(({ criterion, reason }) => `${criterion}: ${reason}`);
    return `round ${round} ${passed ? 'passed' : `missed (${missed.join('; ')})`}`;
  });
  const fields = {
    ...{ id, name, title, status, priority, assignee, parent, goal, progress, nextStep, answer },
    dueAt: card.dueAt === null ? null : describeTime(card.dueAt, timezone),
    blockedBy: card.blockedBy.map(describeWait).join(' and '),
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
