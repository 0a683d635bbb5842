import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import pMap from 'p-map';
import { derivedId, randomId } from '../ids.ts';
import type { IndexFolder } from '../index-folder.ts';
import type { S3Bucket } from './s3-bucket.ts';

const CONCURRENCY = 16;

/** Lance's other files have random names and never change. A manifest is named for its version number alone. */
const isManifest = (file: string) => file.endsWith('.manifest');

/** Local copies of indexes that are stored in S3, in Lance's own layout. */
export class IndexCopies {
  readonly #bucket: S3Bucket;
  readonly #home = join(tmpdir(), `wakeful-index-${randomId()}`);

  constructor(bucket: S3Bucket) {
    this.#bucket = bucket;
  }

  folder(root: string): IndexFolder {
    const path = join(this.#home, derivedId(root));
    return {
      path,
      fetch: (files) => this.#fetch(root, path, files),
      publish: (published) => this.#publish(root, path, published),
      prune: (keep) =>
        this.#bucket.eraseVersions(root, false, (key) => keep.includes(key.slice(root.length))),
      release: () => rm(path, { recursive: true, force: true }),
    };
  }

  async #fetch(root: string, path: string, files: string[]): Promise<boolean> {
    // An unpublished local change may have made a manifest with the same name as a published one.
    const unwanted = (await filesIn(path)).filter((file) => isManifest(file) || !files.includes(file));
    await Promise.all(unwanted.map((file) => rm(join(path, file))));
    if (files.length === 0) await rm(path, { recursive: true, force: true });

    const download = async (file: string) => {
      const target = join(path, file);
      await mkdir(dirname(target), { recursive: true });
      const found = await this.#bucket.download(root + file, `${target}.part`);
      if (found) await rename(`${target}.part`, target);
      return found;
    };
    const missing = files.filter((file) => !existsSync(join(path, file)));
    return (await pMap(missing, download, { concurrency: CONCURRENCY, stopOnError: false })).every(Boolean);
  }

  async #publish(root: string, path: string, published: string[]): Promise<string[]> {
    const all = (await filesIn(path)).sort();
    // Manifests are named so that the newest sorts first. A reader needs no other, and no transaction log.
    const newest = (file: string) =>
      all.find((other) => isManifest(other) && dirname(other) === dirname(file));
    const files = all.filter((file) =>
      isManifest(file) ? file === newest(file) : !/\/_(transactions|versions)\//.test(file),
    );
    const added = files.filter((file) => isManifest(file) || !published.includes(file));
    await pMap(added, (file) => this.#bucket.upload(root + file, join(path, file)), { concurrency: 4 });
    return files;
  }
}

async function filesIn(path: string): Promise<string[]> {
  if (!existsSync(path)) return [];
  const entries = await readdir(path, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => relative(path, join(entry.parentPath, entry.name)));
}
