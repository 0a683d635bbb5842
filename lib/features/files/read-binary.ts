import { LRUCache } from 'lru-cache';
import { type DocumentText, documentText } from '../../core/documents/document-text.ts';
import { asPicture } from '../../core/runs/pictures.ts';
import { refusal, type ToolContext, type ToolResult } from '../../core/runs/tool.ts';
import { trustOfLines } from '../../core/workspace/labels.ts';
import type { WorkspaceFile } from '../../core/workspace/workspace.ts';
import { MINUTE } from '../../platform/clock.ts';
import { isFault } from '../../platform/fault.ts';

/** A long document is read in many parts, and is parsed once for all of them. */
const texts = new LRUCache<string, string>({
  maxSize: 8_000_000,
  sizeCalculation: ({ length }) => length + 1,
  ttl: 10 * MINUTE,
});

export async function textOfDocument(
  { user, agent, signal }: ToolContext,
  file: WorkspaceFile,
): Promise<DocumentText> {
  const key = user.cacheKey(agent, file.path, file.etag);
  const text = texts.get(key);
  const read = text === undefined ? await documentText(user, file.body, signal) : { text };
  if ('text' in read) texts.set(key, read.text);
  return read;
}

/** Returns undefined if the file is not a picture. Any label on the file covers the picture, which may show text. */
export async function showPicture({ path, body, untrusted }: WorkspaceFile): Promise<ToolResult | undefined> {
  const trust = trustOfLines(untrusted);
  try {
    const picture = await asPicture(body);
    return picture && { content: `${path} is a picture (${body.length} bytes).`, pictures: [picture], trust };
  } catch (error) {
    if (!isFault(error, 'invalid_request', 'too_large')) throw error;
    return { ...refusal(`${path} cannot be shown: ${error.message}`), trust };
  }
}
