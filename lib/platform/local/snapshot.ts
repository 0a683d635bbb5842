import * as fs from 'node:fs';
import { join } from 'node:path';
import { Fault, systemCodeOf } from '../fault.ts';
import { DATABASE_NAME, Sqlite } from './database.ts';
import { DiskFolder } from './disk-folder.ts';
import { VersionLog } from './version-log.ts';

/**
 * Paths that are not copied as files. SQLite copies the database itself. The rest belongs to one process, or
 * is an index that a server rebuilds.
 */
const LEFT_OUT =
  /^(wakeful\.db(-\w+)?|lock|server\.url|users\/[^/]+\/agents\/[^/]+\/index)$|(^|\/)\.wakeful-staged$/;

/**
 * The server follows a link at these paths wherever it leads, so its target is copied. Any other link is
 * copied as a link.
 */
const FOLLOWED = /^([^/]+|users\/[^/]+(\/[^/]+)?|users\/[^/]+\/agents\/[^/]+(\/[^/]+)?)$/;

/**
 * Fills an empty folder with a data folder as it was at one moment, while a server may go on writing to it.
 * The files are copied first and the database second. The database holds every version that the server has
 * written, so it has the right content for each file that changed in between.
 */
export function snapshotFolder(home: string, target: string): void {
  const live = new Sqlite(join(home, DATABASE_NAME));
  try {
    const firstLateId = new VersionLog(live).nextId();
    const copied = [...copyFolder(home, target, '')];
    // The copy is scratch, and flushing it would hold up the server's writes.
    live.run('PRAGMA synchronous = OFF');
    live.run('VACUUM INTO ?', join(target, DATABASE_NAME));
    catchUp(home, target, copied, firstLateId);
  } finally {
    live.close();
  }
}

function catchUp(home: string, target: string, copied: string[], firstLateId: number): void {
  const db = new Sqlite(join(target, DATABASE_NAME));
  try {
    db.check();
    const versions = new VersionLog(db);
    const latest = versions.latest();

    // An erasure leaves no version behind.
    const known = new Set(latest.map(({ root, key }) => root + key));
    for (const path of copied) {
      if (!known.has(path) && !fs.existsSync(join(home, path))) new DiskFolder(target).remove(path);
    }

    for (const { id, root, key } of latest.filter((version) => version.id >= firstLateId)) {
      const folder = new DiskFolder(join(target, root));
      const content = versions.content(root, key, String(id));
      if (content) folder.write(key, content.body);
      else if (folder.isFile(key)) folder.remove(key);
    }
  } finally {
    db.close();
  }
}

/** Yields the path of each file that it has copied. */
function* copyFolder(home: string, target: string, folder: string): Iterable<string> {
  for (const name of fs.readdirSync(join(home, folder))) {
    const path = folder + name;
    if (LEFT_OUT.test(path)) continue;
    const [from, to] = [join(home, path), join(target, path)];
    try {
      const stats = FOLLOWED.test(path) ? fs.statSync(from) : fs.lstatSync(from);
      if (stats.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from), to);
      else if (stats.isDirectory()) {
        fs.mkdirSync(to);
        yield* copyFolder(home, target, `${path}/`);
      } else if (stats.isFile()) {
        fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
        yield path;
      }
    } catch (error) {
      // The server may have removed the entry since the folder was listed.
      if (systemCodeOf(error) !== 'ENOENT') throw error;
      if (fs.lstatSync(from, { throwIfNoEntry: false })?.isSymbolicLink())
        throw new Fault('invalid_path', `${from} is a symbolic link that leads nowhere.`);
    }
  }
}
