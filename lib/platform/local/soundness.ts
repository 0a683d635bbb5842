import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Fault, isOutOfSpace, systemCodeOf } from '../fault.ts';

/** A smaller file is checked at every start, because that takes no time worth saving. */
const ALWAYS_CHECKED_BYTES = 8_000_000;

const SEAL_SUFFIX = '-seal';

export function isCorruption(error: unknown): boolean {
  return /^SQLITE_(CORRUPT|NOTADB)/.test(systemCodeOf(error) ?? '');
}

export function damaged(file: string, finding: string, cause?: unknown): Fault {
  const message = [
    `The database ${file} is damaged: ${finding}.`,
    'A copy that was made while its server ran, or a failing disk, does this.',
    'Unpack a file from `wakeful backup` into an empty folder, and set WAKEFUL_HOME to that.',
    'With no backup, move the wakeful.db files out of the folder: the workspaces stay, but conversations, tasks, schedules and file history are lost.',
  ];
  return new Fault('database_damaged', message.join(' '), { cause });
}

/** SQLite would take an empty file for a new database. */
export function assertNotEmptied(file: string): void {
  if (statSync(file, { throwIfNoEntry: false })?.size === 0 && existsSync(join(dirname(file), 'users')))
    throw damaged(file, 'it is empty');
}

/** Notes that a large file was sound when it was closed, so that the next start need not read all of it. */
export function seal(file: string): void {
  if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) < ALWAYS_CHECKED_BYTES) return;
  try {
    writeFileSync(file + SEAL_SUFFIX, stampOf(file));
  } catch (error) {
    if (!isOutOfSpace(error)) throw error;
  }
}

/** Removes the seal. Returns true if the file is the very one that was sealed, and nothing has written to it since. */
export function unseal(file: string): boolean {
  if (!existsSync(file + SEAL_SUFFIX)) return false;
  const isIntact = readFileSync(file + SEAL_SUFFIX, 'utf8') === stampOf(file);
  rmSync(file + SEAL_SUFFIX);
  return isIntact;
}

function stampOf(file: string): string {
  const stats = statSync(file, { bigint: true, throwIfNoEntry: false });
  const logBytes = statSync(`${file}-wal`, { throwIfNoEntry: false })?.size ?? 0;
  return [stats?.ino, stats?.size, stats?.mtimeNs, stats?.ctimeNs, logBytes].join(' ');
}
