import { posix, win32 } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { amendLine, applyEdits } from '../../lib/core/workspace/edits.ts';
import { carryLabels, trustOfLines } from '../../lib/core/workspace/labels.ts';
import { assertPath } from '../../lib/core/workspace/paths.ts';
import { withText } from '../../lib/core/workspace/with-text.ts';
import { sectionOf, withSection } from '../../lib/text/sections.ts';
import { decodeText, linesOf, shortened } from '../../lib/text/text.ts';
import { holds, soupOf, unlessRefused, word } from '../support/fuzz.ts';

const ENCODERS = {
  plain: (text) => Buffer.from(text),
  marked: (text) => Buffer.from(`\ufeff${text}`),
  little: (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  big: (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
};
const encoding = fc.constantFrom(...Object.keys(ENCODERS));
const lineEnd = fc.constantFrom('\n', '\r\n', '\r');
const prose = soupOf(['a', 'b', '\n', 'ü', '語']).map((text) => text.toWellFormed());
const clean = prose.map((text) => text.replace(/[\r\0\ufeff]/g, ''));

test('text reads the same in every encoding, with any line ends', () => {
  holds([clean, encoding, lineEnd], (text, name, end) =>
    expect(decodeText(ENCODERS[name](text.replaceAll('\n', end)))).toEqual({ text, damaged: false }),
  );
});

test('any bytes are binary, or text that the API takes', () => {
  const start = fc.constantFrom([], [0xff, 0xfe], [0xfe, 0xff]);
  holds([start, fc.uint8Array(), fc.nat(8)], (mark, bytes, limit) => {
    const text = decodeText(Buffer.from([...mark, ...bytes]))?.text ?? '';
    expect(text).not.toMatch(/[\r\0\p{Cs}]/u);
    expect(shortened(text, limit)).not.toMatch(/\p{Cs}/u);
  });
});

test('an edit changes no byte outside it, in any encoding', () => {
  holds([prose, prose, encoding], (before, after, name) => {
    const file = (middle) => ENCODERS[name](before + middle + after);
    expect(applyEdits(file('<OLD>'), [{ oldText: '<OLD>', newText: '新' }]).body).toEqual(file('新'));
  });
});

test('an edit does to the file what it does to the text that the model read', () => {
  holds([clean, fc.nat(), fc.nat(), clean, encoding, lineEnd], (text, from, length, newText, name, end) => {
    const oldText = [...text].slice(from % 12, (from % 12) + 1 + (length % 6)).join('') || 'a';
    const edited = applyEdits(ENCODERS[name](text.replaceAll('\n', end)), [{ oldText, newText }]);
    expect(edited.ok).toBe(text.includes(oldText) && text.indexOf(oldText) === text.lastIndexOf(oldText));
    if (edited.ok) expect(decodeText(edited.body).text).toBe(text.replace(oldText, () => newText));
  });
});

test('new text, or an addition to one line, reads back as it was given', () => {
  holds([prose, clean, encoding, fc.nat()], (old, text, name, place) => {
    const bytes = ENCODERS[name](`a${old}`);
    const lines = decodeText(bytes)?.text.split('\n');
    fc.pre(lines !== undefined);
    const longer = `${lines.join('\n')}\n${text}`;
    expect(decodeText(withText(bytes, longer))?.text ?? longer).toBe(longer);
    const amended = decodeText(amendLine(bytes, place % lines.length, undefined, '', '<NEW>'))?.text;
    fc.pre(amended !== undefined);
    expect(amended.split('\n')[place % lines.length]).toContain('<NEW>');
    expect(amended.replace('<NEW>', '')).toBe(lines.join('\n'));
  });
});

test('labels are ordered ranges that cover exactly the lines that an untrusted writer brought', () => {
  holds([clean, clean], (before, after) => {
    const ranges = carryLabels({ text: before, untrusted: [] }, after, 'untrusted');
    expect(ranges.flat()).toEqual(ranges.flat().toSorted((a, b) => a - b));
    for (const [index, line] of linesOf(after).entries()) {
      const isNew = line.trim() !== '' && !linesOf(before).includes(line);
      expect(trustOfLines(ranges, index + 1, index + 1)).toBe(isNew ? 'untrusted' : 'trusted');
    }
  });
});

test('a section reads back as it was written', () => {
  const text = soupOf(['# ', '## ', '### ', 'Facts', 'facts', 'Other', '\n', '\n', '- x']);
  holds([text, fc.array(word, { maxLength: 3 })], (before, body) =>
    expect(sectionOf(withSection(before, 'Facts', body), 'Facts')).toEqual(body),
  );
});

test('a path is refused, or stays inside its folder however often it is decoded', () => {
  const path = soupOf(
    ['a', 'b', '/', '/', '.', '..', '\\', '%2e', '%2F', '%5c', '%25', '%', '2e', '%32', '%65', 'C:'],
    6,
  );
  const decoded = (text) => text.replace(/%([0-7][0-9a-f])/gi, decodeURIComponent);
  holds(
    [path],
    (given) => {
      if (!unlessRefused('invalid_path', () => assertPath(given) ?? true)) return;
      expect(posix.join('/root', given)).toBe(`/root/${given}`);
      for (let text = given, before; text !== before; [before, text] = [text, decoded(text)]) {
        expect(posix.resolve('/root', text)).toMatch(/^\/root(\/|$)/);
        expect(win32.resolve('X:\\root', text.replace(/^[a-z]:(?![/\\])/i, 'a'))).toMatch(/^X:\\root(\\|$)/);
      }
    },
    0.2,
  );
});
