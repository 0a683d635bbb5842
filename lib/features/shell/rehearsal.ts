import { setImmediate } from 'node:timers/promises';
import { MessageChannel } from 'node:worker_threads';
import type { ToolContext } from '../../core/runs/tool.ts';
import { labelledNames } from '../../core/workspace/labelled-names.ts';
import { standardName } from '../../core/workspace/prompt-files.ts';
import type { Workspace, WorkspaceFile } from '../../core/workspace/workspace.ts';
import { withDeadline } from '../../platform/clock.ts';
import { Fault, isFault } from '../../platform/fault.ts';
import { inThread } from '../../platform/threads.ts';
import { type CommandOutcome, MAX_BYTES, shellCommand } from './command-task.ts';
import { serveFiles } from './file-port.ts';

const MAX_FILES = 20_000;
const MAX_CHANGES = 100;

/** Other work gets a turn on the main thread after this many names have been handled. */
const NAMES_PER_TURN = 1000;

export interface PendingChange {
  path: string;
  /** The version of the file that the change replaces. */
  base: WorkspaceFile | undefined;
  /** The file's new content. Undefined deletes the file. */
  body: Buffer | undefined;
  /** Whether the command read the file before changing it. */
  wasRead: boolean;
}

export interface Rehearsal {
  output: string;
  failed: boolean;
  changes: PendingChange[];
  /** The command may have met untrusted text: a file's lines, or a name in a folder that it listed. */
  tainted: boolean;
}

/** What the main thread knows of the workspace while a command runs. */
interface Files {
  workspace: Workspace;
  sizes: Map<string, number>;
  /** The files that were sent to the command's thread. */
  loaded: Map<string, WorkspaceFile>;
}

/** The gate and the tool see one and the same run of the command. */
const rehearsals = new WeakMap<ToolContext, Promise<Rehearsal>>();

/** Runs a command on a copy of the workspace, and returns what it would change. */
export function rehearse(command: string, context: ToolContext): Promise<Rehearsal> {
  const rehearsal = rehearsals.get(context) ?? simulate(command, context);
  rehearsals.set(context, rehearsal);
  return rehearsal;
}

async function simulate(command: string, context: ToolContext): Promise<Rehearsal> {
  const { workspace, signal } = context;
  const files: Files = { workspace, sizes: await sizesIn(workspace), loaded: new Map() };
  try {
    const outcome = await runInThread(command, files, context);
    const changes = await changesOf(outcome, files);
    return {
      output: outcome.output,
      failed: outcome.failed,
      changes,
      tainted: await isTainted(outcome, files),
    };
  } catch (error) {
    if (!isFault(error, 'too_large') && !signal.aborted) throw error;
    const cause = isFault(error, 'too_large') ? error.message : 'The command was interrupted.';
    // None of the command's output is given, so nothing that it read can taint the result.
    return { output: `${cause} Nothing was changed.`, failed: true, changes: [], tainted: false };
  }
}

async function sizesIn(workspace: Workspace): Promise<Map<string, number>> {
  const sizes = new Map<string, number>();
  for await (const { key, size } of workspace.list('')) {
    if (sizes.set(key, size).size > MAX_FILES)
      throw new Fault(
        'too_large',
        `The shell takes a workspace of up to ${MAX_FILES} files. Use the other tools.`,
      );
    if (sizes.size % NAMES_PER_TURN === 0) await setImmediate();
  }
  return sizes;
}

/** A file that cannot be loaded stops the command, because the shell would show it as missing and go on. */
function runInThread(
  command: string,
  { workspace, sizes, loaded }: Files,
  { user, signal: parent }: ToolContext,
): Promise<CommandOutcome> {
  return withDeadline(parent, Number.POSITIVE_INFINITY, async (signal, stop) => {
    const { port1, port2: port } = new MessageChannel();
    let failure: unknown;
    let bytes = 0;

    const load = async (path: string) => {
      bytes += sizes.get(path) ?? 0;
      if (bytes > MAX_BYTES)
        throw new Fault(
          'too_large',
          `The command read more than ${MAX_BYTES / 2 ** 20} MiB, and was stopped.`,
        );
      const file = await workspace.read(path);
      if (file) loaded.set(path, file);
      return file?.body;
    };

    serveFiles(port1, (path) =>
      load(path).catch((error: unknown) => {
        failure ??= error;
        stop();
        return undefined;
      }),
    );

    try {
      return await inThread(user, shellCommand, { command, sizes, port }, { signal, transfer: [port] });
    } catch (error) {
      throw failure ?? error;
    } finally {
      port1.close();
    }
  });
}

async function changesOf(
  { writes, pathsRead }: CommandOutcome,
  { workspace, sizes, loaded }: Files,
): Promise<PendingChange[]> {
  // These writes are changes whatever the files hold, so too many of them are refused before any file is read.
  assertWithinChangeLimit(
    writes.filter(({ path, body }) => loaded.has(path) || sizes.get(path) !== body?.length),
  );

  const changes: PendingChange[] = [];
  for (const write of writes) {
    const path = sizes.has(write.path) ? write.path : twinOf(write.path, sizes);
    const body = write.body && Buffer.from(write.body.buffer, write.body.byteOffset, write.body.length);
    const base = sizes.has(path) ? (loaded.get(path) ?? (await workspace.read(path))) : undefined;
    if (body ? !base?.body.equals(body) : base)
      changes.push({ path, base, body, wasRead: pathsRead.has(path) });
    await setImmediate();
  }

  assertWithinChangeLimit(changes);
  return changes;
}

function assertWithinChangeLimit({ length }: unknown[]): void {
  if (length > MAX_CHANGES)
    throw new Fault(
      'too_large',
      `The command would change ${length} files, and the limit is ${MAX_CHANGES}.`,
    );
}

/** A standard file is one file in any letter case. */
function twinOf(path: string, sizes: Files['sizes']): string {
  const name = standardName(path);
  return name ? ([...sizes.keys()].find((known) => standardName(known) === name) ?? name) : path;
}

async function isTainted({ namesListed }: CommandOutcome, { workspace, loaded }: Files): Promise<boolean> {
  if ([...loaded.values()].some(({ untrusted }) => untrusted.length > 0)) return true;
  if (namesListed.size === 0) return false;

  const isLabelled = await labelledNames(workspace);
  for (const [index, name] of [...namesListed].entries()) {
    if (isLabelled(name)) return true;
    if (index % NAMES_PER_TURN === 0) await setImmediate();
  }
  return false;
}
