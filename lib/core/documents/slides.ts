import type { Lines } from './lines.ts';
import { type OfficeFile, prefixed } from './office-file.ts';
import { ProseReader } from './prose.ts';

/** Reads the slides in the order in which they are shown, which is not that of their parts' names. */
export async function readSlides(file: OfficeFile, main: string, lines: Lines): Promise<void> {
  const relations = await file.relationsOf(main);
  const slides: string[] = [];
  await file.read(main, {
    open(name, attributes) {
      const slide = name === 'sldId' && relations.get(prefixed(attributes, 'id') ?? '');
      if (slide) slides.push(slide.target);
    },
  });

  for (const [index, slide] of slides.entries()) {
    if (lines.isFull) return;
    const own = await file.relationsOf(slide);
    lines.section(`Slide ${index + 1}`);
    await file.read(slide, new ProseReader(lines, own));

    const notes = [...own.values()].find(({ kind }) => kind === 'notesSlide');
    // A page of notes also holds the slide's number.
    const add = (line: string) => (line === String(index + 1) ? undefined : lines.add(`Notes: ${line}`));
    if (notes) await file.read(notes.target, new ProseReader({ add, isFull: false }, own));
  }
}
