import { z } from '@hono/zod-openapi';
import { Fault } from '../platform/fault.ts';
import type { RecordType } from '../platform/record-type.ts';
import type { UserScope } from '../platform/user-scope.ts';

const MAX_LIMIT = 1000;

/** Keeps a page of long messages inside Lambda's 6 MB response. */
const MAX_PAGE_BYTES = 3_000_000;

export function pageQuery(defaultLimit = 100) {
  return z.object({
    limit: z.coerce.number().int().min(1).max(MAX_LIMIT).default(defaultLimit),
    cursor: z.string().max(1000).optional(),
  });
}

export type PageQuery = z.infer<ReturnType<typeof pageQuery>>;

export function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), nextCursor: z.string().nullable() });
}

export interface Page<T> {
  items: T[];
  nextCursor: string | null;
}

/** A cursor holds only a position inside the list that it is given to, so it can reach nothing else. */
export function positionOf(cursor: string | undefined): string | undefined {
  if (!cursor) return undefined;
  const position = Buffer.from(cursor, 'base64url').toString();
  if (cursorOf(position) === cursor && !/\p{Cc}/u.test(position)) return position;
  throw new Fault('invalid_cursor', 'The cursor is not one that this list gave.');
}

export function cursorOf(position: string): string {
  return Buffer.from(position).toString('base64url');
}

export async function takePage<T>(
  source: AsyncIterable<T> | Iterable<T>,
  limit: number,
  position: (item: T) => string,
): Promise<Page<T>> {
  const items: T[] = [];
  let bytes = 0;
  for await (const item of source) {
    const last = items.at(-1);
    bytes += Buffer.byteLength(JSON.stringify(item));
    if (last && (items.length === limit || bytes > MAX_PAGE_BYTES))
      return { items, nextCursor: cursorOf(position(last)) };
    items.push(item);
  }
  return { items, nextCursor: null };
}

/**
 * Reads a page of records. Records under several prefixes form one list, ordered by the part of the key after
 * the prefix.
 */
export async function pageOfRecords<T>(
  user: Pick<UserScope, 'records'>,
  type: RecordType<T>,
  under: string | string[],
  { limit, cursor, reverse }: PageQuery & { reverse?: boolean },
): Promise<Page<T>> {
  const prefixes = [under].flat();
  const from = positionOf(cursor);
  const lists = prefixes.map(async (prefix) => {
    const after = from === undefined ? undefined : prefix + from;
    const records = await user.records.list(type, { prefix, after, reverse, limit: limit + 1 });
    return records.map(({ key, value }) => ({ position: key.slice(prefix.length), value }));
  });
  const all = (await Promise.all(lists)).flat();
  if (prefixes.length > 1) all.sort((a, b) => (a.position < b.position === !reverse ? -1 : 1));
  return mapPage(await takePage(all, limit, ({ position }) => position), ({ value }) => value);
}

export function mapPage<T, U>({ items, nextCursor }: Page<T>, view: (item: T) => U): Page<U> {
  return { items: items.map(view), nextCursor };
}
