import { posix } from 'node:path';
import type { FsStat, InMemoryFs } from 'just-bash/browser';
import { HOME, WORKSPACE_ROOT as ROOT } from '../../../core/workspace/aliases.ts';
import { ancestorsOf } from '../../../core/workspace/paths.ts';

const EVERYWHERE = '*';

/** Which argument of each of the file system's methods names what it changes. */
const CHANGED_PATH_ARGUMENT: Record<string, number | undefined> = {
  writeFile: 0,
  appendFile: 0,
  createExclusive: 0,
  cp: 1,
  mv: 1,
};

/** These methods take two paths, and any other takes one. */
const TAKES_TWO_PATHS = ['cp', 'mv', 'link'];

/** What a command left at a path. If it never read the file, that may be what was there before. */
export interface Write {
  path: string;
  /** The file's new content. Undefined deletes the file. */
  body: Uint8Array | undefined;
}

/**
 * A copy of the workspace in memory, loaded a file at a time as it is read. Nothing done to the copy reaches
 * the workspace.
 */
export class MemoryCopy {
  readonly fs: InMemoryFs;
  readonly #memory: InMemoryFs;
  readonly #sizes: Map<string, number>;
  readonly #links: [string, string][];
  readonly #loaded = new Map<string, Uint8Array>();
  readonly #touched = new Set<string>();
  readonly #listed = new Set<string>();

  constructor(
    memory: InMemoryFs,
    sizes: Map<string, number>,
    links: [string, string][],
    load: (path: string) => Promise<Uint8Array | undefined>,
  ) {
    this.#memory = memory;
    this.#sizes = sizes;
    this.#links = links;
    this.fs = new Proxy(memory, {
      get: (target, name) => this.#watched(String(name), Reflect.get(target, name)),
    });

    for (const folder of [ROOT, HOME, '/tmp', ...links.map(([path]) => path)])
      memory.mkdirSync(folder, { recursive: true });
    for (const path of sizes.keys()) {
      memory.writeFileLazy(`${ROOT}/${path}`, async () => {
        const body = this.#loaded.get(path) ?? (await load(path));
        if (!body) throw new Error(`ENOENT: no such file or directory, open '${path}'`);
        this.#loaded.set(path, body);
        return body;
      });
    }
  }

  /** The shell writes files of its own as it starts, which are not the command's. */
  forgetTouches(): void {
    this.#touched.clear();
  }

  /** The files that the command has left outside the workspace. */
  async leftOutside(): Promise<string[]> {
    const touched = this.#memory
      .getAllPaths()
      .filter((path) => !/^\/(workspace|dev|proc)\//.test(path) && this.#isTouched(path));
    const stats = await Promise.all(touched.map((path) => this.#memory.lstat(path)));
    return touched.filter((_, index) => stats[index]?.isFile);
  }

  /** The files that have been read so far. */
  pathsRead(): Set<string> {
    return new Set(this.#loaded.keys());
  }

  /** The names of the files and folders in each folder that was listed. */
  namesListed(): Set<string> {
    if (this.#listed.size === 0) return new Set();
    const wasListed = (path: string) =>
      this.#listed.has(EVERYWHERE) || this.#listed.has(posix.dirname(`${ROOT}/${path}`));
    const paths = new Set([...this.#sizes.keys()].flatMap((path) => [...ancestorsOf(path), path]));
    return new Set([...paths].filter(wasListed).map((path) => posix.basename(path)));
  }

  async writes(): Promise<Write[]> {
    const present = new Set(
      this.#memory
        .getAllPaths()
        .flatMap((path) => (path.startsWith(`${ROOT}/`) ? path.slice(ROOT.length + 1) : [])),
    );

    const writes: Write[] = [];
    for (const path of new Set([...this.#sizes.keys(), ...present])) {
      if (present.has(path) && this.#sizes.has(path) && !this.#isTouched(`${ROOT}/${path}`)) continue;
      const isFile = present.has(path) && (await this.#memory.lstat(`${ROOT}/${path}`)).isFile;
      if (!isFile && !this.#sizes.has(path)) continue;
      const body = isFile ? await this.#memory.readFileBuffer(`${ROOT}/${path}`) : undefined;
      const before = this.#loaded.get(path);
      if (!body || !before || Buffer.compare(body, before) !== 0) writes.push({ path, body });
    }
    return writes;
  }

  /** Where a path leads, if it is under one of the workspace's other names. */
  #followed(given: string): string {
    const path = posix.resolve('/', given);
    const link = this.#links.find(([from]) => `${path}/`.startsWith(`${from}/`));
    return link ? link[1] + path.slice(link[0].length) : given;
  }

  #isTouched(path: string): boolean {
    return this.#touched.has(path) || (path !== '/' && this.#isTouched(posix.dirname(path)));
  }

  #watched(name: string, member: unknown): unknown {
    if (typeof member !== 'function') return member;
    const pathCount = name === 'resolvePath' ? 0 : TAKES_TWO_PATHS.includes(name) ? 2 : 1;
    return (...given: unknown[]) => {
      const args = given.map((one, index) =>
        index < pathCount && typeof one === 'string' ? this.#followed(one) : one,
      );
      const changed = args[CHANGED_PATH_ARGUMENT[name] ?? -1];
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

  /** Answers `stat` from the list of sizes. Otherwise `ls -l` and `find` would load every file. */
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
