import { derivedId } from '../../platform/ids.ts';
import type { Item } from './items.ts';
import type { Meaning } from './meaning.ts';

/** A reading that would move or drop what code has read. It changes nothing until the owner accepts it. */
export interface Proposal {
  /** It changes with the items and the meaning, so that an answer cannot cover what the owner has not seen. */
  id: string;
  items: [Item, ...Item[]];
  meaning: Meaning;
}

/** A line that starts with its time, and that the model reads as a note. It may still be a reminder. */
export const isLikelyLog = ({ proposal, block }: Item) =>
  proposal?.kind === 'note' && block.written?.isTimeFirst === true;

/** Each item has a proposal of its own, but the likely log lines of a section share one. */
export function proposalsIn(items: Item[]): Proposal[] {
  const groups = new Map<string | number, Item[]>();
  for (const item of items) {
    const key = isLikelyLog(item) ? item.block.section : item.id;
    groups.set(key, [...(groups.get(key) ?? []), item]);
  }
  return [...groups.values()].flatMap(([first, ...others]) => {
    if (!first?.proposal) return [];
    const id = derivedId(JSON.stringify(first.proposal), first.id, ...others.map((item) => item.id));
    return { id: id.slice(0, 12), items: [first, ...others], meaning: first.proposal };
  });
}
