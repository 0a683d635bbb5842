import pMap from 'p-map';
import { refusal, type ToolContext, type ToolResult } from '../../core/runs/tool.ts';
import { standardName } from '../../core/workspace/prompt-files.ts';
import { TEMPLATE_AUTHOR } from '../../core/workspace/provenance.ts';
import type { WorkspaceFile } from '../../core/workspace/workspace.ts';
import { isFileFault } from '../../platform/fault.ts';
import { conflict, objectionTo } from '../files/index.ts';
import type { FileWrite, Job } from './execution.ts';
import { isByCommand } from './store.ts';

export interface PendingChange {
  path: string;
  /** The version of the file that the change replaces. */
  base: WorkspaceFile | undefined;
  /** The file's new content. Undefined deletes the file. */
  body: Buffer | undefined;
}

export interface Checked {
  changes: PendingChange[];
  /** The writes that cannot be made, each with why. */
  objections: { path: string; result: ToolResult }[];
}

/** Checks a command's writes as the write tool would, and leaves out those that change nothing. */
export async function checkWrites(writes: FileWrite[], isReal: boolean, job: Job): Promise<Checked> {
  const checked: Checked = { changes: [], objections: [] };
  const outcomes = await pMap(writes, (write) => check(write, isReal, job).catch(asRefusal), {
    concurrency: 8,
  });
  for (const [index, outcome] of outcomes.entries()) {
    if (outcome && 'content' in outcome)
      checked.objections.push({ path: writes[index]?.path ?? '', result: outcome });
    else if (outcome) checked.changes.push(outcome);
  }
  return checked;
}

function asRefusal(error: unknown): ToolResult {
  if (!isFileFault(error)) throw error;
  return refusal(`${error.message} Nothing was changed.`);
}

async function check(
  write: FileWrite,
  isReal: boolean,
  job: Job,
): Promise<PendingChange | ToolResult | undefined> {
  const { context, view } = job;
  const path = view.entries.has(write.path) ? write.path : twinOf(write.path, job);
  const isTwin = path !== write.path;
  const change = await onCurrentVersion({ ...write, path, etag: isTwin ? undefined : write.etag }, context);
  if ('content' in change) return change;
  const { base, body } = change;
  const isStamp = isReal && body?.length === 0;
  if (body ? base?.body.equals(body) && !isStamp : !base) return undefined;

  const isKnown = (write.wasRead && !isTwin) || context.approved || (isReal && isProgramsOwn(change, job));
  // A real program handles bytes, so it cannot garble a file by reading it as text.
  const current = base && isReal ? { ...base, body: Buffer.alloc(0) } : base;
  return (
    (isKnown ? undefined : objectIfUnseen(change, context)) ??
    (body && (await objectionTo({ path, body, current }, context))) ??
    change
  );
}

/** A write as a change to the file that is there now. Adding to its end is the same change, whatever else has happened to it. */
export async function onCurrentVersion(
  { path, etag, body, addedFrom: from }: Omit<FileWrite, 'wasRead'>,
  { workspace }: ToolContext,
): Promise<PendingChange | ToolResult> {
  const base = await workspace.read(path);
  if (
    etag === undefined ||
    etag === (base?.etag ?? null) ||
    (body ? base?.body.equals(body) && from === undefined : !base)
  )
    return { path, base, body };
  if (base && body && from) return { path, base, body: Buffer.concat([base.body, body.subarray(from)]) };
  return refusal(
    `Conflict: someone else has changed ${path} since the command began, so nothing was changed.`,
  );
}

/** Where the new part starts, if `after` only adds to the end of `before`. */
export function addedFrom(before: Buffer | undefined, after: Uint8Array | undefined): number | undefined {
  return before && after && before.equals(after.subarray(0, before.length)) ? before.length : undefined;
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
  return (
    !base ||
    !isNamed ||
    addedFrom(base.body, body) !== undefined ||
    isByCommand(base) ||
    network.sent ||
    network.isScheduled
  );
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
