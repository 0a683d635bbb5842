import { Fault } from './fault.ts';

export interface Blob {
  body: Buffer;
  /** An opaque tag, without quotes, that changes with the content. */
  etag: string;
  /** What the writer stored with this version. Absent when it was written from outside, as by an editor. */
  note?: string;
  /** For a blob written from outside: the last version that has a note, where the store knows it at no cost. */
  lastNoted?: { id: string; note: string };
}

export interface BlobEntry {
  /** In a shallow listing, a folder's key ends in a slash. */
  key: string;
  size: number;
  /** A token for caches. It changes whenever the blob does, and perhaps more often. */
  stamp: string;
}

export interface BlobVersion {
  id: string;
  deleted: boolean;
  size: number;
  /** When the version was written, by the store's own clock. */
  at: number;
  note?: string;
}

export type PutResult = { ok: true; etag: string } | { ok: false };

export interface ListOptions {
  /** Lists only the folder's direct children. */
  shallow?: boolean;
  /** Lists only the keys after this one. A shallow listing does not support it. */
  after?: string;
}

/** One folder of versioned files. Every write is conditional, and nothing reaches outside the folder. */
export interface Blobs {
  get(key: string, versionId?: string): Promise<Blob | undefined>;
  exists(key: string): Promise<boolean>;
  put(
    key: string,
    body: Buffer,
    options: { expect: 'absent' | { etag: string }; note: string },
  ): Promise<PutResult>;
  delete(key: string, options: { expect: { etag: string }; note: string }): Promise<{ ok: boolean }>;
  /** Lists the blobs under `folder`, in byte order. `folder` is empty or ends in a slash. */
  list(folder: string, options?: ListOptions): AsyncIterable<BlobEntry>;
  /** Lists every blob, in any order, as quickly as the store can. Its stamps need not match those of `list`. */
  listAll(): Promise<BlobEntry[]>;
  /** Lists a key's versions, newest first. */
  versions(key: string): AsyncIterable<BlobVersion>;
  /** Lists every key that has a version, including deleted keys, in byte order. */
  versionedKeys(): AsyncIterable<string>;
  /** Erases one old version. */
  purgeVersion(key: string, versionId: string): Promise<void>;
  /**
   * Erases a key, or everything under a folder (empty, or ending in a slash), with every version. The empty
   * folder also erases any roots that are nested inside this one.
   */
  purge(keyOrFolder: string): Promise<void>;
}

/** A blob is held in memory whole, so a larger one that was put there from outside is not read. */
export const MAX_BLOB_BYTES = 32 * 1024 * 1024;

/** S3 keeps a note in a header: ASCII, and 2 KB for all of an object's metadata. */
const NOTE = /^[ -~]{0,1800}$/;

export function isFolder(keyOrFolder: string): boolean {
  return keyOrFolder === '' || keyOrFolder.endsWith('/');
}

export function assertNote(note: string): void {
  if (!NOTE.test(note)) throw new RangeError('A note takes at most 1,800 printable ASCII characters.');
}

export function assertReadableSize(key: string, size: number): void {
  if (size <= MAX_BLOB_BYTES) return;
  throw new Fault('too_large', `${key} is ${size} bytes; files over ${MAX_BLOB_BYTES} bytes cannot be read.`);
}

export async function collected(entries: AsyncIterable<BlobEntry>): Promise<BlobEntry[]> {
  const all: BlobEntry[] = [];
  for await (const entry of entries) all.push(entry);
  return all;
}
