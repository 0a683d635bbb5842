import { MessageChannel } from 'node:worker_threads';
import { HOME, WORKSPACE_ROOT } from '../../../core/workspace/aliases.ts';
import { labelledNames } from '../../../core/workspace/labelled-names.ts';
import { withDeadline } from '../../../platform/clock.ts';
import { Fault, isFault } from '../../../platform/fault.ts';
import { giveWay } from '../../../platform/give-way.ts';
import { BOUNDS } from '../../../platform/sandbox/bounds.ts';
import { inThread } from '../../../platform/threads.ts';
import { bufferOf } from '../../../text/text.ts';
import { isScript } from '../../files/index.ts';
import { addedFrom } from '../changes.ts';
import { type Execution, interrupted, type Job, notKept, stopped } from '../execution.ts';
import type { View, ViewedFile } from '../view.ts';
import { serveCalls } from './calls.ts';
import { type CommandOutcome, MAX_BYTES, shellCommand } from './command-task.ts';

/** The files that have been sent to the command's thread. */
type Loaded = Map<string, ViewedFile>;

/** Runs a command in the simulated shell, on a copy of the workspace that is loaded as it is read. */
export async function simulate(job: Job): Promise<Execution> {
  const loaded: Loaded = new Map();
  try {
    const { output, failed, writes, pathsRead, namesListed, outside } = await runInThread(job, loaded);
    assertWithinLimits(writes);
    return {
      isReal: false,
      output,
      failed,
      writes: writes.map(({ path, body }) => ({
        path,
        body: body && bufferOf(body),
        etag: loaded.get(path)?.etag,
        wasRead: pathsRead.has(path),
        addedFrom: addedFrom(loaded.get(path)?.body, body),
      })),
      sawLabelled: labelledIn(loaded).length > 0 || (await hasLabelledName(namesListed, job)),
      remarks: notKept(outside.map((path) => ({ path, kind: 'outside' }))),
    };
  } catch (error) {
    if (isFault(error, 'too_large')) return stopped(error.message);
    if (job.signal.aborted) return interrupted(job);
    throw error;
  }
}

/** A file that cannot be loaded stops the command, because the shell would show it as missing and go on. */
function runInThread(
  { command, view, network, variables, context, timeoutMs, signal: parent }: Job,
  loaded: Loaded,
): Promise<CommandOutcome> {
  const sizes = new Map([...view.entries].map(([path, { size }]) => [path, size]));
  // The thread's time includes waiting for services. Without any, a command has no good reason to be slow.
  const deadlineMs = network.hasServices ? timeoutMs : Math.min(timeoutMs, shellCommand.deadlineMs);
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
      const file = await view.read(path);
      if (file) loaded.set(path, file);
      return file?.body;
    };
    serveCalls(port1, {
      read: (path) =>
        load(path).catch((error: unknown) => {
          failure ??= error;
          stop();
          return undefined;
        }),
      request: (request) =>
        network.answer({
          ...request,
          body: bufferOf(request.body),
          opened: labelledIn(loaded).map((path) => (isScript(path) ? 'script' : 'data')),
        }),
    });
    try {
      const links = withHome(view.links);
      const input = { command, sizes, variables, links, deadlineMs, port, isWatch: context.isWatch };
      return await inThread(context.user, { ...shellCommand, deadlineMs }, input, {
        signal,
        transfer: [port],
      });
    } catch (error) {
      throw failure ?? error;
    } finally {
      port1.close();
    }
  });
}

/** No program here keeps caches in the home folder, so it is the workspace, but for the folders that lead to other links. */
function withHome(links: View['links']): View['links'] {
  const leading = links.flatMap(([path]) =>
    path.startsWith(`${HOME}/`) ? `${HOME}/${path.slice(HOME.length + 1).split('/')[0]}` : [],
  );
  return [...links, ...leading.map((folder): [string, string] => [folder, folder]), [HOME, WORKSPACE_ROOT]];
}

function assertWithinLimits(writes: CommandOutcome['writes']): void {
  if (writes.length > BOUNDS.changedFiles)
    throw new Fault(
      'too_large',
      `The command would change ${writes.length} files, and the limit is ${BOUNDS.changedFiles}.`,
    );
  if (writes.reduce((sum, { body }) => sum + (body?.length ?? 0), 0) > BOUNDS.changedBytes)
    throw new Fault('too_large', `One command may store ${BOUNDS.changedBytes / 2 ** 20} MiB.`);
}

function labelledIn(loaded: Loaded): string[] {
  return [...loaded].flatMap(([path, { untrusted }]) => (untrusted.length > 0 ? path : []));
}

async function hasLabelledName(names: Set<string>, { context }: Job): Promise<boolean> {
  if (names.size === 0) return false;
  const isLabelled = await labelledNames(context);
  for (const name of names) {
    if (isLabelled(name)) return true;
    await giveWay();
  }
  return false;
}
