import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, lstatSync, openSync, readlinkSync, writeFileSync } from 'node:fs';
import { BOUNDS } from '../bounds.ts';
import type { Command, Excess, Limits } from '../protocol.ts';
import { gauge } from './gauge.ts';
import { openOutput } from './output.ts';
import { OWN, PACKAGES, provide, SCRATCH, VARIABLES, WORKSPACE } from './system.ts';
import { systemCallFilter } from './system-calls.ts';

const WATCH_MS = 50;
const FILTER = '/tmp/filter';

/**
 * This shell is the first process of its namespace, so the kernel ends all the others when it exits. It gives them a
 * second first, as a `tee` needs. The kernel counts threads too, so its limit on processes is only a backstop.
 */
const starter = ({ processes }: Limits) => `
ulimit -c 0 -u ${4 * processes + 64}
echo 1000 > /proc/self/oom_score_adj
nice bash -c 'eval "$(< ${OWN}/command)"'
status=$?
for _ in {1..20}; do kill -0 -1 2>/dev/null || exit $status; sleep 0.05; done
echo '[What was still running in the background has been ended.]' >&2
exit $status`;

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
  let excess: Excess | undefined;
  const stopFor = (kind: Excess['kind'] | undefined) => {
    if (kind && !excess) child.kill('SIGKILL');
    excess ??= kind && { kind };
  };
  const [stdout, stderr] = [
    openOutput('stdout', () => stopFor('output')),
    openOutput('stderr', () => stopFor('output')),
  ];
  writeFileSync(FILTER, systemCallFilter());
  const descriptors = [stdout.descriptor, stderr.descriptor, openSync(FILTER, 'r')];
  const child = spawn('bwrap', [...confinement(command), 'bash', '-c', starter(command.limits)], {
    stdio: ['ignore', ...descriptors],
  });
  for (const descriptor of descriptors) closeSync(descriptor);

  const watch = setInterval(() => stopFor(excessNow()), WATCH_MS);
  const timer = setTimeout(() => stopFor('time'), command.limits.ms);
  const [exitCode] = await once(child, 'close');
  clearInterval(watch);
  clearTimeout(timer);
  const texts = {
    stdout: await stdout.text(command.outputChars ?? BOUNDS.shownChars),
    stderr: await stderr.text(BOUNDS.shownChars / 5),
  };
  stopFor(excessNow());
  return { exitCode: exitCode ?? 137, ...texts, excess };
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
    ...['--seccomp', '3', '--chdir', '/workspace', '--clearenv'],
    ...Object.entries({ ...variables, ...VARIABLES }).flatMap(([name, value]) => ['--setenv', name, value]),
  ];
}
