import { z } from 'zod';
import { isDocument } from '../../core/documents/document-text.ts';
import { READS_FILES } from '../../core/gate/file-needs.ts';
import { catchUpHandoff } from '../../core/runs/handoff-requests.ts';
import { defineTool, refusal, type ToolContext, type ToolResult } from '../../core/runs/tool.ts';
import { labelledNames } from '../../core/workspace/labelled-names.ts';
import { type LineRange, trustOfLines } from '../../core/workspace/labels.ts';
import type { WorkspaceFile } from '../../core/workspace/workspace.ts';
import type { BlobEntry } from '../../platform/blobs.ts';
import { decodeText, linesOf, shortened } from '../../text/text.ts';
import { pathInWords } from './in-words.ts';
import { showPicture, textOfDocument } from './read-binary.ts';
import { relativePath, resolvePath, ToolPath } from './tool-path.ts';

const MAX_READ_LINES = 2000;
const MAX_READ_CHARS = 50_000;
const MAX_LISTED = 1500;

export const read = defineTool({
  name: 'read',
  description: 'Read a workspace file: text, PDF, Word, Excel, PowerPoint or a picture.',
  input: z.object({
    path: ToolPath,
    offset: z.number().int().min(0).optional().describe('First line, from 1'),
    limit: z.number().int().min(1).optional(),
  }),
  effect: 'read',
  profile: 'minimal',
  output: 'trusted',
  needs: async () => [READS_FILES],
  watchable: {},
  inWords: pathInWords('file.read'),
  run: ({ path, offset, limit }, context) => readLines(context, path, offset, limit),
});

export async function readLines(
  context: ToolContext,
  given: string,
  offset = 1,
  limit?: number,
): Promise<ToolResult> {
  const { workspace, seen } = context;
  const path = await resolvePath(workspace, given);
  await catchUpHandoff(workspace, path);
  const file = await workspace.read(path);
  if (!file)
    return {
      ...refusal(`There is no file ${path}. Use ls to see what there is.`),
      saw: { path, etag: null },
    };

  const { reach, ...result } = await show(context, file, offset, limit);
  // Reading on to the end completes an earlier part.
  const partly = reach === 'part' || (reach === 'end' && seen(path)?.etag !== file.etag);
  return reach === 'none' ? result : { ...result, saw: { path, etag: file.etag, partly } };
}

/** `reach` is how much of the file the result shows; `end` is a last part. */
type Shown = ToolResult & { reach: 'all' | 'end' | 'part' | 'none' };

async function show(
  context: ToolContext,
  file: WorkspaceFile,
  offset: number,
  limit?: number,
): Promise<Shown> {
  const { path, body } = file;
  if (!isDocument(body)) {
    const picture = await showPicture(file);
    return picture ? { ...picture, reach: 'all' } : showLines(file, offset, limit, context);
  }

  const read = await textOfDocument(context, file);
  if ('problem' in read) return { ...refusal(`${path} cannot be read: ${read.problem}`), reach: 'all' };
  // The lines of a document's text are not those of its bytes, so any label covers all of them.
  const untrusted: LineRange[] = file.untrusted.length > 0 ? [[1, Number.POSITIVE_INFINITY]] : [];
  return showLines({ path, body: Buffer.from(read.text), untrusted }, offset, limit, context);
}

export function showLines(
  { path, body, untrusted }: Pick<WorkspaceFile, 'path' | 'body' | 'untrusted'>,
  offset = 1,
  limit = Number.POSITIVE_INFINITY,
  { isWatch }: Pick<ToolContext, 'isWatch'> = {},
): Shown {
  const decoded = decodeText(body);
  if (!decoded) return { ...refusal(`${path} is not text (${body.length} bytes).`), reach: 'all' };
  const lines = linesOf(decoded.text);
  const first = Math.max(offset, 1);
  if (lines.length === 0) return { content: `${path} is empty.`, reach: 'all' };
  if (first > lines.length) return { ...refusal(`${path} has only ${lines.length} lines.`), reach: 'none' };

  const asked = lines.slice(first - 1, first - 1 + limit);
  const shown = isWatch ? asked : linesThatFit(asked.slice(0, MAX_READ_LINES), MAX_READ_CHARS);
  const last = first + shown.length - 1;
  const remarks = [
    last < lines.length
      ? `\n\n[Lines ${first} to ${last} of ${lines.length}. Read on from line ${last + 1}.]`
      : '',
    decoded.damaged ? '\n\n[Some bytes of this file are not UTF-8, and show as \uFFFD.]' : '',
  ];
  return {
    content: shown.join('\n') + (isWatch ? '' : remarks.join('')),
    trust: trustOfLines(untrusted, first, last),
    reach: last < lines.length ? 'part' : first > 1 ? 'end' : 'all',
  };
}

export const ls = defineTool({
  name: 'ls',
  description: 'List one workspace folder.',
  input: z.object({ path: ToolPath.optional().describe('Omit it for the root') }),
  effect: 'read',
  profile: 'minimal',
  output: 'trusted',
  needs: async () => [READS_FILES],
  inWords: pathInWords('file.list'),
  async run({ path = '' }, { workspace }) {
    const folder = path === '/' ? '' : await relativePath(workspace, path);
    if (folder === '') await catchUpHandoff(workspace);
    const entries: BlobEntry[] = [];
    for await (const entry of workspace.list(folder, { shallow: true })) {
      if (entries.push(entry) > MAX_LISTED) break;
    }
    if (entries.length === 0)
      return folder ? refusal(`There is no folder ${folder}, or it is empty.`) : { content: '' };

    const isLabelled = await labelledNames(workspace);
    return {
      content: listing(entries),
      trust: entries.some(({ key }) => isLabelled(key)) ? 'untrusted' : 'trusted',
    };
  },
});

export function listing(entries: BlobEntry[]): string {
  const names = entries
    .slice(0, MAX_LISTED)
    .map(({ key, size }) => (key.endsWith('/') ? key : `${key} (${size} bytes)`));
  const shown = linesThatFit(names, MAX_READ_CHARS);
  return (
    shown.join('\n') + (shown.length < entries.length ? `\n[Only the first ${shown.length} are shown.]` : '')
  );
}

/** The first lines that fit. One line that is too long by itself is cut, and says so. */
function linesThatFit(lines: string[], maxChars: number): string[] {
  let left = maxChars;
  const over = lines.findIndex((line) => {
    left -= line.length + 1;
    return left < 0;
  });
  if (over === 0) return [shortened(lines[0] ?? '', maxChars)];
  return over < 0 ? lines : lines.slice(0, over);
}
