import {
  type Blob,
  type BlobEntry,
  type Blobs,
  type ListOptions,
  MAX_BLOB_BYTES,
} from '../../platform/blobs.ts';
import { Fault } from '../../platform/fault.ts';
import { inThread } from '../../platform/threads.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { bufferOf, decodeText } from '../../text/text.ts';
import { logged } from './change-log.ts';
import { leavingOutKeys, mustBeKeyless } from './keyless-notes.ts';
import { labelName } from './labelled-names.ts';
import { type LineRange, labelling, type Trust } from './labels.ts';
import { ancestorsOf, assertPath } from './paths.ts';
import { fromNote, type Provenance, toNote } from './provenance.ts';
import { isRoutine } from './routine-versions.ts';
import { storedFolder, storedPath } from './stored-path.ts';

/** In base64, a file of this size still fits Lambda's 6 MB payload. */
export const MAX_FILE_BYTES = 4 * 1024 * 1024;

export interface WorkspaceFile extends Provenance {
  path: string;
  body: Buffer;
  etag: string;
}

export interface FileVersion extends Provenance {
  id: string;
  deleted: boolean;
  size: number;
  at: number;
}

export interface Change {
  author: string;
  operation: string;
  trust: Trust;
  /** The untrusted lines, where the writer knows them. */
  labels?: LineRange[];
  /** When the version was first written, if this is a copy of it. */
  at?: number;
}

export type WriteResult = { ok: true; etag: string } | { ok: false };

/** Where an agent's files lie in its user's folder. */
export const workspaceRoot = (agent: string) => `agents/${agent}/workspace/`;

/** An agent's folder. A change names the file that it replaces, and fails if that is no longer current. */
export class Workspace {
  readonly user: UserScope;
  readonly agent: string;
  readonly #blobs: Blobs;
  /** Paths whose change is in the log already. */
  #announced: string[] = [];

  constructor(user: UserScope, agent: string) {
    this.user = user;
    this.agent = agent;
    this.#blobs = user.blobs(workspaceRoot(agent));
  }

  /** A name means the same file in any normal form of Unicode. This returns the form that it is stored in. */
  async storedPath(path: string): Promise<string> {
    assertPath(path);
    return storedPath(this.#blobs, path);
  }

  async read(given: string, versionId?: string): Promise<WorkspaceFile | undefined> {
    const path = await this.storedPath(given);
    const blob = await this.#blobs.get(path, versionId);
    if (!blob?.lastNoted || fromNote(blob.lastNoted.note).untrusted.length === 0)
      return blob && toFile(path, blob);
    // An editor knows nothing of labels. The lines that it left as they were keep theirs.
    return {
      ...toFile(path, blob),
      untrusted: await labelsAfter(this.user, await this.read(path, blob.lastNoted.id), blob.body, 'trusted'),
    };
  }

  /** Whether a file is stored under exactly this path. It reads no body. */
  exists(path: string): Promise<boolean> {
    assertPath(path);
    return this.#blobs.exists(path);
  }

  /** `base` is the file as the writer read it, or undefined to create one. */
  async write(
    given: string,
    body: Buffer,
    base: WorkspaceFile | undefined,
    change: Change,
  ): Promise<WriteResult> {
    assertWritable(given, body, MAX_BLOB_BYTES);
    const path = await this.storedPath(given);
    if (!base) await this.#assertVacant(path);
    if (!base && change.trust === 'untrusted') await labelName(this, await this.#newPartOf(path));

    const untrusted = change.labels ?? (await labelsAfter(this.user, base, body, change.trust));
    const note = this.#note(change, untrusted, isRoutine(path, change.author) || undefined);
    const keyless = mustBeKeyless(path, change.author)
      ? await inThread(this.user, leavingOutKeys, { before: base?.body, after: body })
      : undefined;
    const bytes = keyless ? bufferOf(keyless) : body;
    const expect = base ? { etag: base.etag } : 'absent';
    const result = await this.#logged(path, change, () => this.#blobs.put(path, bytes, { expect, note }));
    if (result.ok) return result;

    // A client that retries after a lost answer is refused because of its own write.
    const current = await this.read(path);
    return current?.operation === change.operation ? { ok: true, etag: current.etag } : result;
  }

  async delete(base: WorkspaceFile, change: Change): Promise<{ ok: boolean }> {
    const options = { expect: { etag: base.etag }, note: this.#note(change, []) };
    const result = await this.#logged(base.path, change, () => this.#blobs.delete(base.path, options));
    return { ok: result.ok || !(await this.#blobs.exists(base.path)) };
  }

  /** Lets `work` change these files for the cost of one entry in the change log. */
  together<T>(paths: string[], change: Change, work: (workspace: Workspace) => Promise<T>): Promise<T> {
    const inner = new Workspace(this.user, this.agent);
    inner.#announced = paths;
    return logged(this, paths, change, () => work(inner));
  }

  /** `folder` is empty for the root, and has no trailing slash. */
  async *list(folder: string, options?: ListOptions): AsyncIterable<BlobEntry> {
    if (folder !== '') assertPath(folder);
    yield* this.#blobs.list(await storedFolder(this.#blobs, folder), options);
  }

  /** Lists every file, in any order. */
  listAll(): Promise<BlobEntry[]> {
    return this.#blobs.listAll();
  }

  /** Lists a file's versions, newest first. */
  async *versions(path: string): AsyncIterable<FileVersion> {
    for await (const { note, ...version } of this.#blobs.versions(await this.storedPath(path))) {
      const provenance = fromNote(note);
      yield { ...provenance, ...version, at: provenance.at ?? version.at };
    }
  }

  async hasOperation(path: string, operation: string): Promise<boolean> {
    for await (const version of this.versions(path)) {
      if (version.operation === operation) return true;
    }
    return false;
  }

  /** Every path that has a version or a file. */
  async everyPath(): Promise<Set<string>> {
    const paths = new Set<string>();
    for await (const path of this.#blobs.versionedKeys()) paths.add(path);
    for await (const { key } of this.#blobs.list('')) paths.add(key);
    return paths;
  }

  purgeVersion(path: string, versionId: string): Promise<void> {
    return this.#blobs.purgeVersion(path, versionId);
  }

  /** Erases a file, or with an empty path the whole workspace, with every version. */
  async purge(path: string): Promise<void> {
    await this.#blobs.purge(path && (await this.storedPath(path)));
  }

  #logged<T>(path: string, change: Change, work: () => Promise<T>): Promise<T> {
    return this.#announced.includes(path) ? work() : logged(this, [path], change, work);
  }

  #note({ author, operation, at }: Change, untrusted: Provenance['untrusted'], routine?: true): string {
    return toNote({ author, operation, at: at ?? this.user.clock.now(), untrusted, routine });
  }

  /** The path without the folders that are there already. */
  async #newPartOf(path: string): Promise<string> {
    for (const folder of ancestorsOf(path).reverse()) {
      for await (const _ of this.#blobs.list(`${folder}/`)) return path.slice(folder.length + 1);
    }
    return path;
  }

  /** S3 would allow both `a` and `a/b`, but such a workspace could never be put on a disk. */
  async #assertVacant(path: string): Promise<void> {
    const holdsFiles = async () => {
      for await (const _ of this.#blobs.list(`${path}/`)) return true;
      return false;
    };
    const clashes = await Promise.all([
      holdsFiles(),
      ...ancestorsOf(path).map((name) => this.#blobs.exists(name)),
    ]);
    if (clashes.includes(true))
      throw new Fault('path_conflict', `${path} would be both a file and a folder.`);
  }
}

export function assertWritable(path: string, body: Buffer, maxBytes = MAX_FILE_BYTES): void {
  assertPath(path);
  if (body.length <= maxBytes) return;
  throw new Fault('too_large', `${path} would be ${body.length} bytes; the limit is ${maxBytes}.`);
}

function toFile(path: string, { body, etag, note }: Blob): WorkspaceFile {
  return { ...fromNote(note), path, body, etag };
}

async function labelsAfter(
  user: UserScope,
  base: WorkspaceFile | undefined,
  body: Buffer,
  writer: Trust,
): Promise<LineRange[]> {
  if (writer === 'trusted' && !base?.untrusted.length) return [];
  const before = { text: (base && decodeText(base.body)?.text) ?? '', untrusted: base?.untrusted ?? [] };
  const after = decodeText(body);
  if (after) return inThread(user, labelling, { before, text: after.text, writer });
  return writer === 'untrusted' ? [[1, 1]] : [];
}
