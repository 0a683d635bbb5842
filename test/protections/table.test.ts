import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { mutated } from './mutation.ts';
import { MUTATIONS } from './table.ts';

test('each protection that is to be taken out is still where the table says', () => {
  for (const row of MUTATIONS) {
    const source = readFileSync(row.file, 'utf8');
    expect(mutated(source, row), row.failure).not.toBe(source);
  }
});
