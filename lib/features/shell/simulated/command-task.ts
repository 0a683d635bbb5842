import type { MessagePort } from 'node:worker_threads';
import { WORKSPACE_ROOT } from '../../../core/workspace/aliases.ts';
import { SECOND } from '../../../platform/clock.ts';
import { messageOf } from '../../../platform/fault.ts';
import { BOUNDS } from '../../../platform/sandbox/bounds.ts';
import type { ThreadTask } from '../../../platform/threads.ts';
import { shortened } from '../../../text/text.ts';
import { COMMANDS } from '../programs.ts';
import { callsThrough } from './calls.ts';
import { curlFetch } from './curl-fetch.ts';
import { MemoryCopy, type Write } from './memory-copy.ts';

export const MAX_BYTES = 64 * 1024 * 1024;
const MAX_MS = 10 * SECOND;
const OUTPUT_CHARS = 30_000;

const LIMITS = {
  maxOutputSize: MAX_BYTES / 4,
  maxStringLength: MAX_BYTES / 4,
  maxLiveBytes: 2 * MAX_BYTES,
  maxInputBytes: 2 * MAX_BYTES,
  maxArrayElements: 100_000,
};

interface CommandInput {
  command: string;
  /** The size of each file in the workspace, by path. */
  sizes: Map<string, number>;
  variables: Record<string, string>;
  links: [string, string][];
  deadlineMs: number;
  /** The files themselves are read through this port, and requests are made through it. */
  port: MessagePort;
  /** A watch's result is the standard output alone. */
  isWatch?: boolean;
}

export interface CommandOutcome {
  output: string;
  failed: boolean;
  writes: Write[];
  pathsRead: Set<string>;
  namesListed: Set<string>;
  /** The files that the command wrote outside the workspace. */
  outside: string[];
}

/** The shell checks its own time limit only between steps, so a long `diff` is stopped by ending its thread. */
export const shellCommand: ThreadTask<CommandInput, CommandOutcome> = {
  name: 'shell-command',
  activity: 'The command',
  deadlineMs: MAX_MS,
  run: runCommand,
};

async function runCommand({
  command,
  sizes,
  variables,
  links,
  deadlineMs,
  port,
  isWatch,
}: CommandInput): Promise<CommandOutcome> {
  const { Bash, InMemoryFs } = await import('#just-bash');
  const calls = callsThrough(port);
  const copy = new MemoryCopy(new InMemoryFs({}, { maxTotalBytes: MAX_BYTES }), sizes, links, calls.read);
  // `defenseInDepth` patches the thread's globals to confine JavaScript and Python, which are not offered.
  const bash = new Bash({
    fs: copy.fs,
    cwd: WORKSPACE_ROOT,
    env: variables,
    fetch: curlFetch(calls),
    commands: COMMANDS,
    executionLimits: { ...LIMITS, maxExecutionTimeMs: deadlineMs },
    defenseInDepth: false,
  });

  copy.forgetTouches();
  const { stdout, stderr, exitCode } = await bash
    .exec(command)
    .catch((error: unknown) => ({ stdout: '', stderr: messageOf(error), exitCode: 126 }));
  // A command that a limit stopped may have left a file half made.
  const stopped = exitCode === 124 || exitCode === 126;
  const ending = exitCode === 0 ? '' : `[Exit code ${exitCode}.${stopped ? ' Nothing was changed.' : ''}]`;

  // Collecting the writes loads files too, which the command itself did not read.
  const pathsRead = copy.pathsRead();
  const shown = [shortened(stdout, OUTPUT_CHARS), shortened(stderr, OUTPUT_CHARS / 10), ending];
  return {
    output: isWatch && !ending ? shortened(stdout, BOUNDS.watchedChars) : shown.filter(Boolean).join('\n'),
    failed: exitCode !== 0,
    writes: stopped ? [] : await copy.writes(),
    pathsRead,
    namesListed: copy.namesListed(),
    outside: stopped ? [] : await copy.leftOutside(),
  };
}
