import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BOUNDS } from '../bounds.ts';
import type { Excess, Sent } from '../protocol.ts';
import { type Copy, type KnownFile, sha256 } from './copy.ts';
import { mayBeNewer } from './mark.ts';
import { type Entry, type Scan, scan } from './scan.ts';
import { WORKSPACE } from './system.ts';

interface Change {
  path: string;
  /** Undefined for a file that was deleted. */
  body: Buffer | undefined;
  etag: string | null;
  wasRead: boolean;
  addedFrom?: number;
}

export interface Survey extends Pick<Scan, 'packages' | 'scratch'> {
  changes: Change[];
  /** The files of the copy that are no longer exactly as they were put there. */
  touched: string[];
  /** All that is new, but for folders. */
  made: string[];
  /** The folders that are new or have changed. */
  folders: string[];
  notKept: Sent<'ended'>['notKept'];
}

/** Finds what a command did to the copy. No process of the command's is alive by now. */
export async function survey(copy: Copy): Promise<Survey | { excess: Excess }> {
  try {
    const { entries, untouched, ...rest } = await scan(copy);
    const touched = untouched.length === copy.files.size ? [] : pathsBut(copy, new Set(untouched));
    const others = entries.filter(({ type }) => type !== 'd');
    const links = others.filter(({ type }) => type !== 'f').map(({ path }) => path);
    // A link in the place of a file would otherwise count as deleting it.
    const hiding = links.find((link) => touched.some((path) => `${path}/`.startsWith(`${link}/`)));
    if (hiding !== undefined) return { excess: { kind: 'link', path: hiding } };
    const changes = changesAmong(copy, others, touched);
    if (!Array.isArray(changes)) return { excess: changes };

    const folders = entries
      .filter(({ type, signature }) => type === 'd' && mayBeNewer(signature))
      .map(({ path }) => path);
    const isEmptyAndNew = (path: string) =>
      path !== '' &&
      readdirSync(join(WORKSPACE, path)).length === 0 &&
      !touched.some((one) => one.startsWith(`${path}/`)) &&
      !/(^|\/)\./.test(path);

    const notKept: Survey['notKept'] = [
      ...links.map((path) => ({ path, kind: 'link' as const })),
      ...folders.filter(isEmptyAndNew).map((path) => ({ path, kind: 'folder' as const })),
    ];
    return {
      ...rest,
      changes,
      touched,
      folders,
      made: others.map(({ path }) => path),
      notKept: notKept.slice(0, 100),
    };
  } catch {
    return { excess: { kind: 'unreadable' } };
  }
}

function pathsBut(copy: Copy, others: Set<KnownFile>): string[] {
  return [...copy.files.values()].filter((file) => !others.has(file)).map(({ path }) => path);
}

function changesAmong(copy: Copy, entries: Entry[], touched: string[]): Change[] | Excess {
  const isCache = (path: string) => path.includes('__pycache__/') && !copy.files.has(path);
  const files = entries.filter(({ type, path }) => type === 'f' && !isCache(path));
  const present = new Set(files.map(({ path }) => path));
  const changes: Change[] = touched
    .filter((path) => !present.has(path))
    .map((path) => ({ path, body: undefined, etag: copy.files.get(path)?.etag ?? null, wasRead: false }));
  let bytes = 0;
  for (const { path, signature } of files) {
    const known = copy.files.get(path);
    const { size, atimeMs } = lstatSync(join(WORKSPACE, path));
    if (size > 2 * BOUNDS.changedBytes) return { kind: 'bytes', path };
    const body = readFileSync(join(WORKSPACE, path));
    // An empty file that is touched is a stamp, and its time is what it holds.
    if (size > 0 && known?.sha256 === sha256(body)) continue;
    bytes += size;
    if (bytes > BOUNDS.changedBytes) return { kind: 'bytes' };
    if (changes.length > BOUNDS.changedFiles) break;
    const addedFrom = known && sha256(body.subarray(0, known.size)) === known.sha256 ? known.size : undefined;
    changes.push({
      path,
      body,
      etag: known?.etag ?? null,
      addedFrom,
      wasRead: atimeMs > 0 || wasReplaced(known, signature),
    });
  }
  return changes.length > BOUNDS.changedFiles ? { kind: 'changes' } : changes;
}

/** An editor such as `sed -i` puts a new file in the old one's place, and then nothing shows whether it was read. */
function wasReplaced(known: KnownFile | undefined, signature: string): boolean {
  return known?.signature.split(' ')[0] !== signature.split(' ')[0];
}
