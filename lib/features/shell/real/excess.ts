import { SECOND } from '../../../platform/clock.ts';
import { BOUNDS } from '../../../platform/sandbox/bounds.ts';
import type { Excess, Limits } from '../../../platform/sandbox/protocol.ts';

const mebibytes = (bytes: number) => `${bytes / 2 ** 20} MiB`;

export function describeExcess({ kind, path }: Excess, { ms, memoryMb, processes }: Limits): string {
  return {
    time: `The command was stopped after ${Math.round(ms / SECOND)} seconds, which was its time limit.`,
    memory: `The command was stopped, because it used more than ${memoryMb} MB of memory.`,
    processes: `The command was stopped, because it had more than ${processes} processes at once.`,
    disk: "The command was stopped, because it filled the sandbox's disk.",
    output: `The command was stopped, because it printed more than ${mebibytes(BOUNDS.outputBytes)}.`,
    files: `The command was stopped, because it made more than ${BOUNDS.newFiles} files.`,
    changes: `The command changed too many files: the limit is ${BOUNDS.changedFiles}. Do bulky work, such as a clone, in /tmp.`,
    bytes: `${path ?? 'What the command wrote'} is too large: one command may store ${mebibytes(BOUNDS.changedBytes)}.`,
    link: `The command put a link in the place of ${path}, and the workspace holds no links.`,
    unreadable: 'The command left a file or folder that cannot be read, or whose name is not UTF-8.',
  }[kind];
}
