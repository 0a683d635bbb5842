import { spawn } from 'node:child_process';
import { closeSync, existsSync, lstatSync, openSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Duplex } from 'node:stream';

/** The user and group `nobody`. */
const NOBODY = 65_534;
const OWN_FILES = ['runner.js', 'runner-preload.cjs', 'runner-fallback.js', 'just-bash.js'];

/** These hold programs. /usr/src and /usr/local/var are left out, because applications keep their data there. */
const SYSTEM = [
  ...['bin', 'sbin', 'lib', 'lib32', 'lib64', 'libexec', 'share', 'include'].flatMap((name) => [
    `/usr/${name}`,
    `/usr/local/${name}`,
  ]),
  ...['/bin', '/sbin', '/lib', '/lib32', '/lib64'],
];

/** The parts of /etc that programs need in order to start. None holds a credential. */
const CONFIGURATION =
  /^(alternatives|fonts|ld\.so\.cache|matplotlibrc|mime\.types|os-release|python[\d.]*|java-.*|ImageMagick-\d+|libreoffice)$/;

export interface LaunchedRunner {
  stream: Duplex;
  /** Resolves when the runner has ended, with the last that it or bubblewrap printed as an error. */
  ended: Promise<string>;
  kill(): void;
}

/** Starts a runner that has the system's programs, a disk in memory, and nothing else of this machine. */
export function launchRunner({ diskMb }: { diskMb: number }): LaunchedRunner {
  const folder = dirname(createRequire(import.meta.url).resolve('#runner'));
  const node = realpathSync(process.execPath);
  const hasSystemNode = SYSTEM.includes(dirname(node));
  // These are handed over open, because a runner that root starts may not be allowed to open them.
  const files = [
    ...OWN_FILES.map((name) => [join(folder, name), `/wakeful/${name}`]),
    ...(hasSystemNode ? [] : [[node, '/wakeful/bin/node']]),
  ];
  const descriptors = files.map(([source = '']) => openSync(source, 'r'));
  const child = spawn(
    'bwrap',
    [
      ...['--unshare-all', '--unshare-user', '--uid', '1000', '--gid', '1000', '--hostname', 'sandbox'],
      ...[
        '--die-with-parent',
        '--new-session',
        '--clearenv',
        '--setenv',
        'PATH',
        '/usr/local/bin:/usr/bin:/bin',
      ],
      ...systemMounts(),
      ...(hasSystemNode ? [] : npmBeside(node)),
      ...[
        '--proc',
        '/proc',
        '--dev',
        '/dev',
        '--dir',
        '/tmp',
        '--size',
        String(diskMb * 2 ** 20),
        '--tmpfs',
        '/data',
      ],
      ...files.flatMap(([, target = ''], index) => ['--perms', '0555', '--file', String(3 + index), target]),
      ...['--chdir', '/', hasSystemNode ? node : '/wakeful/bin/node', '/wakeful/runner.js'],
    ],
    {
      cwd: '/',
      env: { PATH: process.env.PATH },
      stdio: ['pipe', 'pipe', 'pipe', ...descriptors],
      ...(isRoot() && { uid: NOBODY, gid: NOBODY }),
    },
  );
  for (const descriptor of descriptors) closeSync(descriptor);

  let errors = '';
  child.stderr?.on('data', (chunk: Buffer) => {
    errors = (errors + chunk).slice(-1000);
  });
  const stream = Duplex.from({ readable: child.stdout, writable: child.stdin });
  const ended = new Promise<string>((resolve) => {
    child.once('error', ({ message }) => resolve(message)).once('close', () => resolve(errors.trim()));
  }).finally(() => stream.destroy());
  // Whoever reads or writes learns of a failure from that call.
  stream.on('error', () => undefined);
  return {
    stream,
    ended,
    kill() {
      child.kill('SIGKILL');
      stream.destroy();
    },
  };
}

const isRoot = () => process.getuid?.() === 0;

function systemMounts(): string[] {
  const configuration = readdirSync('/etc').flatMap((name) =>
    CONFIGURATION.test(name) ? `/etc/${name}` : [],
  );
  return [
    ...SYSTEM.flatMap((path) =>
      lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()
        ? ['--symlink', readlinkSync(path), path]
        : ['--ro-bind-try', path, path],
    ),
    ...configuration.flatMap((path) => ['--ro-bind-try', path, path]),
  ];
}

/** A Node in a home folder, as nvm installs it, has its npm beside it. Root's home is closed to the runner. */
function npmBeside(node: string): string[] {
  const npm = join(dirname(node), '../lib/node_modules/npm');
  return existsSync(npm) && !isRoot() ? ['--ro-bind', npm, '/wakeful/npm'] : [];
}
