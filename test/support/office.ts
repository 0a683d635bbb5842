import { zipSync } from 'fflate';

const TYPES = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

export const zipOf = (parts, options = {}) =>
  Buffer.from(
    zipSync(
      Object.fromEntries(Object.entries(parts).map(([name, body]) => [name, Buffer.from(body)])),
      options,
    ),
  );

/** Each relation is its kind and its target, and has the id `r` and its index. */
export const relations = (...all) =>
  `<Relationships>${all.map(([kind, target], index) => `<Relationship Id="r${index}" Type="${TYPES}/${kind}" Target="${target}"${target.includes(':') ? ' TargetMode="External"' : ''}/>`).join('')}</Relationships>`;

export const paragraph = (text, style = '') =>
  `<w:p><w:pPr>${style}</w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`;

export const wordOf = (body, more = {}, options = {}) =>
  zipOf(
    {
      '_rels/.rels': relations(['officeDocument', 'word/document.xml']),
      'word/document.xml': `<w:document><w:body>${body}</w:body></w:document>`,
      ...more,
    },
    options,
  );

/** The cell styles are, by index: plain, a date, a percentage, a date with its time, and money. */
export const excelOf = (rows, { strings = [], settings = '' } = {}) =>
  zipOf({
    '_rels/.rels': relations(['officeDocument', 'xl/workbook.xml']),
    'xl/workbook.xml': `<workbook>${settings}<sheets><sheet name="Q1 &amp; Q2" r:id="r0"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relations(
      ['worksheet', '/xl/worksheets/one.xml'],
      ['sharedStrings', 'strings.xml'],
      ['styles', 'styles.xml'],
    ),
    'xl/worksheets/one.xml': `<worksheet><sheetData>${rows}</sheetData></worksheet>`,
    'xl/strings.xml': `<sst>${strings.map((one) => `<si>${one}</si>`).join('')}</sst>`,
    'xl/styles.xml': `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="dd.mm.yyyy hh:mm"/><numFmt numFmtId="165" formatCode="[Red]0.00 &quot;USD&quot;"/></numFmts><cellXfs>${[0, 14, 9, 164, 165].map((id) => `<xf numFmtId="${id}"/>`).join('')}</cellXfs></styleSheet>`,
  });

/** The slides' parts are numbered backwards, and the first slide has a note. */
export function slidesOf(...texts) {
  const part = (index) => `slides/slide${texts.length - index}.xml`;
  const page = (text) => `<p:sld><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:sld>`;
  return zipOf({
    '_rels/.rels': relations(['officeDocument', 'ppt/presentation.xml']),
    'ppt/presentation.xml': `<p:presentation>${texts.map((_, index) => `<p:sldId id="9" r:id="r${index}"/>`).join('')}</p:presentation>`,
    'ppt/_rels/presentation.xml.rels': relations(...texts.map((_, index) => ['slide', part(index)])),
    ...Object.fromEntries(texts.map((text, index) => [`ppt/${part(index)}`, page(text)])),
    [`ppt/slides/_rels/slide${texts.length}.xml.rels`]: relations(['notesSlide', '../notes.xml']),
    'ppt/notes.xml': page('Smile'),
  });
}

/** The same zip, with its first file said to unpack to this size. */
export function declaring(zip, size) {
  const copy = Buffer.from(zip);
  copy.writeUInt32LE(size, copy.indexOf('PK\x01\x02') + 24);
  return copy;
}

export const compoundFile = (stream) =>
  Buffer.concat([Buffer.from('d0cf11e0a1b11ae1', 'hex'), Buffer.alloc(600), Buffer.from(stream, 'utf16le')]);
