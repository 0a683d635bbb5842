import { Fault } from '../../platform/fault.ts';
import { readExcel } from './excel.ts';
import type { Lines } from './lines.ts';
import { OfficeFile } from './office-file.ts';
import { readSlides } from './slides.ts';
import { readWord } from './word.ts';

/** The readers, by the root element of a file's main part. */
const READERS = new Map([
  ['document', readWord],
  ['workbook', readExcel],
  ['presentation', readSlides],
]);

/** Reads a zip as whichever Office format it is, whatever it is called. */
export async function readOffice(body: Buffer, lines: Lines): Promise<void> {
  try {
    const file = await OfficeFile.open(body);
    const main = [...(await file.relationsOf('')).values()].find(({ kind }) => kind === 'officeDocument');
    const read = main && READERS.get(await rootOf(file, main.target));
    if (!read)
      throw new Fault('unsupported_media_type', 'it is a zip, and not a .docx, .xlsx or .pptx file.');
    await read(file, main.target, lines);
  } catch (cause) {
    throw cause instanceof Fault
      ? cause
      : new Fault('invalid_request', 'it is damaged or incomplete.', { cause });
  }
}

async function rootOf(file: OfficeFile, part: string): Promise<string> {
  let root = '';
  await file.read(part, {
    open(name) {
      root ||= name;
    },
    isFull: () => root !== '',
  });
  return root;
}
