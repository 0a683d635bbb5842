import { deflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { documentReading } from '../../../lib/core/documents/document-text.ts';
import { formatOf } from '../../../lib/core/documents/media-type.ts';
import { plainFileName } from '../../../lib/text/file-name.ts';
import { pdfOf } from '../../support/documents.ts';
import {
  compoundFile,
  declaring,
  excelOf,
  paragraph,
  relations,
  slidesOf,
  wordOf,
  zipOf,
} from '../../support/office.ts';

const linesOf = async (body) => (await documentReading.run(body)).split('\n');

test('a Word file reads as it shows: headings, lists, tables, links and notes, without what was deleted', async () => {
  const cell = (text) => `<w:tc>${paragraph(text)}</w:tc>`;
  const body = [
    paragraph('Plan', '<w:pStyle w:val="berschrift2"/><w:tabs><w:tab w:val="left"/></w:tabs>'),
    paragraph('Fish &amp; 薯条', '<w:numPr/>'),
    '<w:p><w:del><w:r><w:t>Old</w:t></w:r></w:del><w:hyperlink r:id="r1"><w:r><w:t>Site</w:t></w:r></w:hyperlink><w:footnoteReference w:id="2"/></w:p>',
    `<mc:Choice>${paragraph('Box')}</mc:Choice><mc:Fallback>${paragraph('Box')}</mc:Fallback>`,
    `<w:tbl><w:tr>${cell('a')}${cell('')}${cell('c')}</w:tr></w:tbl>`,
  ];
  const word = wordOf(body.join(''), {
    'word/_rels/document.xml.rels': relations(
      ['styles', 'styles.xml'],
      ['hyperlink', 'https://example.com/'],
      ['footnotes', 'notes.xml'],
    ),
    'word/styles.xml': '<w:style w:styleId="berschrift2"><w:name w:val="heading 2"/></w:style>',
    'word/notes.xml': Buffer.from(
      `\ufeff<w:footnote w:id="2">${paragraph('Small print')}</w:footnote>`,
      'utf16le',
    ),
  });

  expect(await linesOf(word)).toEqual([
    '## Plan',
    '- Fish & 薯条',
    'Site (https://example.com/)[footnote 2]',
    'Box',
    '| a |  | c |',
    '',
    '## (footnotes)',
    '[footnote 2] Small print',
  ]);
});

test('a sheet reads as CSV, with its dates, gaps and formulas', async () => {
  const number = (style, value) => `<c s="${style}"><v>${value}</v></c>`;
  const rows = [
    '<row r="1"><c r="A1" t="s"><v>0</v></c><c r="C1" t="inlineStr"><is><t>a, "b"</t></is></c></row>',
    `<row r="2">${number(1, 46083)}${number(2, 0.07)}${number(3, 46083.5)}${number(4, 0.30000000000000004)}</row>`,
    '<row r="1048576"><c><f>SUM(D:D)</f><v/></c><c><f>1+1</f><v>2</v></c><c t="b"><v>1</v></c></row>',
  ];
  const strings = ['<r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh>'];

  expect(await linesOf(excelOf(rows.join(''), { strings }))).toEqual([
    '## Sheet: Q1 & Q2',
    '東京,,"a, ""b"""',
    '2026-03-02,7%,2026-03-02 12:00:00,0.3',
    '[Row 1048576]',
    '=SUM(D:D),2,TRUE',
  ]);
  const mac = excelOf(`<row>${number(1, 44621)}</row>`, { settings: '<workbookPr date1904="1"/>' });
  expect(await linesOf(mac)).toContain('2026-03-02');
});

test('slides come in the order of the show, and a PDF page by page', async () => {
  expect(await linesOf(slidesOf('Hello', 'Bye'))).toEqual([
    '## Slide 1',
    'Hello',
    'Notes: Smile',
    '',
    '## Slide 2',
    'Bye',
  ]);
  expect(await linesOf(pdfOf(2, { words: 'Tide' }))).toEqual(['## Page 1', 'Tide', '', '## Page 2', 'Tide']);
  expect(await linesOf(pdfOf(1))).toContainEqual(expect.stringContaining('may be a scan'));
});

test('text that a small file repeats without end is cut at the limit, and says so', async () => {
  const row = `<row>${'<c t="s"><v>0</v></c>'.repeat(2000)}</row>`;
  const lines = await linesOf(excelOf(row.repeat(3), { strings: [`<t>${'x'.repeat(1_000_000)}</t>`] }));

  expect(lines.join('').length).toBeLessThan(2_001_000);
  expect(lines.at(-1)).toContain('the rest is left out');
});

const plain = wordOf(paragraph('Pay 100'), {}, { level: 0 });
const packed = deflateSync(Buffer.alloc(10 * 1024 * 1024), { level: 1 }).toString('latin1');
const swollen = Buffer.from(`%PDF-1.4\n${`1 0 obj <<>> stream\n${packed}endstream\n`.repeat(13)}`, 'latin1');

test.each([
  ['is cut short', plain.subarray(0, 300), /damaged/],
  [
    'has a changed byte',
    Buffer.from(plain.toString('latin1').replace('Pay 100', 'Pay 900'), 'latin1'),
    /damaged/,
  ],
  ['unpacks too far', declaring(wordOf(''), 129 * 1024 * 1024), /unpacks to more than the limit of 128 MB/],
  ['unpacks further than it says', declaring(wordOf(''), 10), /damaged/],
  ['is a PDF that unpacks too far', swollen, /unpacks to more/],
  ['nests without end', wordOf('<w:p>'.repeat(300)), /damaged/],
  ['has a password', compoundFile('EncryptedPackage'), /encrypted with a password/],
  ['is from Office 97', compoundFile('WordDocument'), /old Office format/],
  ['is only a zip', zipOf({ 'a.txt': 'A' }), /is a zip/],
])('a document that %s is refused with the cause', async (_, body, cause) => {
  await expect(documentReading.run(body)).rejects.toThrow(cause);
});

test("a file's bytes decide its type, and its name is made safe", async () => {
  const typeOf = async (body, name) => (await formatOf(Buffer.from(body), name)).type;

  expect(await typeOf(Buffer.from('\ufeffa,b\r\n', 'utf16le'), 'A.CSV')).toBe('text/csv');
  expect(await typeOf('GIF89a is a format, as is %PDF-1.4', 'a.png')).toBe('text/plain');
  expect(await typeOf(pdfOf(1), 'a.txt')).toBe('application/pdf');
  expect(['../../a.txt', 'C:\\x\\b\n.txt', 'c\u202efdp.exe', '..'].map(plainFileName)).toEqual([
    'a.txt',
    'b .txt',
    'cfdp.exe',
    undefined,
  ]);
});
