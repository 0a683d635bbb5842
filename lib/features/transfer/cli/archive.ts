import { isUtf8 } from 'node:buffer';
import { createReadStream, createWriteStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { Parser, type ReadEntry } from 'tar';
import yauzl from 'yauzl';
import { Refused } from '../../../cli/client.ts';
import { exclusionOf, MAX_ENTRIES, type Tree } from '../../../cli/file-tree.ts';
import { MAX_BLOB_BYTES } from '../../../platform/blobs.ts';
import { messageOf } from '../../../platform/fault.ts';
import type { Decoder } from './encoding.ts';

const MAX_EXPANDED_BYTES = 2 * 1024 ** 3;

/** Ordinary files shrink tenfold at best. Past this size, an archive may expand only so many times. */
const RATIO_FROM_BYTES = 256 * 1024 ** 2;
const MAX_RATIO = 100;

const MAX_LINK_BYTES = 4096;

/** Info-ZIP's extra field, which holds a name in UTF-8. */
const UNICODE_PATH = 0x7075;

type Member = { name: string; size: number; dosName?: boolean } & (
  | { kind: 'file'; open(): Promise<AsyncIterable<Buffer>> }
  | { kind: 'link' | 'hard link'; target: string }
  | { kind: 'folder' | 'other' }
);

/**
 * Reads a zip or a tar, compressed or not. Files go into `spool` under numbers, so no name from the archive
 * reaches the disk.
 */
export async function readArchive(file: string, spool: string, decode?: Decoder): Promise<Tree> {
  const handle = await open(file);
  const [{ size }, { buffer: start }] = await Promise.all([
    handle.stat(),
    handle.read(Buffer.alloc(262), 0, 262, 0),
  ]);
  await handle.close();

  const limit = Math.min(MAX_EXPANDED_BYTES, Math.max(RATIO_FROM_BYTES, size * MAX_RATIO));
  const isZip = start.toString('latin1', 0, 2) === 'PK';
  const isGzip = start[0] === 0x1f && start[1] === 0x8b;
  if (!isZip && !isGzip && start.toString('latin1', 257) !== 'ustar')
    throw new Refused(`${file} is not a folder, a zip or a tar.gz.`);

  const eachMember = (visit: Visit) =>
    isZip ? eachInZip(file, decode, visit) : eachInTar(file, isGzip, limit, visit);
  try {
    // Nothing is written until the whole archive has been found to be within the limits.
    await eachMember(checker(limit));
    const tree: Tree = new Map();
    await eachMember((member) => add(tree, member, spool));
    return tree;
  } catch (error) {
    throw new Refused(
      `${file} is refused: ${error instanceof Refused ? '' : 'it cannot be read: '}${messageOf(error)}`,
    );
  }
}

type Visit = (member: Member) => Promise<void>;

const tooLarge = (limit: number) =>
  new Refused(`it expands past its limit of ${Math.round(limit / 1024 ** 2)} MiB.`);

function checker(limit: number): Visit {
  let [entries, bytes] = [0, 0];
  return async ({ name, size }) => {
    bytes += size;
    if (/^([/\\]|[a-z]:[/\\])/i.test(name) || name.split(/[/\\]/).includes('..'))
      throw new Refused(`the path ${JSON.stringify(name.slice(0, 200))} leaves the archive.`);
    if (++entries > MAX_ENTRIES) throw new Refused(`it has over ${MAX_ENTRIES} entries, which is the limit.`);
    if (bytes > limit) throw tooLarge(limit);
  };
}

let spooled = 0;

async function add(tree: Tree, member: Member, spool: string): Promise<void> {
  const path = posix.normalize(member.name).replace(/\/$/, '');
  const excluded = exclusionOf(path);
  if (excluded) tree.set(excluded.path, { skipped: excluded.reason });
  else if (member.kind === 'link' || member.kind === 'hard link') {
    const link = posix
      .join(member.kind === 'link' ? posix.dirname(path) : '', member.target)
      .replace(/\/$/, '');
    const leaves = member.target.startsWith('/') || link.split('/')[0] === '..';
    tree.set(path, { link: leaves ? undefined : link });
  } else if (member.kind === 'other') tree.set(path, { skipped: 'It is not an ordinary file.' });
  else if (member.kind === 'file') {
    const file = join(spool, String(spooled++));
    // OpenClaw's database may be over the size limit, because it is read locally and never sent.
    if (member.size <= MAX_BLOB_BYTES || /openclaw\.sqlite(-wal)?$/.test(path))
      await pipeline(await member.open(), createWriteStream(file));
    tree.set(path, { file, size: member.size, dosName: member.dosName });
  }
}

async function eachInZip(file: string, decode: Decoder | undefined, visit: Visit): Promise<void> {
  const zip = await yauzl.openPromise(file, { decodeStrings: false });
  for await (const entry of zip.eachEntry()) {
    const member = { ...nameOf(entry, decode), size: entry.uncompressedSize };
    const read = () => zip.openReadStreamPromise(entry);
    const isLink = ((entry.externalFileAttributes >>> 16) & 0o170000) === 0o120000;
    if (entry.isEncrypted()) throw new Refused('it has a password. Unpack it, and import the folder.');
    if (member.name.endsWith('/')) await visit({ ...member, kind: 'folder' });
    else if (!isLink) await visit({ ...member, kind: 'file', open: read });
    else if (member.size > MAX_LINK_BYTES) await visit({ ...member, kind: 'other' });
    else await visit({ ...member, kind: 'link', target: (await buffer(await read())).toString() });
  }
}

/** A zip marks a name that is in UTF-8, but macOS leaves the mark out. Windows uses the machine's own encoding. */
function nameOf(entry: yauzl.Entry, decode: Decoder | undefined): Pick<Member, 'name' | 'dosName'> {
  const { fileNameRaw: raw, extraFields, generalPurposeBitFlag, versionMadeBy } = entry;
  const isMarked = (generalPurposeBitFlag & 0x800) !== 0 || extraFields.some(({ id }) => id === UNICODE_PATH);
  const isFromWindows = versionMadeBy >> 8 === 0;
  const decoded = !isMarked && (isFromWindows || !isUtf8(raw)) ? decode?.(raw) : undefined;
  if (decoded !== undefined) return { name: decoded.replaceAll('\\', '/') };
  const name = yauzl.getFileNameLowLevel(
    isUtf8(raw) ? 0x800 : generalPurposeBitFlag,
    raw,
    extraFields,
    false,
  );
  return { name, dosName: !isMarked && !isUtf8(raw) };
}

function eachInTar(file: string, isGzip: boolean, limit: number, visit: Visit): Promise<void> {
  const source = createReadStream(file);
  const bytes = isGzip ? source.pipe(createGunzip({ chunkSize: 256 * 1024 })) : source;
  const visits: Promise<void>[] = [];
  return new Promise<void>((resolve, reject) => {
    const parser = new Parser({
      strict: true,
      onReadEntry: (entry) =>
        void visits.push(visit(memberOf(entry)).then(() => void entry.resume(), reject)),
    });

    let expanded = 0;
    // Headers can claim fewer bytes than the archive holds.
    bytes.on('data', (chunk: Buffer) => {
      expanded += chunk.length;
      if (expanded > limit + 1024 * MAX_ENTRIES) reject(tooLarge(limit));
    });

    for (const stream of [source, bytes]) stream.on('error', reject);
    parser.on('error', reject).on('end', () => resolve(Promise.all(visits).then(() => undefined)));
    bytes.pipe(parser);
  }).finally(() => {
    source.destroy();
    bytes.destroy();
  });
}

function memberOf(entry: ReadEntry): Member {
  const member = { name: entry.path, size: entry.size };
  const target = entry.linkpath ?? '';
  if (entry.type === 'SymbolicLink') return { ...member, kind: 'link', target };
  if (entry.type === 'Link') return { ...member, kind: 'hard link', target };
  if (entry.type === 'Directory') return { ...member, kind: 'folder' };
  const isFile = ['File', 'OldFile', 'ContiguousFile'].includes(entry.type);
  return isFile ? { ...member, kind: 'file', open: async () => entry } : { ...member, kind: 'other' };
}
