import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';
import Database from 'libsql';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { Sqlite } from '../../lib/platform/local/database.ts';
import { shredder } from '../../lib/platform/local/shredder.ts';
import { VersionLog } from '../../lib/platform/local/version-log.ts';
import { tempFolder } from '../support/folders.ts';
import { seeded } from '../support/seeded.ts';

const Row = z.object({ key: z.string(), data: z.string() });

/** A database in which rows have moved between pages, and the secret ones have then been deleted. */
function afterErasure(seed, rows = 8000) {
  const file = join(tempFolder(), 'wakeful.db');
  const db = Sqlite.own(file);
  onTestFinished(() => db.close());
  const random = seeded(seed);
  const kept = new Map();
  const churn = (count, word) =>
    db.transaction(
      () => {
        for (let made = 0; made < count; made++) {
          const name = Math.floor(random() * rows);
          const text = word && random() < 0.3 ? word : 'ordinary';
          const [key, data] = [`${name} ${text}`, `${text} `.repeat(1 + random() ** 4 * 600)];
          db.run("REPLACE INTO rows VALUES ('p', ?, '1', ?, NULL, NULL)", key, data);
          if (text !== word) kept.set(key, data);
        }
      },
      { transient: true },
    );
  churn(rows, 'zzsecret');
  db.run("DELETE FROM rows WHERE key LIKE '%zzsecret'");
  const holdsSecret = () => [file, `${file}-wal`].some((one) => readFileSync(one).includes('zzsecret'));
  return { db, file, kept, churn, holdsSecret };
}

test.each([1, 2, 3])(
  'shredding under writes leaves no deleted byte, and changes no row (%i)',
  async (seed) => {
    const { db, kept, churn, holdsSecret } = afterErasure(seed);
    db.checkpoint();
    expect(holdsSecret()).toBe(true);

    let [isDone, turns] = [false, 0];
    const shredding = shredder(db)().finally(() => {
      isDone = true;
    });
    for (; !isDone; turns++) await setImmediate().then(() => isDone || churn(100));
    await shredding;

    expect(turns).toBeGreaterThan(5);
    expect(holdsSecret()).toBe(false);
    db.check();
    const rows = db.all(Row, 'SELECT key, data FROM rows');
    expect([rows.length, rows.filter(({ key, data }) => kept.get(key) !== data)]).toEqual([kept.size, []]);
  },
);

test('deleted text that moves to a page which was wiped already is wiped again', async () => {
  const { db, holdsSecret } = afterErasure(1);
  const shredding = shredder(db)();
  await setImmediate();

  const Page = z.object({ pgno: z.number(), data: z.instanceof(ArrayBuffer) });
  const { pgno, data } = db
    .all(Page, 'SELECT pgno, data FROM sqlite_dbpage LIMIT 200')
    .find((page) => Buffer.from(page.data)[0] === 0x0d && Buffer.from(page.data).readUInt16BE(5) > 1000);
  const page = Buffer.from(data);
  page.write('zzsecret', 900);
  db.transaction(() => db.run('UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?', page, pgno));
  db.checkpoint();
  await shredding;

  expect(holdsSecret()).toBe(false);
});

test('shredding waits for a reader, such as a backup, which keeps deleted text in the log', async () => {
  const { db, file, churn, holdsSecret } = afterErasure(1, 200);
  const reader = new Database(file);
  reader.exec('BEGIN; SELECT count(*) FROM rows');
  churn(1);

  const shredding = shredder(db)().then(() => 'done');
  expect(await Promise.race([shredding, setTimeout(50, 'waiting')])).toBe('waiting');
  churn(1);
  reader.exec('COMMIT');
  reader.close();
  await shredding;

  expect([holdsSecret(), statSync(`${file}-wal`).size]).toEqual([false, 0]);
});

test('a large purge of versions lets other work in, and spares what that writes', async () => {
  const { db } = afterErasure(1, 1);
  const versions = new VersionLog(db);
  const add = (body) => versions.add('root/', 'a', { content: { body, etag: 'e' }, note: null, at: 0 });
  for (const _ of 'abc') add(Buffer.alloc(2_000_000));

  const purging = versions.purge('root/', '');
  const during = versions.newestFirst('root/', 'a', 9).length;
  const id = add(Buffer.from('new'));
  await purging;

  expect([during, versions.newestFirst('root/', 'a', 9)]).toMatchObject([2, [{ id }]]);
});
