const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const crlf = (text) => text.replaceAll('\n', '\r\n');

/** The ways in which people's editors save the same text. */
export const SAVED_FORMS = {
  'plain UTF-8': (text) => Buffer.from(text),
  'a BOM': (text) => Buffer.from(`\ufeff${text}`),
  CRLF: (text) => Buffer.from(crlf(text)),
  CR: (text) => Buffer.from(text.replaceAll('\n', '\r')),
  'UTF-16LE and CRLF': (text) => utf16(crlf(text)),
  'UTF-16BE': (text) => utf16(text).swap16(),
  'trailing NULs': (text) => Buffer.concat([Buffer.from(text), Buffer.alloc(300)]),
};
