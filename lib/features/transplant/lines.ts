import { diffArrays } from 'diff';

const levelOf = (line: string) => /^(#{1,6})\s/.exec(line)?.[1]?.length ?? 0;
const titleOf = (line: string) =>
  line
    .replace(/^#+\s*/, '')
    .trim()
    .toLowerCase();
const isFilled = (line: string) => line.trim() !== '';

/** Adds lines at the end of a section, except those that it already has. Missing headings are made, outermost first. */
export function withinSection(lines: string[], headings: string[], added: string[]): string[] {
  const [heading, ...inner] = headings;
  if (heading === undefined) {
    const next = lines.findIndex((line) => levelOf(line) > 1);
    const own = lines.slice(0, next < 0 ? undefined : next);
    const end = own.findLastIndex(isFilled) + 1;
    const fresh = added.filter((line) => !own.includes(line));
    const gap =
      fresh.length > 0 && (end === 0 || levelOf(own[end - 1] ?? '') > 0) && lines.length > 0 ? [''] : [];
    return lines.toSpliced(end, 0, ...gap, ...fresh);
  }

  const at = lines.findIndex((line) => levelOf(line) > 1 && titleOf(line) === titleOf(heading));
  if (at < 0) {
    const end = lines.findLastIndex(isFilled) + 1;
    return lines.toSpliced(
      end,
      0,
      ...(lines.length > 0 ? [''] : []),
      ...headings.flatMap((one) => [one, '']),
      ...added,
    );
  }

  const next = lines.findIndex(
    (line, index) => index > at && levelOf(line) > 0 && levelOf(line) <= levelOf(lines[at] ?? ''),
  );
  const end = next < 0 ? lines.length : next;
  return lines.toSpliced(at + 1, end - at - 1, ...withinSection(lines.slice(at + 1, end), inner, added));
}

/** Undoes the change from `before` to `after`, in a text that has since become `now`. */
export function reversed(before: string[], after: string[], now: string[]): string[] {
  const added = new Set<number>();
  const removedAt = new Map<number, string[]>();
  let at = 0;
  for (const part of diffArrays(before, after)) {
    if (part.removed) removedAt.set(at, part.value);
    if (part.added) for (const offset of part.value.keys()) added.add(at + offset);
    if (!part.removed) at += part.value.length;
  }

  const lines = [...(removedAt.get(0) ?? [])];
  at = 0;
  for (const part of diffArrays(after, now)) {
    if (part.added) lines.push(...part.value);
    for (const line of part.added ? [] : part.value) {
      if (!part.removed && !added.has(at)) lines.push(line);
      lines.push(...(removedAt.get(++at) ?? []));
    }
  }
  return lines;
}
