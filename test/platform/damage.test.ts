import { closeSync, cpSync, openSync, readFileSync, truncateSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { Sqlite } from '../../lib/platform/local/database.ts';
import { folderWith } from '../support/command-client.ts';
import { tempFolder } from '../support/folders.ts';

const PAGE = 4096;

function closedDatabase(paddingBytes = 0) {
  const file = join(folderWith({ 'users/me/a.md': '' }), 'wakeful.db');
  const db = Sqlite.own(file);
  db.run(`WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200)
    INSERT INTO rows SELECT 'p', 'key' || i, '1', hex(zeroblob(200)), NULL, NULL FROM n`);
  db.run("INSERT INTO versions VALUES (1, 'r', 'k', 0, 'e', '', 0, zeroblob(?))", paddingBytes);
  db.close();
  return file;
}

function overwrite(file, position, bytes) {
  const descriptor = openSync(file, 'r+');
  writeSync(descriptor, bytes, 0, bytes.length, position);
  closeSync(descriptor);
}

const DAMAGE = {
  'is cut short': (file) => truncateSync(file, 10 * PAGE),
  'is empty': (file) => truncateSync(file, 0),
  'is no database': (file) => writeFileSync(file, 'x'.repeat(2 * PAGE)),
  'has lost a page': (file) => overwrite(file, 14 * PAGE, Buffer.alloc(PAGE)),
  'has an index that disagrees with its table': (file) =>
    overwrite(file, readFileSync(file).indexOf('key100100'), Buffer.from('kez')),
};

test.each(Object.keys(DAMAGE))('a database that %s is refused with the way out, and left as it is', (how) => {
  const file = join(folderWith({ 'users/me/a.md': '' }), 'wakeful.db');
  cpSync(closedDatabase(), file);
  DAMAGE[how](file);
  const before = readFileSync(file);

  expect(() => Sqlite.own(file)).toThrow(/wakeful\.db is damaged: \w.*`wakeful backup`/);

  expect(readFileSync(file).equals(before)).toBe(true);
});

test('a large database is read through only if it is not as its server left it', () => {
  const file = closedDatabase(9_000_000);
  const check = vi.spyOn(Sqlite.prototype, 'check');
  onTestFinished(() => check.mockRestore());
  const opening = (path) => {
    check.mockClear();
    return { db: Sqlite.own(path), isChecked: check.mock.calls.length > 0 };
  };
  const copy = tempFolder();
  cpSync(join(file, '..'), copy, { recursive: true, preserveTimestamps: true });

  const [untouched, afterKill, copied] = [file, file, join(copy, 'wakeful.db')].map(opening);

  expect([untouched, afterKill, copied].map(({ isChecked }) => isChecked)).toEqual([false, true, true]);
  expect(untouched.db.all(z.unknown(), 'SELECT key FROM rows')).toHaveLength(200);
  for (const { db } of [untouched, afterKill, copied]) db.close();
});
