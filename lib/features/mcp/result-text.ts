import { isDeepStrictEqual } from 'node:util';
import type { CallToolResult } from '@modelcontextprotocol/client';
import type { Photo } from '../../core/documents/photo.ts';
import { asPicture } from '../../core/runs/pictures.ts';
import type { ToolResult } from '../../core/runs/tool.ts';
import { isFault } from '../../platform/fault.ts';
import type { Access } from './access.ts';

const RESULT_CHARS = 40_000;

/** A longer text is not parsed to see if it repeats the data. */
const COMPARED_CHARS = 200_000;

/** Each picture is decoded and scaled, which takes time, so a result may bring only this many. */
const MAX_PICTURES = 8;

type Part = CallToolResult['content'][number];

/** What the model is given for a result: its text, and its pictures. */
export async function shownResult(
  result: CallToolResult,
  access: Access,
  { isWhole = false } = {},
): Promise<Pick<ToolResult, 'content' | 'pictures'>> {
  const [parts, pictures]: [string[], Photo[]] = [[], []];
  let tried = 0;
  for (const part of result.content) {
    const data = imageDataOf(part);
    const picture = data !== undefined && ++tried <= MAX_PICTURES ? await pictureOf(data) : undefined;
    if (picture) pictures.push(picture);
    parts.push(picture ? `[Picture ${pictures.length}]` : textOf(part));
  }
  return {
    content: resultText(parts, result, access, isWhole ? Number.POSITIVE_INFINITY : RESULT_CHARS),
    pictures,
  };
}

function imageDataOf(part: Part): string | undefined {
  if (part.type === 'image') return part.data;
  const isImage = part.type === 'resource' && part.resource.mimeType?.startsWith('image/');
  return isImage && 'blob' in part.resource ? part.resource.blob : undefined;
}

/** A damaged picture must not cost the model the rest of a result whose call has had its effect. */
function pictureOf(data: string): Promise<Photo | undefined> {
  return asPicture(Buffer.from(data, 'base64')).catch((error: unknown) =>
    isFault(error, 'invalid_request', 'too_large') ? undefined : Promise.reject(error),
  );
}

/** A result's content and its structured data. When both are long, each has half of the room. */
function resultText(
  parts: string[],
  { structuredContent }: CallToolResult,
  access: Access,
  room: number,
): string {
  const text = parts.join('\n');
  if (structuredContent === undefined) return access.excerpt(text, room);
  const data = JSON.stringify(structuredContent);
  if (text === '') return access.excerpt(data, room);

  // The protocol advises servers to repeat their data as text.
  const isRepeated =
    text === data || (text.length <= COMPARED_CHARS && isJsonOf(parts.slice(-1).join(), structuredContent));
  if (isRepeated && (parts.length === 1 || text.length <= room)) return access.excerpt(text, room);

  const textChars = Math.min(text.length, Math.max(room / 2, room - data.length));
  return `${access.excerpt(text, textChars)}\n\n${access.excerpt(data, room - textChars)}`;
}

function textOf(part: Part): string {
  if (part.type === 'text') return part.text;
  if (part.type === 'resource_link') return `${part.name}: ${part.uri}`;
  return part.type === 'resource' && 'text' in part.resource
    ? part.resource.text
    : `[The result has ${part.type === 'resource' ? 'a file' : part.type} data, which is not shown.]`;
}

function isJsonOf(text: string, value: unknown): boolean {
  try {
    return isDeepStrictEqual(JSON.parse(text), value);
  } catch {
    return false;
  }
}
