import { posix } from 'node:path';
import type { FsStat, InMemoryFs } from 'just-bash/browser';
import { Fault } from '../../platform/fault.ts';
import { labelledNames } from '../../workspace/labelled-names.ts';
import { ancestorsOf } from '../../workspace/paths.ts';
import { standardName } from '../../workspace/prompt-files.ts';
import type { Workspace, WorkspaceFile } from '../../workspace/workspace.ts';

export const ROOT = '/workspace';
const EVERYWHERE = '*';
const MAX_FILES = 20_000;
export const MAX_BYTES = 64 * 1024 * 1024;

/** Which argument of each of the file system's methods names what it changes. */
const CHANGERS: Record<string, number | undefined> = {
  writeFile: 0,
  appendFile: 0,
  createExclusive: 0,
  cp: 1,
  mv: 1,
};

export interface PendingChange {
  path: string;
  /** The file that it replaces. */
  base: WorkspaceFile | undefined;
  /** Undefined deletes it. */
  body: Buffer | undefined;
  /** The command read it before changing it. */
  wasRead: boolean;
}

/** A copy of the workspace in memory, loaded a file at a time as it is read. Nothing done to it reaches the workspace. */
export class Sandbox {
  readonly fs: InMemoryFs;
  /** A failure of storage, which the shell would have shown as a missing file. */
  failure: unknown;
  readonly #workspace: Workspace;
  readonly #memory: InMemoryFs;
  readonly #sizes = new Map<string, number>();
  readonly #loaded = new Map<string, WorkspaceFile>();
  readonly #touched = new Set<string>();
  readonly #listed = new Set<string>();

  private constructor(workspace: Workspace, memory: InMemoryFs) {
    this.#workspace = workspace;
    this.#memory = memory;
    this.fs = new Proxy(memory, {
      get: (target, name) => this.#watched(String(name), Reflect.get(target, name)),
    });
  }

  static async over(workspace: Workspace, memory: InMemoryFs): Promise<Sandbox> {
    const sandbox = new Sandbox(workspace, memory);
    for (const folder of [ROOT, '/tmp']) memory.mkdirSync(folder, { recursive: true });
    for await (const { key, size } of workspace.list('')) {
      if (sandbox.#sizes.set(key, size).size > MAX_FILES)
        throw new Fault(
          'too_large',
          `The shell takes a workspace of up to ${MAX_FILES} files. Use the other tools.`,
        );
      memory.writeFileLazy(`${ROOT}/${key}`, () => sandbox.#load(key));
    }
    return sandbox;
  }

  async changes(): Promise<PendingChange[]> {
    const present = new Set(
      this.#memory
        .getAllPaths()
        .flatMap((path) => (path.startsWith(`${ROOT}/`) ? path.slice(ROOT.length + 1) : [])),
    );
    const read = new Set(this.#loaded.keys());
    const changes: PendingChange[] = [];
    for (const name of new Set([...this.#sizes.keys(), ...present])) {
      if (present.has(name) && this.#sizes.has(name) && !this.#isTouched(`${ROOT}/${name}`)) continue;
      const isFile = present.has(name) && (await this.#memory.lstat(`${ROOT}/${name}`)).isFile;
      if (!isFile && !this.#sizes.has(name)) continue;
      const body = isFile ? Buffer.from(await this.#memory.readFileBuffer(`${ROOT}/${name}`)) : undefined;
      const path = this.#sizes.has(name) ? name : this.#twinOf(name);
      const base = this.#sizes.has(path)
        ? (this.#loaded.get(path) ?? (await this.#workspace.read(path)))
        : undefined;
      if (body ? !base?.body.equals(body) : base) changes.push({ path, base, body, wasRead: read.has(path) });
    }
    return changes;
  }

  /** Whether the command may have met untrusted text: a file's lines, or a name in a folder that it listed. */
  async isTainted(): Promise<boolean> {
    if ([...this.#loaded.values()].some(({ untrusted }) => untrusted.length > 0)) return true;
    if (this.#listed.size === 0) return false;
    const isLabelled = await labelledNames(this.#workspace);
    const wasListed = (path: string) =>
      this.#listed.has(EVERYWHERE) || this.#listed.has(posix.dirname(`${ROOT}/${path}`));
    const paths = new Set([...this.#sizes.keys()].flatMap((path) => [...ancestorsOf(path), path]));
    return [...paths].some((path) => wasListed(path) && isLabelled(posix.basename(path)));
  }

  /** A standard file is one file in any letter case. */
  #twinOf(path: string): string {
    const name = standardName(path);
    return name ? ([...this.#sizes.keys()].find((known) => standardName(known) === name) ?? name) : path;
  }

  async #load(path: string): Promise<Buffer> {
    const file =
      this.#loaded.get(path) ??
      (await this.#workspace.read(path).catch((error: unknown) => {
        this.failure = error;
      }));
    if (!file) throw new Error(`ENOENT: no such file or directory, open '${path}'`);
    this.#loaded.set(path, file);
    return file.body;
  }

  #isTouched(path: string): boolean {
    return this.#touched.has(path) || (path !== '/' && this.#isTouched(posix.dirname(path)));
  }

  #watched(name: string, member: unknown): unknown {
    if (typeof member !== 'function') return member;
    return (...args: unknown[]) => {
      const changed = args[CHANGERS[name] ?? -1];
      if (typeof changed === 'string') this.#touched.add(posix.resolve('/', changed));
      if (name === 'getAllPaths') this.#listed.add(EVERYWHERE);
      if (name.startsWith('readdir')) this.#listed.add(posix.resolve('/', String(args[0])));
      const stat =
        name === 'stat' || name === 'lstat'
          ? this.#statFromListing(posix.resolve('/', String(args[0])))
          : undefined;
      return stat ?? member.apply(this.#memory, args);
    };
  }

  /** Otherwise `ls -l` and `find` would load every file. */
  #statFromListing(path: string): Promise<FsStat> | undefined {
    const size =
      path.startsWith(`${ROOT}/`) && !this.#isTouched(path)
        ? this.#sizes.get(path.slice(ROOT.length + 1))
        : undefined;
    if (size === undefined) return undefined;
    const stat = {
      isFile: true,
      isDirectory: false,
      isSymbolicLink: false,
      mode: 0o644,
      size,
      mtime: new Date(0),
      identity: `listed:${path}`,
    };
    return this.#memory.exists(path).then((exists) => (exists ? stat : this.#memory.stat(path)));
  }
}
