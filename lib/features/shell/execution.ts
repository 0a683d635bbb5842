import type { ToolContext } from '../../core/runs/tool.ts';
import { Fault } from '../../platform/fault.ts';
import type { Network } from './network.ts';
import type { View } from './view.ts';

/** One command, with all that either shell needs in order to run it. */
export interface Job {
  command: string;
  timeoutMs: number;
  view: View;
  network: Network;
  variables: Record<string, string>;
  context: ToolContext;
  /** Aborts when the user stops the run, or the worker must stop. */
  signal: AbortSignal;
}

/** What a command left at a path. */
export interface FileWrite {
  path: string;
  /** The file's new content. Undefined deletes the file. */
  body: Buffer | undefined;
  /** The version that the command began with, null for no file. Undefined if the command never had the file. */
  etag: string | null | undefined;
  /** Whether the command read the file before changing it. */
  wasRead: boolean;
  /** Where the new part starts, if the command only added to the end of that version. */
  addedFrom?: number;
}

/** What came of running a command on a copy. Nothing of it has reached the workspace. */
export interface Execution {
  isReal: boolean;
  output: string;
  failed: boolean;
  writes: FileWrite[];
  /** The command opened a labelled file, or listed a folder that holds a labelled name. */
  sawLabelled: boolean;
  /** What the model must know beside the output. */
  remarks: string[];
}

/** Nothing that the command printed is given, so nothing that it read can taint the result. */
export function stopped(cause: string): Execution {
  return {
    isReal: false,
    output: `${cause} Nothing was changed.`,
    failed: true,
    writes: [],
    sawLabelled: false,
    remarks: [],
  };
}

/** The result of a command whose signal has aborted. If its worker is stopping, the next one takes it up as after a crash. */
export function interrupted({ context }: Job): Execution {
  if (context.signal.aborted) throw new Fault('unavailable', 'The worker stopped during a command.');
  return stopped('The command was interrupted.');
}

const NOT_KEPT = {
  outside: 'outside the workspace',
  link: 'the workspace holds no links, pipes or sockets',
  folder: 'the workspace holds no empty folders',
  readOnly: 'these skills are read-only',
};
const MAX_NAMED = 20;

/** A write that is thrown away is always reported. */
export function notKept(things: { path: string; kind: keyof typeof NOT_KEPT }[]): string[] {
  return Object.entries(NOT_KEPT).flatMap(([kind, reason]) => {
    const paths = things.filter((one) => one.kind === kind).map(({ path }) => path);
    return paths.length > 0 ? `Not kept (${reason}): ${someOf(paths)}` : [];
  });
}

export function someOf(paths: string[]): string {
  const more = paths.length - MAX_NAMED;
  return paths.slice(0, MAX_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
