import * as fs from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { assertReadableSize, type BlobEntry, type ListOptions } from '../blobs.ts';
import { diskFull, Fault, isOutOfSpace, systemCodeOf } from '../fault.ts';
import { giveWay } from '../give-way.ts';
import { randomId } from '../ids.ts';

/** Writes are synchronous and one process owns the folder, so one name for staged files is enough. */
const STAGING_NAME = '.wakeful-staged';

/** File times are coarse: a file changed this recently could change again with no change of time. */
const UNSTEADY_MS = 50;

/** The same margin for a disk whose file times are in steps of one or two seconds. */
const COARSE_UNSTEADY_MS = 2000;

/** A folder on disk. Links are followed only while they stay inside it. */
export class DiskFolder {
  readonly #root: string;
  #realRoot: string | undefined;
  /** Folders whose entries have changed since the last flush. */
  readonly #unflushed = new Set<string>();

  constructor(root: string) {
    this.#root = join(root, '.');
  }

  read(key: string): Buffer | undefined {
    return translated(key, () => {
      if (this.#isAbsent(key)) return undefined;
      const path = this.#locate(key);
      const stats = statOf(path);
      if (!stats?.isFile()) return undefined;
      assertReadableSize(key, Number(stats.size));
      return fs.readFileSync(path);
    });
  }

  isFile(key: string): boolean {
    return translated(key, () => statOf(this.#locate(key))?.isFile() ?? false);
  }

  /** Replaces the file in one step. The change is durable after the next `flush`. */
  write(key: string, body: Buffer): void {
    translated(key, () => {
      const path = this.#locate(key);
      const staged = join(dirname(path), STAGING_NAME);
      const firstMade = fs.mkdirSync(dirname(path), { recursive: true });
      if (fs.lstatSync(staged, { throwIfNoEntry: false })) fs.rmSync(staged);
      try {
        fs.writeFileSync(staged, body, {
          flag: 'wx',
          flush: true,
          mode: Number(statOf(path)?.mode ?? 0o666),
        });
        fs.renameSync(staged, path);
      } catch (error) {
        fs.rmSync(staged, { force: true });
        throw error;
      }
      const outermost = dirname(firstMade ?? path);
      for (let folder = path; folder !== outermost; this.#unflushed.add(folder)) folder = dirname(folder);
    });
  }

  /** Removes a file or a whole folder (a link itself, not its target), and the folders left empty. */
  remove(key: string): void {
    translated(key, () => {
      if (key === '') return fs.rmSync(this.#root, { recursive: true, force: true });
      let folder = this.#locate(dirname(key));
      if (!statOf(folder)?.isDirectory()) return;
      fs.rmSync(join(folder, basename(key)), { recursive: true, force: true });
      for (const root = this.#locate(''); folder !== root && fs.readdirSync(folder).length === 0; ) {
        fs.rmdirSync(folder);
        folder = dirname(folder);
      }
      this.#unflushed.add(folder);
    });
  }

  /** A new name is durable only once its folder is flushed. Windows cannot flush a folder. */
  flush(): void {
    const folders = [...this.#unflushed].filter(
      (folder) => process.platform !== 'win32' && fs.existsSync(folder),
    );
    this.#unflushed.clear();
    for (const folder of folders) translated('', () => syncFolder(folder));
  }

  *list(folder: string, options: ListOptions): Iterable<BlobEntry> {
    if (this.#isAbsent(folder)) return;
    const path = translated(folder, () => this.#locate(folder));
    const after = Buffer.from(options.after ?? '');
    for (const { key, order, entry } of translated(folder, () => childrenOf(path, folder))) {
      const isPast = order.compare(after) > 0;
      if (!entry.isDirectory()) {
        if (isPast) yield* this.#describe(key, join(path, entry.name), entry.isSymbolicLink());
      } else if (options.shallow) yield { key, size: 0, stamp: '' };
      else if (isPast || options.after?.startsWith(key)) yield* this.list(key, options);
    }
  }

  /** A command waits for this, so it neither sorts, nor resolves a path unless it is a link. */
  async listAll(): Promise<BlobEntry[]> {
    const root = translated('', () => this.#locate(''));
    const [all, folders]: [BlobEntry[], string[]] = [[], ['']];
    let count = 0;
    for (const folder of folders) {
      for (const entry of translated(folder, () => entriesOf(`${root}/${folder}`))) {
        if (++count % 512 === 0) await giveWay();
        const key = folder + entry.name;
        const stats = entry.isFile() && fs.lstatSync(`${root}/${key}`, { throwIfNoEntry: false });
        if (entry.isDirectory()) folders.push(`${key}/`);
        else if (entry.isSymbolicLink()) all.push(...this.#describe(key, `${root}/${key}`, true));
        else if (stats)
          all.push({
            key,
            size: stats.size,
            stamp: isSteady(stats.ctimeMs) ? `${stats.ino}-${stats.ctimeMs}` : randomId(),
          });
      }
    }
    return all;
  }

  *#describe(key: string, path: string, isLink: boolean): Iterable<BlobEntry> {
    // A link that cannot be followed is still listed, so that whoever reads it learns why.
    if (isLink && !this.#leadsInside(key)) return yield { key, size: 0, stamp: randomId() };
    const stats = statOf(path);
    if (!stats?.isFile()) return;
    const steady = isSteady(Number(stats.ctimeNs / 1000n) / 1000);
    yield { key, size: Number(stats.size), stamp: steady ? `${stats.ino}-${stats.ctimeNs}` : randomId() };
  }

  /** Each turn looks for several things that are seldom there. One call settles it if the path's first name is missing. */
  #isAbsent(key: string): boolean {
    const [first] = key.split('/', 1);
    try {
      return !fs.lstatSync(first ? this.#root + sep + first : this.#root, { throwIfNoEntry: false });
    } catch {
      return false;
    }
  }

  #leadsInside(key: string): boolean {
    try {
      return Boolean(this.#locate(key));
    } catch {
      return false;
    }
  }

  #locate(key: string): string {
    this.#realRoot ??= resolveLinks(this.#root, key);
    const root = this.#realRoot;
    const path = key === '' ? root : resolveLinks(join(root, key, '.'), key);
    if (path === root || path.startsWith(root + sep)) return path;
    throw new Fault('invalid_path', `${key} leads outside the workspace through a symbolic link.`);
  }
}

/** The real path of something that need not exist yet. */
function resolveLinks(path: string, key: string): string {
  if (fs.existsSync(path)) return fs.realpathSync.native(path);
  const parent = resolveLinks(dirname(path), key);
  const child = join(parent, basename(path));
  if (statOf(parent)?.isDirectory() && fs.lstatSync(child, { throwIfNoEntry: false })) {
    throw new Fault('invalid_path', `${key} goes through a symbolic link that leads nowhere.`);
  }
  return child;
}

function statOf(path: string): fs.BigIntStats | undefined {
  try {
    return fs.statSync(path, { bigint: true, throwIfNoEntry: false });
  } catch (error) {
    if (systemCodeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

function isSteady(changedAt: number): boolean {
  return Date.now() - changedAt > (changedAt % 1000 === 0 ? COARSE_UNSTEADY_MS : UNSTEADY_MS);
}

function entriesOf(path: string): fs.Dirent[] {
  try {
    return fs.readdirSync(path, { withFileTypes: true }).filter((entry) => entry.name !== STAGING_NAME);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(systemCodeOf(error) ?? '')) return [];
    throw error;
  }
}

function childrenOf(path: string, folder: string): { key: string; order: Buffer; entry: fs.Dirent }[] {
  return entriesOf(path)
    .map((entry) => {
      const key = folder + entry.name + (entry.isDirectory() ? '/' : '');
      return { key, order: Buffer.from(key), entry };
    })
    .sort((a, b) => a.order.compare(b.order));
}

function syncFolder(folder: string): void {
  const descriptor = fs.openSync(folder, 'r');
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function translated<T>(key: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    if (isOutOfSpace(cause)) throw diskFull(cause);
    switch (systemCodeOf(cause)) {
      case 'EEXIST':
      case 'EISDIR':
      case 'ENOTDIR':
        throw new Fault('path_conflict', `${key} would be both a file and a folder.`, { cause });
      case 'EACCES':
      case 'EPERM':
        throw new Fault('file_unreadable', `The server has no permission for ${key || 'the folder'}.`, {
          cause,
        });
      default:
        throw cause;
    }
  }
}
