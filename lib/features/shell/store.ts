import pMap from 'p-map';
import type { ToolContext, ToolResult } from '../../core/runs/tool.ts';
import { ancestorsOf } from '../../core/workspace/paths.ts';
import type { Change, Workspace, WorkspaceFile } from '../../core/workspace/workspace.ts';
import { isFileFault } from '../../platform/fault.ts';
import { someOf } from './execution.ts';
import { putProgress, type SavedChange, type Work } from './progress.ts';

/** The change log takes this many files in one transaction. */
const BATCH = 80;
const MARK = 'command-';

export const isByCommand = ({ operation }: WorkspaceFile) => operation?.startsWith(MARK) === true;

/**
 * Puts a command's changes in the workspace. They are in its progress by now, so after a crash this is called again and
 * makes those that are missing.
 */
export async function store({ changes, ...result }: Work, context: ToolContext): Promise<ToolResult> {
  const by: Change = {
    author: `run:${context.runId}`,
    operation: MARK + context.operation,
    trust: result.trust,
  };
  const [done, missed]: [string[], string[]] = [[], []];
  for (const batch of inOrder(changes)) {
    // Somebody else's write got in between. Going on might delete what could not be moved.
    const made =
      missed.length > 0
        ? []
        : await context.workspace.together(
            batch.map(({ path }) => path),
            by,
            (workspace) => pMap(batch, (change) => make(workspace, change, by), { concurrency: 16 }),
          );
    for (const [index, { path }] of batch.entries()) (made[index] ? done : missed).push(path);
  }
  const lines = [
    result.content,
    done.length > 0 && `[Changed: ${someOf(done)}]`,
    missed.length > 0 &&
      `[Conflict: someone else changed a file while these were being stored, so they were not: ${someOf(missed)}]`,
  ];
  return {
    ...result,
    content: lines.filter(Boolean).join('\n'),
    isError: result.isError || missed.length > 0,
    changed: done[0],
    writes: [putProgress(context, { stage: 'done' })],
  };
}

/** Deletions go last, unless a file must make way for a folder of its name, or the other way round. */
function inOrder(changes: SavedChange[]): SavedChange[][] {
  const written = changes.filter(({ body }) => body !== null);
  const files = new Set(written.map(({ path }) => path));
  const folders = new Set(written.flatMap(({ path }) => ancestorsOf(path)));
  const isInTheWay = ({ path }: SavedChange) =>
    folders.has(path) || ancestorsOf(path).some((folder) => files.has(folder));
  const deleted = changes.filter(({ body }) => body === null);
  return [deleted.filter(isInTheWay), written, deleted.filter((one) => !isInTheWay(one))].flatMap((group) =>
    Array.from({ length: Math.ceil(group.length / BATCH) }, (_, index) =>
      group.slice(index * BATCH, (index + 1) * BATCH),
    ),
  );
}

async function make(
  workspace: Workspace,
  { path, etag, body, trust }: SavedChange,
  by: Change,
): Promise<boolean> {
  const current = await workspace.read(path);
  if ((current?.etag ?? null) !== etag)
    return (body === null && !current) || workspace.hasOperation(path, by.operation);
  const change = { ...by, trust };
  try {
    const made =
      body === null
        ? current && (await workspace.delete(current, change))
        : await workspace.write(path, Buffer.from(body, 'base64'), current, change);
    return made?.ok ?? true;
  } catch (error) {
    if (isFileFault(error)) return false;
    throw error;
  }
}
