import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { CopiedFile, Label } from '../protocol.ts';
import { removeTree } from './scratch.ts';
import { WORKSPACE } from './system.ts';

export interface KnownFile extends CopiedFile {
  size: number;
  sha256: string;
  /** The file's inode and the time of its last change, which no program can set. */
  signature: string;
}

export const sha256 = (body: Buffer) => createHash('sha256').update(body).digest('base64');

/**
 * The copy of the workspace. A file is put there with an access time of zero, which the kernel moves on when a program
 * reads it. A program could set that time back, but doing so changes the file's signature.
 */
export class Copy {
  readonly files = new Map<string, KnownFile>();
  readonly #labelled = new Set<KnownFile>();
  readonly #opened = new Set<KnownFile>();
  readonly #repositories = new Set<string>();

  stamps(): [string, string][] {
    return [...this.files.values()].map(({ path, stamp }) => [path, stamp]);
  }

  put(file: CopiedFile, body: Buffer): void {
    const path = join(WORKSPACE, file.path);
    this.#forget(file.path);
    fs.mkdirSync(dirname(path), { recursive: true });
    // The workspace stores no modes, so any file may be run.
    fs.writeFileSync(path, body, { mode: 0o755 });
    const known = { ...file, size: body.length, sha256: sha256(body), signature: this.#markUnread(file) };
    this.files.set(file.path, known);
    if (file.label) this.#labelled.add(known);
    if (/(^|\/)\.git\/HEAD$/.test(file.path)) this.#repositories.add(dirname(file.path));
  }

  remove(paths: string[]): void {
    for (const path of paths) this.#forget(path);
    removeEmpty(paths.map(dirname));
  }

  /** Makes ready to see what the next command opens, lists and changes. */
  watch(folders: string[]): void {
    for (const file of this.#opened) if (this.#labelled.has(file)) file.signature = this.#markUnread(file);
    this.#opened.clear();
    this.#completeRepositories();
    for (const folder of folders.map((one) => join(WORKSPACE, one)))
      if (fs.existsSync(folder)) fs.utimesSync(folder, 0, new Date());
  }

  /** The kinds of labelled file that the command has opened. A file that was changed or moved counts as opened. */
  labelsOpened(): Label[] {
    for (const file of this.#labelled) {
      const stats = this.#opened.has(file) ? undefined : statOf(file.path);
      if (stats?.atimeNs !== 0n || signatureOf(stats) !== file.signature) this.#opened.add(file);
    }
    return [...new Set([...this.#opened].flatMap(({ label }) => label ?? []))];
  }

  wasListed(folders: string[]): boolean {
    return folders.some((folder) => statOf(folder)?.atimeNs !== 0n);
  }

  /** Takes out all that a command touched or made. The worker sends those files again as the workspace has them. */
  discard({ touched, made, folders }: { touched: string[]; made: string[]; folders: string[] }): void {
    for (const folder of folders) fs.chmodSync(join(WORKSPACE, folder), 0o755);
    for (const path of [...touched, ...made]) this.#forget(path);
    removeEmpty(folders);
  }

  /** Git needs these folders even while they are empty, and the workspace holds no empty folder. */
  #completeRepositories(): void {
    for (const repository of this.#repositories) {
      const folders = ['refs', 'objects']
        .map((name) => `${repository}/${name}`)
        .filter((path) => !this.files.has(path));
      if (this.files.has(`${repository}/HEAD`))
        for (const folder of folders) fs.mkdirSync(join(WORKSPACE, folder), { recursive: true });
      else if (this.#repositories.delete(repository)) removeEmpty(folders);
    }
  }

  #forget(path: string): void {
    const known = this.files.get(path);
    if (known) this.#labelled.delete(known);
    this.files.delete(path);
    if (statOf(path)) removeTree(join(WORKSPACE, path));
  }

  #markUnread({ path, modifiedAt = Date.now() }: CopiedFile): string {
    fs.utimesSync(join(WORKSPACE, path), 0, new Date(Math.max(modifiedAt, 1000)));

    return signatureOf(fs.lstatSync(join(WORKSPACE, path), { bigint: true }));
  }
}

/** This is how `find` prints `%i %C@`. */
function signatureOf({ ino, ctimeNs }: fs.BigIntStats): string {
  return `${ino} ${ctimeNs / 1_000_000_000n}.${String(ctimeNs % 1_000_000_000n).padStart(9, '0')}0`;
}

function statOf(path: string): fs.BigIntStats | undefined {
  try {
    return fs.lstatSync(join(WORKSPACE, path), { bigint: true });
  } catch {
    return undefined;
  }
}

/** Removes each of these folders of the workspace that is empty, and those that it leaves empty. */
export function removeEmpty(folders: string[]): void {
  for (const first of new Set(folders)) {
    try {
      for (let folder = first; folder !== '.' && folder !== ''; folder = dirname(folder))
        fs.rmdirSync(join(WORKSPACE, folder));
    } catch {
      // The folder is gone already, or holds something.
    }
  }
}
