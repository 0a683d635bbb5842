import { posix } from 'node:path';
import type { Blobs } from '../../platform/blobs.ts';

/** A keyboard gives "é" as one character, and macOS may store it as two. The first form is the one given. */
const formsOf = (name: string) => [...new Set([name, name.normalize('NFC'), name.normalize('NFD')])];

/** The key under which a file is stored or was stored, in whichever normal form. A new file's key is in NFC. */
export async function storedPath(blobs: Blobs, path: string): Promise<string> {
  if (formsOf(path).length === 1 || (await blobs.exists(path))) return path;
  const { dir, base } = posix.parse(path);
  const folder = await storedFolder(blobs, dir);
  const keys = [...new Set([...formsOf(base).map((name) => folder + name), ...formsOf(path)])];
  for (const key of keys) if (await blobs.exists(key)) return key;
  for (const key of keys) for await (const _ of blobs.versions(key)) return key;
  return folder + base.normalize('NFC');
}

/** The prefix under which a folder is stored. It is empty for the root, and otherwise ends in a slash. */
export async function storedFolder(blobs: Blobs, folder: string): Promise<string> {
  if (folder === '') return '';
  if (formsOf(folder).length === 1) return `${folder}/`;
  const { dir, base } = posix.parse(folder);
  const parent = await storedFolder(blobs, dir);
  for (const name of formsOf(base))
    for await (const _ of blobs.list(`${parent}${name}/`, { shallow: true })) return `${parent}${name}/`;
  return `${parent}${base.normalize('NFC')}/`;
}
