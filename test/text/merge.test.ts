import { expect, test } from 'vitest';
import { merge } from '../../web/memory/merge.ts';

const ITEMS = ['Stretch', 'Pills', 'Walk'];

const week = (days, [tickedDay, tickedItem] = []) =>
  days
    .map((day) =>
      [
        `## ${day}`,
        ...ITEMS.map((item) => `- [${day === tickedDay && item === tickedItem ? 'x' : ' '}] ${item}`),
      ].join('\n'),
    )
    .join('\n\n');

test('a tick stays on its day, wherever another day with the same items is added', () => {
  const days = ['Monday', 'Tuesday'];
  for (const place of [0, 1, 2])
    for (const tick of days.flatMap((day) => ITEMS.map((item) => [day, item])))
      for (const [before, after] of [
        ['', ''],
        ['# Week\n\n', '\n'],
      ]) {
        const more = days.toSpliced(place, 0, 'New');
        const [base, mine, theirs, both] = [week(days), week(days, tick), week(more), week(more, tick)].map(
          (text) => before + text + after,
        );
        expect(merge(base, mine, theirs), `${place} ${tick}`).toEqual({ text: both, clashes: 0 });
      }
});

test('where both changed a line, both versions are kept and the clash is counted', () => {
  expect(merge('a\nb\nc', 'a\nmine\nc', 'a\ntheirs\nc')).toEqual({ text: 'a\ntheirs\nmine\nc', clashes: 1 });
});

test('a line that is added next to a changed one is no clash', () => {
  expect(merge('- [ ] Tea', '- [x] Tea', '- [ ] Tea\n- [ ] Milk')).toEqual({
    text: '- [x] Tea\n- [ ] Milk',
    clashes: 0,
  });
  expect(merge('b', 'a\nb', 'B')).toEqual({ text: 'a\nB', clashes: 0 });
});
