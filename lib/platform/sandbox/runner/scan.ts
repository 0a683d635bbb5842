import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { basename, dirname } from 'node:path';
import { promisify } from 'node:util';
import { PACKAGE_FOLDER } from '../bounds.ts';
import type { Copy, KnownFile } from './copy.ts';
import { DATA } from './system.ts';

export interface Entry {
  path: string;
  /** The type as `find` names it: `f` for a file, `d` for a folder and `l` for a link. */
  type: string;
  signature: string;
}

export interface PackageState {
  /** The folders that hold packages, from the root of the disk. */
  roots: string[];
  /** A hash that changes with anything in them. */
  hash: string;
}

export interface Scan {
  /** The files that are exactly as they were put in the copy. */
  untouched: KnownFile[];
  /** All else that the workspace holds, but for packages. */
  entries: Entry[];
  packages: PackageState;
  /** The files that lie outside both. */
  scratch: string[];
}

/** Lists the runner's whole disk. It rejects if it cannot. */
export async function scan(copy: Copy): Promise<Scan> {
  const { stdout } = await promisify(execFile)(
    'find',
    [DATA, '-mindepth', '1', '-printf', '%y%i %C@\\0%P\\0'],
    { maxBuffer: 2 ** 27 },
  );
  const fields = stdout.split('\0');
  const [untouched, others, scratch]: [KnownFile[], Entry[], string[]] = [[], [], []];
  const hash = createHash('sha256');
  for (let index = 0; index + 1 < fields.length; index += 2) {
    const [facts = '', full = ''] = [fields[index], fields[index + 1]];
    const [type, signature, path] = [facts.charAt(0), facts.slice(1), full.replace(/^\w+\/?/, '')];
    if (full.startsWith('workspace')) {
      const known = copy.files.get(path);
      if (known?.signature === signature) untouched.push(known);
      else others.push({ path, type, signature });
    } else if (full.startsWith('packages/')) hash.update(signature + full);
    else if (type === 'f') scratch.push(path);
  }

  const environments = environmentsAmong(others, copy);
  const [entries, roots]: [Entry[], Set<string>] = [[], new Set(['packages'])];
  for (const entry of others) {
    const root =
      environments.find((folder) => `${entry.path}/`.startsWith(`${folder}/`)) ??
      PACKAGE_FOLDER.exec(entry.path)?.[0];
    if (root === undefined) entries.push(entry);
    else {
      roots.add(`workspace/${root}`);
      hash.update(entry.signature + entry.path);
    }
  }
  return { untouched, entries, scratch, packages: { roots: [...roots], hash: hash.digest('hex') } };
}

/** The folders that are Python's virtual environments, and that hold none of the workspace's own files. */
function environmentsAmong(entries: Entry[], copy: Copy): string[] {
  const folders = entries
    .filter(({ path }) => basename(path) === 'pyvenv.cfg' && !PACKAGE_FOLDER.test(path))
    .map(({ path }) => dirname(path));
  return folders
    .slice(0, 100)
    .filter(
      (folder) => folder !== '.' && ![...copy.files.keys()].some((path) => path.startsWith(`${folder}/`)),
    );
}

/** The folders of the workspace that hold these roots. */
export function foldersAround({ roots }: PackageState): string[] {
  return roots.slice(1).map((root) => dirname(root.slice('workspace/'.length)));
}
