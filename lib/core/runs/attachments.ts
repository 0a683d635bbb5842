import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Block } from '../../model/model.ts';
import { isFileFault } from '../../platform/fault.ts';
import { type Attachment, filesOf, type Message, toParts, wordsOf } from '../messages/message.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { notes } from './notes.ts';

/**
 * The limits on the attached files that the model is shown in one request. The Messages API takes 32 MB in base64, and
 * 100 pages.
 */
export const ATTACHMENT_LIMITS = { files: 20, bytes: 18_000_000, pages: 100 };

/** Roughly the tokens that a page or a scaled photo costs. */
export const TOKENS_A_PAGE = 3000;

export const hashOf = (body: Buffer) => createHash('sha256').update(body).digest('hex');

/** A photo is the owner's own. Any other file may hold a stranger's text. */
export const isPhoto = ({ type }: Pick<Attachment, 'type'>) => type === 'image/jpeg' || type === 'image/png';

/** Opus in Ogg is the form in which chat services play a voice note. */
export const isOpus = ({ type }: Pick<Attachment, 'type'>) => /^audio\/.*opus$/.test(type);

/** The limit that these files exceed together, if any. Only those that the model is shown count. */
export function excessOf(
  attached: Pick<Attachment, 'size' | 'pages'>[],
  bytes = ATTACHMENT_LIMITS.bytes,
): string | undefined {
  const all = attached.filter(({ pages }) => pages > 0);
  const { files, pages } = ATTACHMENT_LIMITS;
  if (all.length > files) return `${files} files`;
  if (all.reduce((sum, one) => sum + one.size, 0) > bytes) return `${bytes} bytes`;
  return all.reduce((sum, one) => sum + one.pages, 0) > pages ? `${pages} pages` : undefined;
}

/** The message as a provider with a lower limit is shown it. The model can still read a file that is left out. */
export function withFilesThatFit(message: Message, bytes: number | undefined): Message {
  const fitted: Attachment[] = [];
  for (const file of filesOf(message))
    fitted.push(excessOf([...fitted, file], bytes) ? { ...file, pages: 0 } : file);
  return { ...message, parts: toParts(wordsOf(message), fitted) };
}

const cache = new LRUCache<string, string>({
  maxSize: 48_000_000,
  sizeCalculation: ({ length }) => length + 1,
});

/**
 * Loads files as blocks for the model, by path. Only the very bytes that were checked reach the model: a note stands
 * for a file that has changed since.
 */
export async function loadAttachments(
  workspace: Workspace,
  epoch: string,
  all: Attachment[],
): Promise<Map<string, Block>> {
  const load = async ({ path, type, sha256 }: Attachment): Promise<[string, Block]> => {
    const key = workspace.user.cacheKey(epoch, sha256);
    const data = cache.get(key) ?? (await base64Of(workspace, path, sha256));
    cache.set(key, data);
    if (data === '') return [path, { type: 'text', text: notes.wrap(notes.attachmentGone(path)) }];
    if (type === 'application/pdf')
      return [path, { type: 'document', source: { type: 'base64', media_type: type, data } }];
    const media_type = type === 'image/png' ? type : 'image/jpeg';
    return [path, { type: 'image', source: { type: 'base64', media_type, data } }];
  };
  return new Map(await Promise.all(all.filter(({ pages }) => pages > 0).map(load)));
}

async function base64Of(workspace: Workspace, path: string, sha256: string): Promise<string> {
  const file = await workspace
    .read(path)
    .catch((error: unknown) => (isFileFault(error) ? undefined : Promise.reject(error)));
  return file && hashOf(file.body) === sha256 ? file.body.toString('base64') : '';
}
