import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Block } from '../../model/model.ts';
import { DAY } from '../../platform/clock.ts';
import { put, recordType, type Write } from '../../platform/record-type.ts';
import { whenDue } from '../../platform/sweep.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { formatOf, PICTURE_TYPES } from '../documents/media-type.ts';
import { type Photo, scalePhoto } from '../documents/photo.ts';
import { ownedBy } from '../workspace/owned-by.ts';
import { ATTACHMENT_LIMITS } from './attachments.ts';
import { fold } from './fold.ts';
import { attachmentsIn, type Entry, type Journal, type ShownPicture } from './journal.ts';
import type { SessionRef } from './keys.ts';

/** The pictures from tools that one request may hold. With the user's files, they fit the Messages API's 32 MB. */
export const PICTURE_LIMITS = { count: 20, bytes: 4_000_000 };
const MAX_PNG_BYTES = 700_000;

/** An epoch ends after four idle hours, so hardly any lasts this long. */
const KEPT_MS = 3 * DAY;

const picturesOf = (agent: string) => `${ownedBy(agent)}picture/`;

/** The bytes, in base64, of a picture that a tool showed. The journal only names it. */
export const PictureRecord = recordType('picture', z.string(), {
  forget: { drop: picturesOf },
  restore: 'put-back',
  export: 'none',
  changes: 'none',
});

/** Each picture has a prefix of its own, because only a purge erases a record's blob with it. */
const keyOf = (agent: string, id: string) => `${picturesOf(agent)}${id}/bytes`;

export const dropOldPictures = whenDue(PictureRecord, (user, { key }) =>
  user.records.purge(key.slice(0, key.lastIndexOf('/') + 1)),
);

/** Scales a picture for a tool's result. Returns undefined if the bytes are not a picture, and throws if it is damaged. */
export async function asPicture(body: Buffer): Promise<Photo | undefined> {
  return PICTURE_TYPES.includes((await formatOf(body)).type) ? scalePhoto(body, MAX_PNG_BYTES) : undefined;
}

/** The pictures that the next request holds, oldest first. */
export const picturesIn = fold<ShownPicture[]>([], (all, entry) => {
  if (entry.kind === 'thinking_dropped') return all.slice(entry.pictures ?? 0);
  return entry.kind === 'result' && entry.pictures ? all.concat(entry.pictures) : all;
});

/** The pictures that the model has yet to see. */
function unseenIn(journal: Journal): ShownPicture[] {
  const since = journal.slice(journal.findLastIndex(({ kind }) => kind === 'reply') + 1);
  return since.flatMap((entry) => (entry.kind === 'result' && entry.pictures) || []);
}

function fits(pictures: ShownPicture[], journal: Journal): boolean {
  // The API counts pictures and the pages of PDFs together.
  const pages = attachmentsIn(journal).reduce((sum, file) => sum + file.pages, 0);
  return (
    pictures.length <= Math.min(PICTURE_LIMITS.count, ATTACHMENT_LIMITS.pages - pages) &&
    pictures.reduce((sum, { size }) => sum + size, 0) <= PICTURE_LIMITS.bytes
  );
}

/** Takes as many of a result's pictures as fit beside the others of its step, and returns the writes that store them. */
export function keepPictures(
  {
    user,
    agent,
    journal,
    operation,
  }: { user: UserScope; agent: string; journal: Journal; operation: string },
  given: Photo[],
): { pictures: ShownPicture[]; writes: Write[] } {
  const [pictures, writes]: [ShownPicture[], Write[]] = [[], []];
  for (const [index, { type, body }] of given.entries()) {
    const picture = { id: `${operation}-${index}`, type, size: body.length };
    if (!fits([...unseenIn(journal), ...pictures, picture], journal)) break;
    pictures.push(picture);
    const dueAt = user.clock.now() + KEPT_MS;
    writes.push(put(PictureRecord, keyOf(agent, picture.id), body.toString('base64'), { dueAt }));
  }
  return { pictures, writes };
}

/**
 * The entry that makes room, if the pictures no longer fit in a request. All that the model has seen go at once,
 * because each change to earlier messages costs the prompt cache and the thinking that is bound to them.
 */
export function roomForPictures(journal: Journal): Entry | undefined {
  const all = picturesIn(journal);
  if (all.length === 0 || fits(all, journal)) return undefined;
  const unseen = unseenIn(journal);
  const kept = unseen.length < all.length && fits(unseen, journal) ? unseen.length : 0;
  return { kind: 'thinking_dropped', pictures: all.length - kept, trust: 'trusted' };
}

const cache = new LRUCache<string, string>({
  maxSize: 24_000_000,
  sizeCalculation: ({ length }) => length + 1,
});

/** Loads pictures as blocks for the model, by id. One that is no longer stored is left out. */
export async function loadPictures(
  user: UserScope,
  { agent }: SessionRef,
  journal: Journal,
): Promise<[string, Block][]> {
  const load = async ({ id, type }: ShownPicture): Promise<[string, Block][]> => {
    const key = keyOf(agent, id);
    const data = cache.get(user.cacheKey(key)) ?? (await user.records.get(PictureRecord, key))?.value ?? '';
    cache.set(user.cacheKey(key), data);
    return data === '' ? [] : [[id, { type: 'image', source: { type: 'base64', media_type: type, data } }]];
  };
  return (await Promise.all(picturesIn(journal).map(load))).flat();
}
