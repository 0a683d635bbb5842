import type { Entity, Styled } from './styled.ts';

/** What one message of a service may hold. `chars` is in UTF-16 units. */
export interface Limits {
  chars: number;
  entities: number;
  linkBytes: number;
}

/**
 * Splits a text into messages. It cuts at a line's end or a space where it can, or before the first entity
 * that does not fit, and never inside a character.
 */
export function split({ text, entities }: Styled, limits: Limits): Styled[] {
  const parts: Styled[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = Math.min(
      start + cutIn(text.slice(start, start + limits.chars + 1), limits.chars),
      firstInExcess(entities, start, limits),
    );
    const inside = entities.flatMap((entity) => {
      const [from, to] = [Math.max(entity.offset, start), Math.min(entity.offset + entity.length, end)];
      return from < to ? { ...entity, offset: from - start, length: to - from } : [];
    });
    parts.push({ text: text.slice(start, end).toWellFormed(), entities: inside.slice(0, limits.entities) });
  }
  return parts.filter((part) => part.text.trim() !== '');
}

/** The offset of the first entity that does not fit in a message beginning at `start`. `entities` must be sorted. */
function firstInExcess(entities: Entity[], start: number, limits: Limits): number {
  let [count, linkBytes] = [0, 0];
  for (const entity of entities) {
    if (entity.length === 0 || entity.offset + entity.length <= start) continue;
    count++;
    if (entity.type === 'text_link') linkBytes += Buffer.byteLength(entity.url);
    if (entity.offset > start && (count > limits.entities || linkBytes > limits.linkBytes))
      return entity.offset;
  }
  return Number.POSITIVE_INFINITY;
}

function cutIn(text: string, most: number): number {
  if (text.length <= most) return text.length;
  const cuts = ['\n', ' '].map((mark) => text.lastIndexOf(mark, most - 1) + 1);
  const splitsPair = (text.codePointAt(most - 1) ?? 0) > 0xffff;
  return cuts.find((cut) => cut > most / 2) ?? most - Number(splitsPair);
}
