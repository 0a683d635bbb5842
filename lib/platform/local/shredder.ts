import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { MINUTE, pause } from '../clock.ts';
import { Fault } from '../fault.ts';
import { oneAtATime } from '../one-at-a-time.ts';
import type { Sqlite } from './database.ts';
import { MAX_PAGES, wipeUnused } from './sqlite-format.ts';

/** A step wipes one megabyte of pages. Requests are served between steps. */
const PAGES_PER_STEP = 256;

/** SQLite keeps its locks in the page at this offset, and refuses to read it. */
const LOCK_OFFSET = 2 ** 30;

const READER_POLL_MS = 100;
const READER_TIMEOUT_MS = 5 * MINUTE;

const Page = z.object({
  pgno: z.number(),
  data: z.instanceof(ArrayBuffer).transform((bytes) => Buffer.from(bytes)),
});

/**
 * Returns a function that takes deleted rows out of the database's files. `secure_delete` zeroes a row where
 * it stands, but misses the copies that it left in unused space when it moved between pages. `VACUUM` would
 * remove those too, but lets nobody write until it has copied the whole file.
 */
export function shredder(db: Sqlite): () => Promise<void> {
  const inTurn = oneAtATime();
  let waiting: Promise<void> | undefined;
  // A pass that has begun may already be past a caller's rows, so callers that arrive during it share the next pass.
  return () => {
    waiting ??= inTurn(() => {
      waiting = undefined;
      return db.notingWrites((written) => wipeAll(db, written));
    });
    return waiting;
  };
}

async function wipeAll(db: Sqlite, written: Set<number>): Promise<void> {
  for (let first = 1; ; first += PAGES_PER_STEP) {
    // This awaits only if it must, so that no write comes between the last checkpoint and the step.
    for (let waitedMs = 0; !db.checkpoint(); waitedMs += READER_POLL_MS) await waitForReader(waitedMs);
    const pageCount = db.pragma('page_count');
    if (pageCount >= MAX_PAGES) throw new Fault('too_large', 'The database is too large to be wiped.');
    // A write can give a page that is not wiped yet a lower number, so what was written is wiped again.
    wipe(db, [...written, ...Array.from({ length: PAGES_PER_STEP }, (_, index) => first + index)]);
    written.clear();
    if (first + PAGES_PER_STEP > pageCount) break;
    await setImmediate();
  }
  for (let waitedMs = 0; !db.checkpoint(); waitedMs += READER_POLL_MS) await waitForReader(waitedMs);
}

function wipe(db: Sqlite, numbers: number[]): void {
  const lockPage = LOCK_OFFSET / db.pragma('page_size') + 1;
  const wanted = JSON.stringify(numbers.filter((number) => number !== lockPage));
  const pages = db.all(
    Page,
    'SELECT pgno, data FROM json_each(?) JOIN sqlite_dbpage ON pgno = value',
    wanted,
  );
  const wiped = pages.filter(({ data }) => wipeUnused(data));
  if (wiped.length === 0) return;

  const store = () => {
    for (const { pgno, data } of wiped)
      db.run('UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?', data, pgno);
  };
  // The checkpoint that follows flushes this transaction.
  db.transaction(store, { transient: true });
}

/** The log cannot be emptied while another process, such as a backup, is reading. */
async function waitForReader(waitedMs: number): Promise<void> {
  if (waitedMs >= READER_TIMEOUT_MS)
    throw new Fault(
      'unavailable',
      'Another program is reading the database, so erased text is still in its log.',
    );
  await pause(READER_POLL_MS);
}
