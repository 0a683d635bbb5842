import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { PACKAGE_FOLDER } from '../bounds.ts';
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
  /** What the workspace holds, but for packages and the files that `isUntouched` passed. */
  entries: Entry[];
  packages: PackageState;
  /** The files that lie outside both. */
  scratch: string[];
}

/** Lists the runner's whole disk. `find` does that several times as fast as Node. It rejects if it cannot. */
export async function scan(isUntouched: (path: string, signature: string) => boolean): Promise<Scan> {
  const { stdout } = await promisify(execFile)(
    'find',
    [DATA, '-mindepth', '1', '-printf', '%y%i %C@\\0%P\\0'],
    { maxBuffer: 2 ** 27 },
  );
  const fields = stdout.split('\0');
  const [entries, scratch]: [Entry[], string[]] = [[], []];
  const [roots, hash] = [new Set(['packages']), createHash('sha256')];
  for (let index = 0; index + 1 < fields.length; index += 2) {
    const [facts = '', full = ''] = [fields[index], fields[index + 1]];
    const [type, signature, path] = [facts.charAt(0), facts.slice(1), full.slice(full.indexOf('/') + 1)];
    if (full.startsWith('scratch')) {
      if (type === 'f') scratch.push(path);
    } else if (full.startsWith('packages/')) hash.update(signature + full);
    else if (full === 'workspace') entries.push({ path: '', type, signature });
    else if (full !== 'packages' && !isUntouched(path, signature)) {
      const root = PACKAGE_FOLDER.exec(path)?.[0];
      if (root === undefined) entries.push({ path, type, signature });
      else {
        roots.add(`workspace/${root}`);
        hash.update(signature + full);
      }
    }
  }
  return { entries, scratch, packages: { roots: [...roots], hash: hash.digest('hex') } };
}

/** The folders of the workspace that hold these roots. */
export function foldersAround({ roots }: PackageState): string[] {
  return roots.slice(1).map((root) => dirname(root.slice('workspace/'.length)));
}
