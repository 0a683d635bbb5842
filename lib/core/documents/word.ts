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
    new ProseReader(lines, relations, styles ? await prefixesIn(file, styles) : undefined),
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
async function prefixesIn(file: OfficeFile, part: string): Promise<Map<string, string>> {
  const prefixes = new Map<string, string>();
  let style = '';
  await file.read(part, {
    open(name, attributes) {
      if (name === 'style') style = prefixed(attributes, 'styleId') ?? '';
      const styleName = name === 'name' ? (prefixed(attributes, 'val') ?? '') : '';
      const heading = /^(?:title|heading ([1-6]))$/i.exec(styleName);
      if (heading) prefixes.set(style, `${'#'.repeat(Number(heading[1] ?? 1))} `);
      if (/^list (bullet|number)/i.test(styleName)) prefixes.set(style, '- ');
    },
  });
  return prefixes;
}
