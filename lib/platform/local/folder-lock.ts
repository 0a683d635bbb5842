import { join } from 'node:path';
import Database from 'libsql';
import { Fault, systemCodeOf } from '../fault.ts';

/**
 * Takes the data folder for this process, and returns its release. The lock is SQLite's, which the
 * operating system frees however the process ends: there is never a stale one.
 */
export function lockFolder(home: string): () => void {
  const lock = new Database(join(home, 'lock'), { timeout: 0 });
  try {
    lock.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
  } catch (cause) {
    lock.close();
    if (systemCodeOf(cause) !== 'SQLITE_BUSY') throw cause;
    const advice = 'Stop it, or set WAKEFUL_HOME to another folder.';
    throw new Fault('folder_in_use', `Another Wakeful server is already using ${home}. ${advice}`, { cause });
  }
  return () => {
    lock.exec('COMMIT');
    lock.close();
  };
}
