import pMap from 'p-map';
import { refusal, type ToolContext, type ToolResult } from '../../core/runs/tool.ts';
import { standardName } from '../../core/workspace/prompt-files.ts';
import { TEMPLATE_AUTHOR } from '../../core/workspace/provenance.ts';
import type { WorkspaceFile } from '../../core/workspace/workspace.ts';
import { isFileFault } from '../../platform/fault.ts';
import { conflict, objectionTo } from '../files/index.ts';
import type { Execution, FileWrite, Job } from './execution.ts';
import { isByCommand } from './store.ts';

export interface PendingChange {
  path: string;
  /** The version of the file that the change replaces. */
  base: WorkspaceFile | undefined;
  /** The file's new content. Undefined deletes the file. */
  body: Buffer | undefined;
}

/** Checks a command's writes as the write tool would. Returns those that change something, or why none may be made. */
export async function changesOf(
  { writes, isReal }: Execution,
  job: Job,
): Promise<PendingChange[] | ToolResult> {
  const { context, view } = job;
  const check = async (write: FileWrite): Promise<PendingChange | ToolResult | undefined> => {
    const { body } = write;
    const path = view.entries.has(write.path) ? write.path : twinOf(write.path, job);
    const base = await context.workspace.read(path);
    if (body ? base?.body.equals(body) : !base) return undefined;
    if (path === write.path && write.etag !== undefined && write.etag !== (base?.etag ?? null))
      return changedMeanwhile(path);
    const change = { path, base, body };
    const isOwn = write.wasRead && path === write.path;
    const unseen =
      isOwn || context.approved || (isReal && isProgramsOwn(change, job))
        ? undefined
        : objectIfUnseen(change, context);
    // A real program handles bytes, so it cannot garble a file by reading it as text.
    const current = base && isReal ? { ...base, body: Buffer.alloc(0) } : base;
    return unseen ?? (body && (await objectionTo({ path, body, current }, context))) ?? change;
  };
  try {
    const checked = await pMap(writes, check, { concurrency: 8 });
    return (
      checked.find((one) => one !== undefined && 'content' in one) ??
      checked.filter((one) => one !== undefined && 'path' in one)
    );
  } catch (error) {
    if (!isFileFault(error)) throw error;
    return refusal(`${error.message} Nothing was changed.`);
  }
}

export function addsTo(base: WorkspaceFile | undefined, body: Buffer | undefined): boolean {
  return base !== undefined && body?.subarray(0, base.body.length).equals(base.body) === true;
}

export function changedMeanwhile(path: string): ToolResult {
  return refusal(
    `Conflict: someone else has changed ${path} since the command began, so nothing was changed.`,
  );
}

/** A standard file is one file in any letter case. */
function twinOf(path: string, { view }: Job): string {
  const name = standardName(path);
  return name ? ([...view.entries.keys()].find((known) => standardName(known) === name) ?? name) : path;
}

/**
 * A script replaces its own output without reading it, and so does the next run of a command. The model must have read
 * only somebody else's file that its command names and does not add to. What has sent something cannot be run again.
 */
function isProgramsOwn({ path, base, body }: PendingChange, { command, network }: Job): boolean {
  const isNamed = command.toLowerCase().includes(path.slice(path.lastIndexOf('/') + 1).toLowerCase());

  return !base || !isNamed || addsTo(base, body) || isByCommand(base) || network.sent || network.isScheduled;
}

function objectIfUnseen({ path, base, body }: PendingChange, context: ToolContext): ToolResult | undefined {
  if (!base) return undefined;
  const seen = context.seen(path);
  if (seen && seen.etag !== base.etag) return conflict(path);
  const isBlind = body && (!seen || seen.partly) && base.body.length > 0 && base.author !== TEMPLATE_AUTHOR;
  return isBlind
    ? refusal(`Conflict: ${path} exists and you have not read it all, so nothing was changed. Read it first.`)
    : undefined;
}
