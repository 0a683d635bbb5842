import { expect, test } from 'vitest';
import { fold } from '../../../lib/core/runs/fold.ts';

const [a, b, c, d] = [...'abcd'].map((note) => ({ kind: 'interruption', note, trust: 'trusted' }));

test('a journal that has grown is read from where it last ended, and any other from its start', () => {
  let steps = 0;
  const notesIn = fold('', (notes, { note }) => {
    steps++;
    return notes + note;
  });

  expect([[a], [a, b], [a, b], [a, b, c]].map(notesIn)).toEqual(['a', 'ab', 'ab', 'abc']);
  expect(steps).toBe(3);
  expect([[a, b, d], [a, b], [d, b], []].map(notesIn)).toEqual(['abd', 'ab', 'db', '']);
});
