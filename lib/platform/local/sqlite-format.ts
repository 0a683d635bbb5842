// B-tree pages and log frames are read straight from SQLite's file format: https://www.sqlite.org/fileformat2.html

import { closeSync, openSync, readSync } from 'node:fs';

/** The size of a b-tree page's header, by its first byte. */
const HEADER_BYTES = new Map([
  [0x02, 12],
  [0x05, 12],
  [0x0a, 8],
  [0x0d, 8],
]);

/**
 * Any page that is not a b-tree page starts with a page number. While page numbers stay below this limit, its
 * first byte cannot be mistaken for a b-tree page's.
 */
export const MAX_PAGES = 2 ** 25;

const LOG_HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
const ZEROS = Buffer.alloc(65_536);

/** Zeroes the parts of a b-tree page that no row uses. Returns false if there was nothing to zero. */
export function wipeUnused(page: Buffer): boolean {
  const headerBytes = HEADER_BYTES.get(page.readUInt8(0));
  if (headerBytes === undefined) return false;

  const pointersEnd = headerBytes + 2 * page.readUInt16BE(3);
  const unused = [page.subarray(pointersEnd, page.readUInt16BE(5) || page.length)];
  // Each free block starts with the place of the next, which is further on, and its own size.
  for (let block = page.readUInt16BE(1), last = 0; block > last; block = page.readUInt16BE(block)) {
    unused.push(page.subarray(block + 4, block + page.readUInt16BE(block + 2)));
    last = block;
  }

  const dirty = unused.filter((part) => !part.equals(ZEROS.subarray(0, part.length)));
  for (const part of dirty) part.fill(0);
  return dirty.length > 0;
}

/** The number of each page that has a frame in a write-ahead log. */
export function* pagesInLog(file: string, pageBytes: number): Iterable<number> {
  const descriptor = openSync(file, 'r');
  const number = Buffer.alloc(4);
  try {
    let frame = LOG_HEADER_BYTES;
    while (readSync(descriptor, number, 0, number.length, frame) === number.length) {
      yield number.readUInt32BE();
      frame += FRAME_HEADER_BYTES + pageBytes;
    }
  } finally {
    closeSync(descriptor);
  }
}
