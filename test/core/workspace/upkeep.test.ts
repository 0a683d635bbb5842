import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Scrubber } from '../../../lib/core/lifecycle/forget/scrub.ts';
import { withText } from '../../../lib/core/workspace/with-text.ts';
import { applied } from '../../../lib/features/memory/dreaming/plan.ts';
import { withNewLines } from '../../../lib/text/note-lines.ts';
import { withSection } from '../../../lib/text/sections.ts';
import { decodeText } from '../../../lib/text/text.ts';
import { holds } from '../../support/fuzz.ts';

const ENCODERS = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\ufeff${text}`),
  (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
];
const [OLD, NEW] = ['- Knows Zed.', '- Added.'];

/** Each kind of upkeep, and whether it takes the old line out. */
const UPKEEP = [
  [(text) => applied(text, [{ section: 'Durable Facts', added: NEW, removed: null }]), false],
  [(text) => applied(text, [{ section: 'Durable Facts', added: NEW, removed: OLD }]), true],
  [(text) => withSection(text, 'Next', [NEW]), false],
  [(text) => withNewLines(text, 'Today', [{ text: 'Added.', sources: [] }]), false],
  [(text) => new Scrubber({ place: 'a', phrase: 'zed', near: false }).removed(text), true],
];

test('upkeep changes no byte of a line that it keeps, whatever the encoding and line ends', () => {
  const body = fc.constantFrom(
    '## Durable Facts',
    '- 妻子叫李娜',
    '- Same',
    '- Sa\0me',
    'Break  ',
    '\tTab\u00a0',
    'e\u0301 é 😀',
    '',
  );
  const lines = fc.array(fc.tuple(body, fc.constantFrom('\n', '\r\n', '\r\n', '\r')), { maxLength: 12 });
  holds(
    [lines, lines, fc.constantFrom(...ENCODERS), fc.constantFrom(...UPKEEP)],
    (above, below, encode, [change, takesOld]) => {
      const source = ['# A plain title\n', ...above.flat(), `${OLD}\n`, ...below.flat()].join('');
      const bytes = encode(source);
      fc.pre(decodeText(bytes) !== undefined);

      const after = withText(bytes, change(decodeText(bytes).text));

      const encoding = { 255: 'utf-16le', 254: 'utf-16be' }[bytes[0]] ?? 'utf-8';
      const filled = (text) => text.match(/[^\r\n]+(\r\n|\r|\n)/g);
      const kept = filled(new TextDecoder(encoding).decode(after)).filter(
        (line) => !/Added|## Next/.test(line),
      );
      expect(kept.filter((line) => line !== '## Durable Facts\n')).toEqual(
        filled(source).filter((line) => line !== '## Durable Facts\n' && !(takesOld && line.startsWith(OLD))),
      );
      expect(after.subarray(0, 3)).toEqual(bytes.subarray(0, 3));
    },
    0.2,
  );
});
