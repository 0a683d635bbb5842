import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import type { Sent } from '../protocol.ts';
import { type Copy, removeEmpty } from './copy.ts';
import { foldersAround, type PackageState, scan } from './scan.ts';
import { removeTree } from './scratch.ts';
import { DATA, PACKAGE_PATH, PACKAGES } from './system.ts';

const PART_BYTES = 4 * 1024 * 1024;
const NONE: PackageState = { roots: ['packages'], hash: createHash('sha256').digest('hex') };

/** The packages that commands have installed. The worker keeps them, as archives. */
export class Packages {
  /** The archive that the packages are exactly those of. */
  id: string | null = null;
  #state = NONE;
  #unpacking: { tar: ChildProcessByStdio<Writable, null, null>; ended: Promise<unknown> } | undefined;

  /** Returns whether a command changed the packages. They are then those of no archive. */
  update(state: PackageState): boolean {
    const changed = state.hash !== this.#state.hash;
    this.#state = state;
    if (changed) this.id = randomUUID();
    return changed;
  }

  async unpack(id: string | null, part: Buffer, copy: Copy): Promise<void> {
    if (!this.#unpacking) this.#clear();
    if (part.length > 0) {
      this.#unpacking ??= startUnpacking();
      const { stdin } = this.#unpacking.tar;
      return new Promise((resolve) => stdin.write(part, () => resolve()));
    }
    this.#unpacking?.tar.stdin.end();
    await this.#unpacking?.ended;
    this.#unpacking = undefined;
    const { packages, entries } = await scan(copy);
    // A folder that has gained a file of the workspace's no longer counts as packages, so what was unpacked there goes.
    const paths = (isFolder: boolean) =>
      entries.filter(({ type }) => (type === 'd') === isFolder).map(({ path }) => path);
    copy.discard({ touched: [], made: paths(false), folders: paths(true) });
    this.#state = packages;
    this.id = id;
  }

  async pack(id: string, send: (message: Sent<'packed'>, body?: Buffer) => Promise<void>): Promise<void> {
    const tar = spawn('tar', ['-C', DATA, '-I', 'gzip -1', '-c', '--', ...this.#state.roots], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const ended = once(tar, 'close');
    let [chunks, size]: [Buffer[], number] = [[], 0];
    for await (const chunk of tar.stdout) {
      chunks.push(chunk);
      size += chunk.length;
      if (size < PART_BYTES) continue;
      await send({ type: 'packed' }, Buffer.concat(chunks));
      [chunks, size] = [[], 0];
    }
    if ((await ended)[0] !== 0) throw new Error('The packages could not be read.');
    if (size > 0) await send({ type: 'packed' }, Buffer.concat(chunks));
    this.id = id;
    await send({ type: 'packed', installed: this.#installed() });
  }

  /** Call this before a file is put in the copy. A folder of packages may hold links, which that must not follow. */
  makeWayFor(path: string): void {
    if (!this.#state.roots.some((root) => `workspace/${path}/`.startsWith(`${root}/`))) return;
    this.#clear();
    this.#state = NONE;
    this.id = null;
  }

  #clear(): void {
    for (const root of this.#state.roots) removeTree(join(DATA, root));
    removeEmpty(foldersAround(this.#state));
    mkdirSync(PACKAGES);
  }

  #installed(): Sent<'packed'>['installed'] {
    const roots = this.#state.roots.map((root) => join(DATA, root));
    const python = [`${PACKAGES}/python`, ...roots].flatMap((root) =>
      namesIn(`${root}/lib`).flatMap((version) => namesIn(`${root}/lib/${version}/site-packages`)),
    );
    const modules = [
      `${PACKAGES}/node/node_modules`,
      `${PACKAGES}/node/lib/node_modules`,
      ...roots.filter((root) => root.endsWith('/node_modules')),
    ];
    const inScopes = (folder: string) =>
      namesIn(folder).flatMap((name) =>
        name.startsWith('@') ? namesIn(`${folder}/${name}`).map((one) => `${name}/${one}`) : name,
      );
    return {
      programs: PACKAGE_PATH.flatMap((folder) => namesIn(DATA + folder)),
      pythonModules: python.flatMap((name) => /^[a-z]\w*(?=$|\.py$|\..*\.so$)/i.exec(name)?.[0] ?? []),
      nodePackages: modules.flatMap(inScopes),
    };
  }
}

/** If a folder of packages no longer has a place in the workspace, tar unpacks the others. */
function startUnpacking() {
  const tar = spawn('tar', ['-C', DATA, '-xz', '--skip-old-files'], { stdio: ['pipe', 'ignore', 'ignore'] });
  tar.stdin.on('error', () => undefined);
  return { tar, ended: once(tar, 'close') };
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => !name.startsWith('.'));
  } catch {
    return [];
  }
}
