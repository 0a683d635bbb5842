import type { Lines } from './lines.ts';
import { type OfficeFile, prefixed } from './office-file.ts';
import { ProseReader } from './prose.ts';

/** The parts that hold text besides the body, in the order in which they follow it. */
const SIDE_PARTS = ['footnotes', 'endnotes', 'comments', 'header', 'footer'];

export async function readWord(file: OfficeFile, main: string, lines: Lines): Promise<void> {
  const relations = await file.relationsOf(main);
  const partsOf = (wanted: string) =>
    [...relations.values()].flatMap(({ kind, target }) => (kind === wanted ? target : []));
  const [styles] = partsOf('styles');
  await file.read(
    main,
    new ProseReader(lines, relations, styles ? await headingsIn(file, styles) : undefined),
  );

  for (const kind of SIDE_PARTS) {
    // Each section of a document may repeat the same header.
    const found = new Set<string>();
    const collector = { add: (line: string) => void found.add(line), isFull: lines.isFull };
    for (const part of partsOf(kind))
      await file.read(part, new ProseReader(collector, await file.relationsOf(part)));
    if (found.size > 0) lines.section(`(${kind})`);
    for (const line of found) lines.add(line);
  }
}

/** A style's id is in the author's language, but Word stores the name of a built-in style in English. */
async function headingsIn(file: OfficeFile, part: string): Promise<Map<string, number>> {
  const levels = new Map<string, number>();
  let style = '';
  await file.read(part, {
    open(name, attributes) {
      if (name === 'style') style = prefixed(attributes, 'styleId') ?? '';
      const heading =
        name === 'name' && /^(?:title|heading ([1-6]))$/i.exec(prefixed(attributes, 'val') ?? '');
      if (heading) levels.set(style, Number(heading[1] ?? 1));
    },
  });
  return levels;
}
