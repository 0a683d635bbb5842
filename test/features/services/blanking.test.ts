import fc from 'fast-check';
import { expect, test } from 'vitest';
import { blanking } from '../../../lib/features/services/blanking.ts';
import { KEY } from './api-server.ts';

function blank(body, value = KEY) {
  const bytes = Buffer.from(body);
  const { changedBody } = blanking.run({ hidden: [{ value, placeholder: 'HELD' }], texts: [], body: bytes });
  return changedBody ?? bytes;
}

const marks = (write) => (text) => text.replace(/[^a-z\d]/gi, (mark) => write(mark.charCodeAt(0)));
const json = (text) => JSON.stringify(text).slice(1, -1);
const NAMED = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#039;', '/': '&sol;' };

const ENCODERS = [
  (text) => text,
  encodeURIComponent,
  encodeURI,
  (text) => String(new URLSearchParams({ a: text })).slice(2),
  marks((code) => `%${code.toString(16)}`),
  json,
  (text) => json(text).replaceAll('/', '\\/'),
  marks((code) => `\\u00${code.toString(16).toUpperCase()}`),
  (text) => text.replace(/[&<>"'/]/g, (mark) => NAMED[mark]),
  marks((code) => `&#x${code.toString(16)};`),
];

test('a key is blanked under any one or two escapings, and the text around it is kept', () => {
  const around = '%20 \\n &amp; &none; é\r\n';
  for (const inner of ENCODERS) {
    for (const outer of ENCODERS) {
      const echo = outer(inner(KEY));
      expect(String(blank(`${around}${echo}${echo}\n${around}`)), echo).toBe(`${around}HELDHELD\n${around}`);
    }
  }
});

test('any key is blanked under any escaping', () => {
  const keys = fc.string({ minLength: 6, maxLength: 40 }).map((text) => `k${text}y`);
  fc.assert(
    fc.property(keys, fc.constantFrom(...ENCODERS), (key, encode) => {
      expect(String(blank(`é ${encode(key)} é`, key))).toBe('é HELD é');
    }),
  );
});

test('a key is blanked in base64 at each alignment, also when that is wrapped, escaped or made for a URL', () => {
  const forms = [
    (bytes) => bytes.toString('base64'),
    (bytes) => bytes.toString('base64url'),
    (bytes) => encodeURIComponent(bytes.toString('base64')),
    (bytes) => json(bytes.toString('base64').replace(/.{20}/g, '$&\n')),
  ];
  for (const lead of ['', 'a', 'ab']) {
    for (const encode of forms)
      expect(String(blank(encode(Buffer.from(`${lead}${KEY}!`))))).toMatch(/^.{0,3}HELD.{1,10}$/);
  }
});

test('UTF-16 stays UTF-16, and binary data without a key is untouched', () => {
  const binary = Buffer.from(Array.from({ length: 5000 }, (_, index) => (index * index + index / 7) % 256));

  expect(blank(Buffer.from(`é ${KEY}.`, 'utf16le')).toString('utf16le')).toBe('é HELD.');
  expect(blank(binary)).toEqual(binary);
});

test('a key is blanked wherever it lies in a long answer, and one that is all echoes is refused', () => {
  const echo = encodeURIComponent(json(KEY));
  for (const before of [1, 20, echo.length]) {
    const lead = 'x'.repeat(512 * 1024 - before);
    expect(String(blank(`${lead}${echo} ${echo}`)).replace(lead, '')).toBe('HELD HELD');
  }
  expect(() => blank('secret'.repeat(100_001), 'secret')).toThrow('over 100000 times');
});
