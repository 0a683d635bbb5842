import { isDeepStrictEqual } from 'node:util';
import { leastTrusted, type Trust } from '../../core/workspace/labels.ts';
import { type Card, TextField, type Wait } from './card.ts';

type Labels = Pick<Card, 'trust' | 'untrustedFields'>;
type Texts = Pick<Card, TextField>;

/** A writer adds to these and does not replace them, so a clean writer leaves their labels as they are. */
const ADDED_TO: TextField[] = ['verdicts', 'files'];

/** The lowest trust among these fields of a card. */
export function labelOf({ untrustedFields }: Labels, ...fields: TextField[]): Trust {
  return fields.some((field) => untrustedFields.includes(field)) ? 'untrusted' : 'trusted';
}

/** How an error names a card. An error is not labelled, so it must not quote a name that is. */
export function handleOf(card: Card): string {
  return labelOf(card, 'name') === 'trusted' ? card.name : card.id;
}

export function hasText({ kind }: Wait): boolean {
  return kind === 'answer' || kind === 'file';
}

function holdsText(card: Texts, field: TextField): boolean {
  if (field === 'blockedBy') return card.blockedBy.some(hasText);
  const value = card[field];
  return Array.isArray(value) ? value.length > 0 : Boolean(value) && typeof value !== 'number';
}

/**
 * Gives field labels to a card that has only one label for the whole: a new card, or one that an earlier release
 * stored or exported. If that label is `untrusted`, any of its text may be from outside.
 */
export function withFieldLabels<T extends Texts & { trust: Trust; untrustedFields?: TextField[] }>(
  card: T,
): T & Labels {
  const all = card.trust === 'trusted' ? [] : TextField.options.filter((field) => holdsText(card, field));
  const { untrustedFields = all } = card;
  return { ...card, untrustedFields, trust: untrustedFields.length > 0 ? 'untrusted' : card.trust };
}

/** The labels of a card after a change. `written` is the label of the new text, if the change brings any. */
export function labelsAfter(before: Card, after: Card, written: Trust | undefined): Labels {
  const isLabelled = (field: TextField) => {
    const was = before.untrustedFields.includes(field);
    if (written === undefined || isDeepStrictEqual(before[field], after[field])) return was;
    return written === 'untrusted' || (was && ADDED_TO.includes(field));
  };
  return {
    trust: leastTrusted([after.trust, written ?? 'trusted']),
    untrustedFields: TextField.options.filter((field) => holdsText(after, field) && isLabelled(field)),
  };
}
