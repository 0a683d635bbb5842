import { posix } from 'node:path';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { readSkillFile, type SkillFile } from '../../core/workspace/skill-file.ts';
import { isSkillFile } from '../../core/workspace/skill-paths.ts';
import type { BlobEntry } from '../../platform/blobs.ts';
import { isFileFault } from '../../platform/fault.ts';
import type { Shelf } from './shelves.ts';

const MAX_DEPTH = 6;
const MAX_FOLDERS = 3000;
const MAX_SKILL_BYTES = 512 * 1024;
const CONCURRENCY = 16;
const SKIPPED_FOLDER = /(^|\/)(node_modules|__pycache__|\.[^/]*)\/$/;

export interface FoundSkill extends Omit<SkillFile, 'body'> {
  /** The path of the skill's SKILL.md within the shelf. */
  path: string;
  /** Changes whenever that file does. */
  stamp: string;
}

const parsed = new LRUCache<string, FoundSkill>({ max: 5000 });

const depthOf = ({ path }: FoundSkill) => path.split('/').length;

/** Every skill on a shelf, those nearest to its top first. `scope` names the shelf in a cache that users share. */
export async function scanShelf(shelf: Shelf, scope: string): Promise<FoundSkill[]> {
  const limit = pLimit(CONCURRENCY);
  let folders = 0;

  const scanFolder = async (folder: string, depth: number): Promise<FoundSkill[]> => {
    if (++folders > MAX_FOLDERS)
      return folders === MAX_FOLDERS + 1
        ? [
            unusable(
              `${folder}SKILL.md`,
              `Only ${MAX_FOLDERS} folders are searched, and this and later ones were not.`,
            ),
          ]
        : [];

    const entries = await limit(() => shelf.list(folder));
    const files = entries.filter(({ key }) => isSkillFile(key));
    const own = files.find(({ key }) => key.endsWith('SKILL.md')) ?? files[0];
    // A pack has a SKILL.md of its own, and its skills under skills/.
    const inner = entries.filter(
      ({ key }) =>
        key.endsWith('/') && !SKIPPED_FOLDER.test(key) && (!own || folder === '' || key.endsWith('/skills/')),
    );
    const found = await Promise.all([
      own ? limit(() => read(shelf, scope, own)) : [],
      ...(depth < MAX_DEPTH ? inner : []).map(({ key }) =>
        scanFolder(key, depth + 1).catch(unreadable(`${key}SKILL.md`)),
      ),
    ]);
    return found.flat();
  };

  const skills = [await scanFolder('', 0).catch(unreadable('SKILL.md'))].flat();
  return skills.sort((a, b) => depthOf(a) - depthOf(b));
}

async function read(shelf: Shelf, scope: string, { key: path, size, stamp }: BlobEntry): Promise<FoundSkill> {
  const key = JSON.stringify([scope, path, stamp]);
  const known = parsed.get(key);
  if (known) return known;
  if (size > MAX_SKILL_BYTES) return unusable(path, `It is over ${MAX_SKILL_BYTES} bytes.`);
  const file = await shelf.read(path);
  if (file?.untrusted?.length)
    return unusable(path, 'It has lines from an outside source. Read it, and mark the file as trusted.');

  const { body: _, ...skill } = readSkillFile(file?.body ?? Buffer.alloc(0), folderNameOf(path));
  parsed.set(key, { ...skill, path, stamp });
  return { ...skill, path, stamp };
}

export function folderNameOf(path: string): string {
  return posix.basename(posix.dirname(`skills/${path}`));
}

const unreadable = (path: string) => (error: unknown) => {
  if (!isFileFault(error)) throw error;
  return unusable(path, error.message);
};

function unusable(path: string, broken: string): FoundSkill {
  return { ...readSkillFile(Buffer.alloc(0), folderNameOf(path)), path, stamp: '', broken };
}
