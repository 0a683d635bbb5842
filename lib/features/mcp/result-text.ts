import { isDeepStrictEqual } from 'node:util';
import type { CallToolResult } from '@modelcontextprotocol/client';
import type { Access } from './access.ts';

const RESULT_CHARS = 40_000;

/** A longer text is not parsed to see if it repeats the data. */
const COMPARED_CHARS = 200_000;

/** A result's content and its structured data. When both are long, each has half of the room. */
export function resultText({ content, structuredContent }: CallToolResult, access: Access): string {
  const parts = content.map(textOf);
  const text = parts.join('\n');
  if (structuredContent === undefined) return access.excerpt(text, RESULT_CHARS);
  const data = JSON.stringify(structuredContent);
  if (text === '') return access.excerpt(data, RESULT_CHARS);

  // The protocol advises servers to repeat their data as text.
  const isRepeated =
    text === data || (text.length <= COMPARED_CHARS && isJsonOf(parts.slice(-1).join(), structuredContent));
  if (isRepeated && (parts.length === 1 || text.length <= RESULT_CHARS))
    return access.excerpt(text, RESULT_CHARS);

  const textChars = Math.min(text.length, Math.max(RESULT_CHARS / 2, RESULT_CHARS - data.length));
  return `${access.excerpt(text, textChars)}\n\n${access.excerpt(data, RESULT_CHARS - textChars)}`;
}

function textOf(part: CallToolResult['content'][number]): string {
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
