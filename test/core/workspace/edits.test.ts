import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyEdits } from '../../../lib/core/workspace/edits.ts';
import { carryLabels, trustOfLines } from '../../../lib/core/workspace/labels.ts';
import { fitToBudget } from '../../../lib/core/workspace/prompt-budget.ts';

const SEEDED = { seed: 2026, numRuns: 300 };

test('an edit leaves every byte around it alone, whatever those are', () => {
  const around = fc
    .array(fc.constantFrom(0, 10, 13, 32, 97, 0x80, 0xe9, 0xc3), { maxLength: 30 })
    .map((bytes) => Buffer.from(bytes));
  const property = fc.property(around, around, (before, after) => {
    const file = (middle) => Buffer.concat([before, Buffer.from(middle), after]);
    expect(applyEdits(file('OLD'), [{ oldText: 'OLD', newText: '新' }])).toEqual({
      ok: true,
      body: file('新'),
    });
  });
  fc.assert(property, SEEDED);
});

test('no line that an untrusted writer added comes out trusted, however the file is then rearranged', () => {
  const property = fc.property(
    fc.array(fc.boolean(), { minLength: 1, maxLength: 400, size: 'max' }),
    fc.nat(),
    (added, turn) => {
      const lines = added.map((isNew, index) => `${isNew ? 'theirs' : 'mine'} ${index}`);
      const mine = lines.filter((line) => line.startsWith('mine')).join('\n');
      const untrusted = carryLabels({ text: mine, untrusted: [] }, lines.join('\n'), 'untrusted');
      const moved = [...lines.slice(turn % lines.length), ...lines.slice(0, turn % lines.length)];
      const after = carryLabels({ text: lines.join('\n'), untrusted }, moved.join('\n'), 'trusted');

      expect(after.length).toBeLessThanOrEqual(64);
      expect(
        moved.filter(
          (line, index) =>
            line.startsWith('theirs') && trustOfLines(after, index + 1, index + 1) === 'trusted',
        ),
      ).toEqual([]);
    },
  );
  fc.assert(property, { ...SEEDED, numRuns: 60 });
});

test('prompt files never exceed either budget, and are cut only when one is exceeded', () => {
  const property = fc.property(
    fc.array(fc.nat(400), { maxLength: 7 }),
    fc.nat(1500),
    (lengths, totalChars) => {
      const files = lengths.map((length) => ({ path: 'A', text: '§'.repeat(length) }));
      const kept = fitToBudget(files, { fileChars: 300, totalChars }).map(
        ({ text }) => text.split('§').length - 1,
      );
      const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

      expect(Math.max(0, ...kept)).toBeLessThanOrEqual(300);
      expect(sum(kept)).toBeLessThanOrEqual(totalChars);
      const capped = lengths.map((length) => Math.min(length, 300));
      if (sum(capped) <= totalChars) expect(kept).toEqual(capped);
    },
  );
  fc.assert(property, SEEDED);
});
