import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statfsSync,
  writeFileSync,
} from 'node:fs';
import type { Readable } from 'node:stream';
import { BOUNDS } from '../bounds.ts';
import type { Command, Excess, Limits } from '../protocol.ts';
import { DATA, OWN, PACKAGES, provide, SCRATCH, VARIABLES, WORKSPACE } from './system.ts';

const WATCH_MS = 50;
/** A write that did not fit can leave a little room unused. */
const FULL_BYTES = 256 * 1024;
/** The shell that waits for the command, and the bubblewrap that waits for that. */
const OWN_PROCESSES = 2;

/**
 * This shell is the first process of its namespace, so the kernel ends all the others when it exits. The kernel counts
 * threads too, so its limit on processes is only a backstop for the time between two looks.
 */
const starter = ({ processes }: Limits) => `
ulimit -c 0 -u ${4 * processes + 64}
echo 1000 > /proc/self/oom_score_adj
nice bash -c 'eval "$(< ${OWN}/command)"'
exit`;

export interface Execution {
  exitCode: number;
  stdout: string;
  stderr: string;
  excess: Excess | undefined;
}

/** Runs a command in namespaces of its own, from which it can neither see the runner nor outlive its shell. */
export async function execute(command: Command): Promise<Execution> {
  provide(command.required);
  writeFileSync(`${OWN}/command`, command.text);
  const excessNow = gauge(command.limits);
  const child = spawn('bwrap', [...confinement(command), 'bash', '-c', starter(command.limits)], {
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let excess: Excess | undefined;
  const stopFor = (kind: Excess['kind'] | undefined) => {
    if (kind && !excess) child.kill('SIGKILL');
    excess ??= kind && { kind };
  };
  const [stdout, stderr] = [child.stdout, child.stderr].map((stream) =>
    collect(stream, () => stopFor('output')),
  );
  const watch = setInterval(() => stopFor(excessNow()), WATCH_MS);
  const timer = setTimeout(() => stopFor('time'), command.limits.ms);
  const [exitCode] = await once(child, 'close');
  clearInterval(watch);
  clearTimeout(timer);
  stopFor(excessNow());
  return {
    exitCode: exitCode ?? 137,
    stdout: stdout?.(BOUNDS.shownChars) ?? '',
    stderr: stderr?.(BOUNDS.shownChars / 5) ?? '',
    excess,
  };
}

function confinement({ variables }: Command): string[] {
  const system = ['/usr', '/etc', OWN, '/bin', '/sbin', '/lib', '/lib32', '/lib64'].filter(existsSync);
  return [
    ...[
      '--unshare-user',
      '--disable-userns',
      '--unshare-pid',
      '--as-pid-1',
      '--unshare-ipc',
      '--die-with-parent',
      '--new-session',
    ],
    ...['--bind', SCRATCH, '/', '--bind', WORKSPACE, '/workspace', '--bind', PACKAGES, '/packages'],
    ...system.flatMap((path) =>
      lstatSync(path).isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind', path, path],
    ),
    // /dev is a disk in memory with no limit of its own.
    ...['--proc', '/proc', '--dev', '/dev', '--bind', `${SCRATCH}/.shm`, '/dev/shm', '--remount-ro', '/dev'],
    ...['--chdir', '/workspace', '--clearenv'],
    ...Object.entries({ ...variables, ...VARIABLES }).flatMap(([name, value]) => ['--setenv', name, value]),
  ];
}

/** Returns a function that gives the limit which the command has passed by now, if any. */
function gauge({ memoryMb, processes }: Limits): () => Excess['kind'] | undefined {
  const before = { pids: new Set(pids()), freeFiles: statfsSync(DATA).ffree };
  return () => {
    const { bavail, bsize, ffree } = statfsSync(DATA);
    if (bavail * bsize < FULL_BYTES) return 'disk';
    if (before.freeFiles - ffree > BOUNDS.newFiles) return 'files';
    const started = pids().filter((pid) => !before.pids.has(pid));
    if (started.length > processes + OWN_PROCESSES) return 'processes';
    return started.reduce((sum, pid) => sum + ownKibibytesOf(pid), 0) > memoryMb * 1024
      ? 'memory'
      : undefined;
  };
}

const pids = () => readdirSync('/proc').filter((name) => /^\d+$/.test(name));

/** A process's memory, without the programs and libraries that it shares. */
function ownKibibytesOf(pid: string): number {
  try {
    const amounts = readFileSync(`/proc/${pid}/status`, 'utf8').matchAll(
      /^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm,
    );
    return [...amounts].reduce((sum, [, amount]) => sum + Number(amount), 0);
  } catch {
    // The process has ended since it was listed.
    return 0;
  }
}

/** Returns a function that gives the stream's text. Of a long one, it gives the start and the end. */
function collect(stream: Readable, onExcess: () => void): (maxChars: number) => string {
  const chunks: Buffer[] = [];
  let bytes = 0;
  stream.on('data', (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes > BOUNDS.outputBytes) onExcess();
    else chunks.push(chunk);
  });
  return (maxChars) => {
    const text = Buffer.concat(chunks).toString();
    if (text.length <= maxChars) return text;
    const [start, end] = [text.slice(0, 0.8 * maxChars), text.slice(-0.2 * maxChars)];
    return `${start}\n… [${text.length - maxChars} more characters] …\n${end}`;
  };
}
