import { createHash } from 'node:crypto';
import { join } from 'node:path';
import {
  assertNote,
  type Blob,
  type BlobEntry,
  type Blobs,
  type BlobVersion,
  isFolder,
  type ListOptions,
  type PutResult,
} from '../blobs.ts';
import type { Clock } from '../clock.ts';
import { giveWay } from '../give-way.ts';
import { DiskFolder } from './disk-folder.ts';
import type { Version, VersionLog } from './version-log.ts';

const VERSION_PAGE = 100;

export interface DiskStore {
  home: string;
  versions: VersionLog;
  clock: Clock;
}

interface Content {
  body: Buffer;
  etag: string;
}

interface Replacement {
  key: string;
  expected: string | undefined;
  content: Content | undefined;
  note: string;
  resolve(ok: boolean): void;
  reject(error: unknown): void;
}

/**
 * Blobs stored as real files, which a person may also edit. A write's check and its effect are synchronous,
 * and so atomic.
 */
export class DiskBlobs implements Blobs {
  readonly #store: DiskStore;
  readonly #root: string;
  readonly #folder: DiskFolder;
  readonly #waiting: Replacement[] = [];

  constructor(store: DiskStore, root: string) {
    this.#store = store;
    this.#root = root;
    this.#folder = new DiskFolder(join(store.home, root));
  }

  /** Resolves the writes that a crash left between the version log and the disk. */
  static settleAll(store: DiskStore): void {
    for (const { id, root, key } of store.versions.unsettled()) new DiskBlobs(store, root).#settle(key, id);
  }

  async get(key: string, versionId?: string): Promise<Blob | undefined> {
    await giveWay();
    if (versionId !== undefined) {
      const old = this.#store.versions.content(this.#root, key, versionId);
      return old && { ...old, note: old.note ?? undefined };
    }

    const current = this.#read(key);
    if (!current) return undefined;
    const latest = this.#latest(key);
    if (latest?.etag === current.etag && latest.note !== null) return { ...current, note: latest.note };
    const noted = latest && this.#store.versions.lastNoted(this.#root, key);
    return noted?.note ? { ...current, lastNoted: { id: String(noted.id), note: noted.note } } : current;
  }

  async exists(key: string): Promise<boolean> {
    return this.#folder.isFile(key);
  }

  async put(key: string, body: Buffer, { expect, note }: Parameters<Blobs['put']>[2]): Promise<PutResult> {
    const content = contentOf(body);
    const ok = await this.#replace(key, expect === 'absent' ? undefined : expect.etag, content, note);
    return ok ? { ok, etag: content.etag } : { ok };
  }

  async delete(key: string, { expect, note }: Parameters<Blobs['delete']>[1]): Promise<{ ok: boolean }> {
    return { ok: await this.#replace(key, expect.etag, undefined, note) };
  }

  async *list(folder: string, options: ListOptions = {}): AsyncIterable<BlobEntry> {
    for (const entry of this.#folder.list(folder, options)) {
      yield entry;
      await giveWay();
    }
  }

  listAll(): Promise<BlobEntry[]> {
    return this.#folder.listAll();
  }

  async *versions(key: string): AsyncIterable<BlobVersion> {
    this.#keepOutsideEdit(key, this.#read(key));
    let before: number | undefined;
    do {
      const page = this.#store.versions.newestFirst(this.#root, key, VERSION_PAGE, before);
      for (const { id, etag, size, at, note } of page) {
        yield { id: String(id), deleted: etag === null, size, at, note: note ?? undefined };
      }
      before = page[VERSION_PAGE - 1]?.id;
    } while (before !== undefined);
  }

  async *versionedKeys(): AsyncIterable<string> {
    yield* this.#store.versions.keys(this.#root);
  }

  async purgeVersion(key: string, versionId: string): Promise<void> {
    await giveWay();
    this.#store.versions.purgeVersion(this.#root, key, versionId);
  }

  async purge(keyOrFolder: string): Promise<void> {
    // A folder may have taken the name of a file that was deleted.
    if (isFolder(keyOrFolder) || this.#folder.isFile(keyOrFolder)) this.#folder.remove(keyOrFolder);
    this.#folder.flush();
    await this.#store.versions.purge(this.#root, keyOrFolder);
  }

  /** Writes that come at once are flushed together, which costs little more than one. */
  #replace(
    key: string,
    expected: string | undefined,
    content: Content | undefined,
    note: string,
  ): Promise<boolean> {
    assertNote(note);
    return new Promise((resolve, reject) => {
      if (this.#waiting.push({ key, expected, content, note, resolve, reject }) === 1)
        setImmediate(() => this.#flush());
    });
  }

  #flush(): void {
    while (this.#waiting.length > 0) {
      // Some disks treat names that differ only in case or Unicode form as one, so such writes go in separate groups.
      const names = new Set<string>();
      const isRepeat = ({ key }: Replacement) => names.size === names.add(key.normalize().toLowerCase()).size;
      const repeat = this.#waiting.findIndex(isRepeat);
      const group = this.#waiting.splice(0, repeat < 0 ? this.#waiting.length : repeat);
      try {
        this.#replaceAll(group);
      } catch (error) {
        for (const { reject } of group) reject(error);
      }
    }
  }

  #replaceAll(group: Replacement[]): void {
    const { versions, clock } = this.#store;
    const accepted = group.filter(({ key, expected, resolve, reject }) => {
      try {
        const current = this.#read(key);
        if (current?.etag !== expected) return void resolve(false);
        this.#keepOutsideEdit(key, current);
        return true;
      } catch (error) {
        return void reject(error);
      }
    });
    if (accepted.length === 0) return;

    const logged = versions.addUnsettled(
      this.#root,
      accepted.map((one) => ({ ...one, at: clock.now() })),
    );
    const written = logged.filter(({ id, key, content, reject }) => {
      try {
        if (content) this.#folder.write(key, content.body);
        else this.#folder.remove(key);
        return true;
      } catch (error) {
        reject(error);
        return void this.#settle(key, id);
      }
    });

    this.#folder.flush();
    versions.settle(
      written.map(({ id }) => id),
      true,
    );
    for (const { resolve } of written) resolve(true);
  }

  /** A write did not happen if the file is still as the version before it left it. */
  #settle(key: string, id: number): void {
    const [previous] = this.#store.versions.newestFirst(this.#root, key, 1, id);
    this.#store.versions.settle([id], (this.#read(key)?.etag ?? null) !== (previous?.etag ?? null));
  }

  #keepOutsideEdit(key: string, content: Content | undefined): void {
    if ((content?.etag ?? null) === (this.#latest(key)?.etag ?? null)) return;
    this.#store.versions.add(this.#root, key, { content, note: null, at: this.#store.clock.now() });
  }

  #latest(key: string): Version | undefined {
    return this.#store.versions.newestFirst(this.#root, key, 1)[0];
  }

  #read(key: string): Content | undefined {
    const body = this.#folder.read(key);
    return body && contentOf(body);
  }
}

function contentOf(body: Buffer): Content {
  return { body, etag: createHash('sha256').update(body).digest('hex').slice(0, 32) };
}
