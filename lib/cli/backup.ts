import * as fs from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { create } from 'tar';
import type { Environment } from '../platform/environment.ts';
import { isFault, isOutOfSpace } from '../platform/fault.ts';
import { DATABASE_NAME } from '../platform/local/database.ts';
import { snapshotFolder } from '../platform/local/snapshot.ts';
import { Refused } from './client.ts';
import { homeOf } from './home.ts';

const FLUSHED_BYTES = 2 ** 20;

/** Writes the data folder to a new tar file. It needs no server, and one that is running goes on. */
export async function backup(environment: Environment, given: string): Promise<void> {
  const [home, file] = [homeOf(environment), resolve(given)];
  assertPossible(home, file);

  // The scratch folder is beside the target, so that a whole archive appears under its name in one step or not at all.
  const scratch = fs.mkdtempSync(join(dirname(file), `.${basename(file)}-`));
  try {
    const [copy, archive] = [join(scratch, 'data'), join(scratch, 'archive')];
    fs.mkdirSync(copy, { mode: 0o700 });
    snapshotFolder(home, copy);
    const gzip = /\.t?gz$/i.test(file) && { level: 1 };
    // The archive is flushed as it is written. One large flush at the end would hold up the server's own flushes.
    const output = fs.createWriteStream(archive, { flags: 'as', mode: 0o600, highWaterMark: FLUSHED_BYTES });
    await pipeline(create({ cwd: copy, gzip, strict: true, maxReadSize: FLUSHED_BYTES }, ['.']), output);
    fs.renameSync(archive, file);
  } catch (error) {
    if (!isOutOfSpace(error) && !isFault(error, 'storage_full')) throw error;
    throw new Refused(`${dirname(file)} is full. A backup needs room there for the data folder twice over.`);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }

  console.log(`Saved ${home} as ${file}. It holds the keys and every user's data, so keep it private.`);
  console.log('To restore it, unpack it into an empty folder, and set WAKEFUL_HOME to that.');
}

function assertPossible(home: string, file: string): void {
  if (!fs.existsSync(join(home, DATABASE_NAME)))
    throw new Refused(`${home} is not a data folder: it has no ${DATABASE_NAME}. Set WAKEFUL_HOME.`);
  if (fs.existsSync(file)) throw new Refused(`${file} exists already. Give the backup another name.`);
  if (!fs.existsSync(dirname(file))) throw new Refused(`There is no folder ${dirname(file)}.`);
  if ((fs.realpathSync(dirname(file)) + sep).startsWith(fs.realpathSync(home) + sep))
    throw new Refused(`${file} is inside the data folder. Put the backup elsewhere.`);
}
