import { type NumberKind, numberKindsIn, shownNumber } from './excel-formats.ts';
import { type Lines, MAX_DOCUMENT_CHARS } from './lines.ts';
import { type Attributes, type OfficeFile, prefixed, type XmlReader } from './office-file.ts';

const MAX_COLUMNS = 16_384;

interface Workbook {
  strings: string[];
  kinds: NumberKind[];
  from1904: boolean;
}

/** Reads each sheet as CSV. Empty rows are left out, and a remark gives the number of the row after them. */
export async function readExcel(file: OfficeFile, main: string, lines: Lines): Promise<void> {
  const relations = await file.relationsOf(main);
  const partOf = (wanted: string) => [...relations.values()].find(({ kind }) => kind === wanted)?.target;
  const [strings, styles] = [partOf('sharedStrings'), partOf('styles')];
  const book: Workbook = {
    strings: strings ? await stringsIn(file, strings) : [],
    kinds: styles ? await numberKindsIn(file, styles) : [],
    from1904: false,
  };

  const sheets: Attributes[] = [];
  await file.read(main, {
    open(name, attributes) {
      if (name === 'sheet') sheets.push(attributes);
      if (name === 'workbookPr') book.from1904 ||= ['1', 'true'].includes(attributes.date1904 ?? '');
    },
  });

  for (const sheet of sheets) {
    if (lines.isFull) return;
    const part = relations.get(prefixed(sheet, 'id') ?? '');
    lines.section(`Sheet: ${sheet.name}${/hidden/i.test(sheet.state ?? '') ? ' (hidden)' : ''}`);
    if (part) await file.read(part.target, sheetReader(book, lines));
  }
}

async function stringsIn(file: OfficeFile, part: string): Promise<string[]> {
  const [strings, open]: [string[], string[]] = [[], []];
  await file.read(part, {
    open(name) {
      open.push(name);
      if (name === 'si') strings.push('');
    },
    text(text) {
      // `rPh` holds the reading of Japanese text, which the cell does not show.
      if (open.at(-1) === 't' && open.at(-2) !== 'rPh') strings.push((strings.pop() ?? '') + text);
    },
    close: () => void open.pop(),
  });
  return strings;
}

interface Cell {
  attributes: Attributes;
  value: string;
  formula: string;
}

function sheetReader(book: Workbook, lines: Lines): XmlReader {
  const open: string[] = [];
  let [row, number, lastShown]: [string[], number, number] = [[], 0, 0];
  let cell: Cell = { attributes: {}, value: '', formula: '' };
  let [column, rowChars] = [-1, 0];

  const endRow = () => {
    if (row.length === 0) return;
    if (number > lastShown + 1) lines.add(`[Row ${number}]`);
    lines.add(Array.from(row, (text = '') => text).join(','));
    lastShown = number;
  };

  return {
    isFull: () => lines.isFull,
    open(name, attributes) {
      open.push(name);
      if (name === 'row') [row, number, column, rowChars] = [[], Number(attributes.r ?? number + 1), -1, 0];
      if (name === 'c')
        [cell, column] = [{ attributes, value: '', formula: '' }, columnOf(attributes.r) ?? column + 1];
      if (name === 'drawing') lines.add('[The sheet has a chart or a picture]');
    },
    text(text) {
      const name = open.at(-1);
      if (name === 'v' || (name === 't' && open.at(-2) !== 'rPh')) cell.value += text;
      if (name === 'f') cell.formula += text;
    },
    close(name) {
      open.pop();
      // Each cell of a row can name the same long string.
      const fits = column < MAX_COLUMNS && rowChars <= MAX_DOCUMENT_CHARS;
      const text = name === 'c' && fits ? quoted(textOf(cell, book)) : '';
      if (text) row[column] = text;
      rowChars += text.length;
      if (name === 'row') endRow();
    },
  };
}

function textOf(
  { attributes: { t: type = 'n', s: style = '0' }, value, formula }: Cell,
  book: Workbook,
): string {
  // A library that writes a formula does not work it out, so the file has no value for it.
  if (value === '') return formula && type !== 'str' ? `=${formula}` : '';
  if (type === 's') return unescaped(book.strings[Number(value)] ?? '');
  if (type === 'b') return value === '1' ? 'TRUE' : 'FALSE';
  if (type !== 'n') return unescaped(value);
  // XlsxWriter stores 0 as the value of every formula.
  if (formula && value === '0') return `0 (=${formula})`;
  return shownNumber(value, book.kinds[Number(style)] ?? 'plain', book.from1904);
}

/** The column of a reference such as `AB12`, counted from 0. */
function columnOf(reference = ''): number | undefined {
  const letters = /^[A-Z]{1,3}/.exec(reference)?.[0];
  return letters
    ? [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1
    : undefined;
}

/** Excel writes a character that XML cannot hold as `_x000D_`. */
function unescaped(text: string): string {
  return text.replace(/_x([0-9A-F]{4})_/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

function quoted(text: string): string {
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
