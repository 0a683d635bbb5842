import { readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute, join, posix, relative, sep } from 'node:path';
import { neverCopied } from '../core/workspace/never-copied.ts';
import { messageOf } from '../platform/fault.ts';
import { Refused } from './client.ts';

export const MAX_ENTRIES = 200_000;
const MAX_LINK_HOPS = 8;

/**
 * A file, a link or a skipped item. `file` is where a file's bytes are on this machine. `link` is the
 * target's path in the tree, or undefined if the link leads out of the tree.
 */
export type Entry = Omit<SourceFile, 'path'> | { link: string | undefined } | { skipped: string };

/** The entries of a folder or an archive, by path. A subfolder has no entry unless it is skipped. */
export type Tree = Map<string, Entry>;

export interface SourceFile {
  path: string;
  file: string;
  size: number;
  /** True if the file's name in a zip was not Unicode, and no encoding was given. */
  dosName?: boolean;
}

export interface Skipped {
  path: string;
  reason: string;
}

/** The settings file is never imported, but says where the workspaces are. */
export const CONFIG = /^(openclaw|clawdbot|moltbot)\.json$/i;

export function exclusionOf(path: string): Skipped | undefined {
  return CONFIG.test(posix.basename(path)) ? neverCopied(posix.dirname(path)) : neverCopied(path);
}

export function readFolder(given: string): Tree {
  const root = realpathSync(given);
  const tree: Tree = new Map();
  const walk = (folder: string) => {
    for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
      const path = folder + entry.name;
      const file = join(root, path);
      const excluded = exclusionOf(path);
      try {
        if (excluded) tree.set(path, { skipped: excluded.reason });
        else if (entry.isSymbolicLink()) tree.set(path, { link: targetOf(root, file) });
        else if (entry.isFile()) tree.set(path, { file, size: statSync(file).size });
        else if (entry.isDirectory()) walk(`${path}/`);
        else tree.set(path, { skipped: 'It is not an ordinary file.' });
      } catch (error) {
        if (error instanceof Refused) throw error;
        tree.set(path, { skipped: `It cannot be read: ${messageOf(error)}` });
      }
      if (tree.size > MAX_ENTRIES)
        throw new Refused(`${given} has over ${MAX_ENTRIES} files, which is the limit.`);
    }
  };

  walk('');
  return tree;
}

function targetOf(root: string, file: string): string | undefined {
  const exists = statSync(file, { throwIfNoEntry: false });
  const target = relative(root, exists ? realpathSync(file) : join(file, '..', readlinkSync(file)));
  return target.split(sep)[0] === '..' || isAbsolute(target) ? undefined : target.split(sep).join('/');
}

/** The tree below a folder. */
export function subtree(tree: Tree, folder: string): Tree {
  const inside = (path: string | undefined) =>
    path?.startsWith(folder) ? path.slice(folder.length) : undefined;
  return new Map(
    [...tree].flatMap(([full, entry]) => {
      const path = inside(full);
      return path ? [[path, 'link' in entry ? { link: inside(entry.link) } : entry] as const] : [];
    }),
  );
}

/**
 * Lists the files under `folder`, which is empty or ends in a slash. A link is listed as a copy of its
 * target, if the target is inside one of the `within` folders.
 */
export function filesUnder(
  tree: Tree,
  folder: string,
  within = [folder],
): { files: SourceFile[]; skipped: Skipped[] } {
  const found: { files: SourceFile[]; skipped: Skipped[] } = { files: [], skipped: [] };
  const skip = (path: string, reason: string) => void found.skipped.push({ path, reason });
  const names = new Set<string>();

  const take = (source: string, entry: Entry, path: string, via: string[]): undefined => {
    const reason = 'skipped' in entry ? entry.skipped : neverCopied(source)?.reason;
    if (reason) return skip(folder + path, reason);
    if (path.includes('\uFFFD'))
      return skip(folder + path, 'Its name is not UTF-8. Rename it, and import again.');
    if ('file' in entry && names.size === names.add(path.normalize()).size)
      return skip(
        folder + path,
        'Another file has the same name, in another form of Unicode. Rename one of them.',
      );
    if ('file' in entry) return void found.files.push({ path, ...entry });

    const target = 'link' in entry ? entry.link : undefined;
    if (target === undefined || !within.some((allowed) => `${target}/`.startsWith(allowed)))
      return skip(folder + path, 'It is a link that leaves the folder.');
    const loops = [source, ...via].some((passed) => `${passed}/`.startsWith(`${target}/`)) || target === '';
    if (loops || via.length >= MAX_LINK_HOPS || found.files.length > MAX_ENTRIES)
      return skip(folder + path, 'It is a link that leads back to itself.');

    const direct = tree.get(target);
    const reached = direct
      ? [[target, direct] as const]
      : [...tree].filter(([other]) => other.startsWith(`${target}/`));
    if (reached.length === 0)
      return skip(folder + path, neverCopied(target)?.reason ?? 'It is a link that leads nowhere.');
    for (const [other, next] of reached)
      take(other, next, path + other.slice(target.length), [...via, source]);
    return undefined;
  };

  for (const [source, entry] of tree)
    if (source.startsWith(folder)) take(source, entry, source.slice(folder.length), []);
  found.files.sort((a, b) => (a.path < b.path ? -1 : 1));
  return found;
}

/** Returns where the file at `path` is on this machine. The path matches in any letter case. */
export function fileAt(tree: Tree, path: string): string | undefined {
  const entry =
    tree.get(path) ?? [...tree].find(([other]) => other.toLowerCase() === path.toLowerCase())?.[1];
  return entry && 'file' in entry ? entry.file : undefined;
}
