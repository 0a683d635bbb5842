import { util } from 'apache-arrow';
import { expect, test } from 'vitest';
import { halfPrecisionBits } from '../../../lib/features/memory/indexing/vectors-table.ts';

test('a vector’s parts are stored as the nearest 16-bit floats, also where rounding carries', () => {
  const parts = [0, 1, -1, 0.49999, -0.24999, 0.12499, 0.0371, 3e-5, 1e-12];

  const stored = parts.map((part) => util.uint16ToFloat64(halfPrecisionBits(part)));

  expect(stored).toEqual([0, 1, -1, 0.5, -0.25, 0.125, 1216 / 2 ** 15, 503 / 2 ** 24, 0]);
});
