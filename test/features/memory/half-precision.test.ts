import { util } from 'apache-arrow';
import { expect, test } from 'vitest';
import { loadLance } from '../../../lib/features/memory/indexing/lance.ts';
import { halfPrecisionBits, VectorsTable } from '../../../lib/features/memory/indexing/vectors-table.ts';
import { tempFolder } from '../../support/folders.ts';

test('a vector’s parts are stored as the nearest 16-bit floats, also where rounding carries', () => {
  const parts = [0, 1, -1, 0.49999, -0.24999, 0.12499, 0.0371, 3e-5, 1e-12];

  const stored = parts.map((part) => util.uint16ToFloat64(halfPrecisionBits(part)));

  expect(stored).toEqual([0, 1, -1, 0.5, -0.25, 0.125, 1216 / 2 ** 15, 503 / 2 ** 24, 0]);
});

test.each([
  ['a new table', 'Float16'],
  ['a release’s table', 'Float32'],
])('%s takes more vectors and is written again, in %s', async (_, type) => {
  const lance = await loadLance();
  const db = await lance.lancedb.connect(tempFolder());
  const isOld = type === 'Float32';
  if (isOld) await db.createTable('vectors', [{ hash: 'gone', vector: [0, 1] }]);
  const table = await VectorsTable.open(lance, db, 'vectors', isOld);

  await table.add(['a'], [Float32Array.of(1, 0)]);
  await table.add(['b', 'c'], [Float32Array.of(0.6, -0.8), Float32Array.of(0, 1)]);
  await table.keepOnly(new Set(['a', 'b']));

  const near = await table.nearest(Float32Array.of(1, 0), 5);
  expect(Object.fromEntries(near)).toEqual({ a: 1, b: expect.closeTo(0.6, 3) });
  expect(String((await (await db.openTable('vectors')).schema()).fields[1].type)).toContain(type);
});
