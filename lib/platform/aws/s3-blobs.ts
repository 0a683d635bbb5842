import {
  type Blob,
  type BlobEntry,
  type Blobs,
  type BlobVersion,
  collected,
  isFolder,
  type ListOptions,
  type PutResult,
} from '../blobs.ts';
import { type S3Bucket, unquoted } from './s3-bucket.ts';

/** A delete marker holds no metadata, so a deletion's note is kept under this prefix, by the version that it ended. */
const DELETION_NOTES = 'deletions/';

/** Each version's note costs a request, so history is read a little at a time. */
const VERSION_PAGE = 25;

export class S3Blobs implements Blobs {
  readonly #bucket: S3Bucket;
  readonly #root: string;

  constructor(bucket: S3Bucket, root: string) {
    this.#bucket = bucket;
    this.#root = root;
  }

  get(key: string, versionId?: string): Promise<Blob | undefined> {
    return this.#bucket.get(this.#root + key, versionId);
  }

  async exists(key: string): Promise<boolean> {
    return Boolean(await this.#bucket.head(this.#root + key));
  }

  put(key: string, body: Buffer, options: Parameters<Blobs['put']>[2]): Promise<PutResult> {
    return this.#bucket.put(this.#root + key, { body, ...options });
  }

  async delete(key: string, { expect, note }: Parameters<Blobs['delete']>[1]): Promise<{ ok: boolean }> {
    const current = await this.#bucket.head(this.#root + key);
    if (!current || unquoted(current.ETag) !== expect.etag) return { ok: false };
    await this.#bucket.put(this.#deletionKey(key, current.VersionId), { body: Buffer.alloc(0), note });
    return { ok: await this.#bucket.delete(this.#root + key, expect.etag) };
  }

  async *list(folder: string, { shallow, after }: ListOptions = {}): AsyncIterable<BlobEntry> {
    const start = after === undefined ? undefined : this.#root + after;
    const relative = (key = '') => key.slice(this.#root.length);
    for await (const page of this.#bucket.listPages(this.#root + folder, shallow ? '/' : undefined, start)) {
      const folders = (page.CommonPrefixes ?? []).map(({ Prefix }) => ({
        key: relative(Prefix),
        size: 0,
        stamp: '',
      }));
      const files = (page.Contents ?? [])
        // The console makes a folder as an empty object whose key ends in a slash.
        .filter(({ Key }) => !Key?.endsWith('/'))
        .map(({ Key, Size = 0, ETag, LastModified }) => {
          return { key: relative(Key), size: Size, stamp: `${ETag}-${LastModified?.getTime()}` };
        });
      yield* [...folders, ...files].sort((a, b) => Buffer.compare(Buffer.from(a.key), Buffer.from(b.key)));
    }
  }

  /**
   * The SDK returns delete markers apart from versions, and their times are too coarse to merge by. So a
   * deletion is inferred: it follows a version whose successor was created afresh, or that has none.
   */
  listAll(): Promise<BlobEntry[]> {
    return collected(this.list(''));
  }

  async *versions(key: string): AsyncIterable<BlobVersion> {
    let deletedAfter: boolean | undefined;
    for await (const { Versions = [] } of this.#bucket.versionPages(this.#root + key, true, VERSION_PAGE)) {
      const heads = await Promise.all(
        Versions.map(({ VersionId }) => this.#bucket.head(this.#root + key, VersionId)),
      );
      for (const [
        index,
        { VersionId: id = '', Size: size = 0, LastModified, IsLatest },
      ] of Versions.entries()) {
        const at = LastModified?.getTime() ?? 0;
        if (deletedAfter ?? !IsLatest) yield await this.#deletion(key, id, at);
        yield { id, deleted: false, size, at, note: heads[index]?.Metadata?.note };
        deletedAfter = heads[index]?.Metadata?.created === 'true';
      }
    }
  }

  async *versionedKeys(): AsyncIterable<string> {
    let last: string | undefined;
    for await (const { Versions = [] } of this.#bucket.versionPages(this.#root, false)) {
      for (const { Key = '' } of Versions) {
        if (Key !== last) yield Key.slice(this.#root.length);
        last = Key;
      }
    }
  }

  purgeVersion(key: string, VersionId: string): Promise<void> {
    return this.#bucket.erase([{ Key: this.#root + key, VersionId }]);
  }

  async purge(keyOrFolder: string): Promise<void> {
    const prefix = this.#root + keyOrFolder;
    const folder = isFolder(keyOrFolder);
    await this.#bucket.eraseVersions(prefix, !folder);
    await this.#bucket.eraseVersions(
      folder ? DELETION_NOTES + prefix : this.#deletionKey(keyOrFolder),
      false,
    );
  }

  async #deletion(key: string, ended: string, notBefore: number): Promise<BlobVersion> {
    const kept = await this.#bucket.head(this.#deletionKey(key, ended));
    const at = kept?.LastModified?.getTime() ?? notBefore;
    return { id: `${ended}.deleted`, deleted: true, size: 0, at, note: kept?.Metadata?.note };
  }

  #deletionKey(key: string, versionId = ''): string {
    return `${DELETION_NOTES}${this.#root}${key}/${versionId}`;
  }
}
