import { readFile, writeFile } from 'node:fs/promises';
import type { ObjectIdentifier } from '@aws-sdk/client-s3';
import {
  DeleteObjectCommand,
  DeleteObjectsCommand,
  GetObjectCommand,
  HeadObjectCommand,
  type HeadObjectCommandOutput,
  ListObjectsV2Command,
  type ListObjectsV2CommandOutput,
  ListObjectVersionsCommand,
  type ListObjectVersionsCommandOutput,
  PutObjectCommand,
  type S3Client,
} from '@aws-sdk/client-s3';
import { assertNote, assertReadableSize, type Blob, type PutResult } from '../blobs.ts';
import { pause } from '../clock.ts';
import { calling, outage, statusOf } from './aws-errors.ts';

const MAX_RACES = 5;
const MAX_BATCH = 1000;

export interface ObjectWrite {
  body: Buffer;
  note: string;
  expect?: 'absent' | { etag: string };
}

/** The S3 calls that we make, with S3's statuses turned into values. */
export class S3Bucket {
  readonly #client: S3Client;
  readonly #name: string;

  constructor(client: S3Client, name: string) {
    this.#client = client;
    this.#name = name;
  }

  async get(Key: string, VersionId?: string): Promise<Blob | undefined> {
    try {
      const object = await this.#client.send(new GetObjectCommand({ Bucket: this.#name, Key, VersionId }));
      try {
        assertReadableSize('The file', object.ContentLength ?? 0);
      } catch (error) {
        await object.Body?.transformToWebStream().cancel();
        throw error;
      }
      const body = Buffer.from((await object.Body?.transformToByteArray()) ?? []);
      return { body, etag: unquoted(object.ETag), note: object.Metadata?.note };
    } catch (error) {
      // The version id of a delete marker is a 405. A malformed one is a 400, but so is an expired credential.
      const isNoVersion = statusOf(error) === 405 || isNamed(error, 'InvalidArgument');
      if (isMissing(error) || (VersionId !== undefined && isNoVersion)) return undefined;
      throw outage('S3', error);
    }
  }

  async head(Key: string, VersionId?: string): Promise<HeadObjectCommandOutput | undefined> {
    try {
      return await this.#client.send(new HeadObjectCommand({ Bucket: this.#name, Key, VersionId }));
    } catch (error) {
      if (statusOf(error) === 404) return undefined;
      throw outage('S3', error);
    }
  }

  async put(Key: string, { body, note, expect }: ObjectWrite): Promise<PutResult> {
    assertNote(note);
    const condition = expect === 'absent' ? { IfNoneMatch: '*' } : expect && { IfMatch: `"${expect.etag}"` };
    const Metadata = { note, created: String(expect === 'absent') };
    const input = { Bucket: this.#name, Key, Body: body, Metadata, ...condition };
    const written = await conditionally(() => this.#client.send(new PutObjectCommand(input)));
    return written ? { ok: true, etag: unquoted(written.ETag) } : { ok: false };
  }

  async delete(Key: string, etag: string): Promise<boolean> {
    const input = { Bucket: this.#name, Key, IfMatch: `"${etag}"` };
    return Boolean(await conditionally(() => this.#client.send(new DeleteObjectCommand(input))));
  }

  async *listPages(
    Prefix: string,
    Delimiter?: string,
    StartAfter?: string,
  ): AsyncIterable<ListObjectsV2CommandOutput> {
    let ContinuationToken: string | undefined;
    do {
      const input = { Bucket: this.#name, Prefix, Delimiter, StartAfter, ContinuationToken };
      const page = await calling('S3', this.#client.send(new ListObjectsV2Command(input)));
      yield page;
      ContinuationToken = page.NextContinuationToken;
    } while (ContinuationToken);
  }

  /** The versions and delete markers of one key, or of every key under a prefix. */
  async *versionPages(
    Prefix: string,
    exact: boolean,
    MaxKeys = 1000,
  ): AsyncIterable<ListObjectVersionsCommandOutput> {
    const wanted = ({ Key }: { Key?: string }) => !exact || Key === Prefix;
    let marker = {};
    for (;;) {
      const command = new ListObjectVersionsCommand({ Bucket: this.#name, Prefix, MaxKeys, ...marker });
      const page = await calling('S3', this.#client.send(command));
      yield {
        ...page,
        Versions: page.Versions?.filter(wanted),
        DeleteMarkers: page.DeleteMarkers?.filter(wanted),
      };
      // A key sorts before all the others that start with it.
      if (!page.IsTruncated || !wanted({ Key: page.NextKeyMarker })) return;
      marker = { KeyMarker: page.NextKeyMarker, VersionIdMarker: page.NextVersionIdMarker };
    }
  }

  async eraseVersions(
    prefix: string,
    exact: boolean,
    keep: (key: string) => boolean = () => false,
  ): Promise<void> {
    // Everything is listed before anything is erased, because a page's marker must name a version that still exists.
    const toErase: ObjectIdentifier[] = [];
    for await (const { Versions = [], DeleteMarkers = [] } of this.versionPages(prefix, exact)) {
      for (const { Key = '', VersionId, IsLatest } of [...Versions, ...DeleteMarkers]) {
        if (!(IsLatest && keep(Key))) toErase.push({ Key, VersionId });
      }
    }
    while (toErase.length > 0) await this.erase(toErase.splice(0, MAX_BATCH));
  }

  async erase(Objects: ObjectIdentifier[]): Promise<void> {
    const command = new DeleteObjectsCommand({ Bucket: this.#name, Delete: { Objects, Quiet: true } });
    // A batch answers 200 even when some of its deletions fail.
    const { Errors } = await calling('S3', this.#client.send(command));
    if (Errors?.length) throw outage('S3', new Error(Errors[0]?.Message));
  }

  /** Streams an object to a file. Returns false if there is no such object. */
  async download(Key: string, file: string): Promise<boolean> {
    try {
      const { Body } = await this.#client.send(new GetObjectCommand({ Bucket: this.#name, Key }));
      await writeFile(file, Body?.transformToWebStream() ?? '');
      return true;
    } catch (error) {
      if (isMissing(error)) return false;
      throw outage('S3', error);
    }
  }

  /** The body is a buffer because the SDK cannot retry a stream. */
  async upload(Key: string, file: string): Promise<void> {
    const command = new PutObjectCommand({ Bucket: this.#name, Key, Body: await readFile(file) });
    await calling('S3', this.#client.send(command));
  }
}

export function unquoted(etag: string | undefined): string {
  return etag?.replaceAll('"', '') ?? '';
}

const isNamed = (error: unknown, name: string) => error instanceof Error && error.name === name;
const isMissing = (error: unknown) => statusOf(error) === 404 && !isNamed(error, 'NoSuchBucket');

/**
 * Makes a conditional write. Returns undefined when the condition fails: a 412, or a 404 for a missing
 * object. A 409 is a race, and is retried.
 */
async function conditionally<T>(write: () => Promise<T>): Promise<T | undefined> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await write();
    } catch (error) {
      const status = statusOf(error);
      if (status === 412 || isMissing(error)) return undefined;
      if (status !== 409 || attempt === MAX_RACES) throw outage('S3', error);
      await pause(Math.random() * 25 * attempt);
    }
  }
}
