import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import { MINUTE, SECOND, withDeadline } from '../clock.ts';
import type { Environment } from '../environment.ts';
import { type Download, Unobtainable } from './model-files.ts';

/** One exact tarball on the npm registry. */
export interface PinnedPackage {
  name: string;
  version: string;
  /** The tarball's size, and its hash as a lock file gives it. */
  bytes: number;
  integrity: string;
}

const MAX_DOWNLOAD_MS = 60 * MINUTE;

/** npm has no use for the server's keys, and the cache is chosen here. */
const WITHHELD = /^(WAKEFUL_|ANTHROPIC_|npm_config_cache$)/i;

/**
 * Has npm download packages into `cache`, so that the user's registry, proxy, certificates and sign-in apply.
 * It installs nothing and runs no package's script.
 */
export async function downloadPackages(
  packages: PinnedPackage[],
  cache: string,
  environment: Environment,
  { signal: closing, onProgress }: Download,
): Promise<void> {
  const total = packages.reduce((sum, { bytes }) => sum + bytes, 0);
  const watch = setInterval(async () => {
    const received = (await filesIn(cache)).reduce((sum, { bytes }) => sum + bytes, 0);
    if (!isOver) onProgress(Math.min(0.99, received / total));
  }, SECOND / 2);
  let isOver = false;
  try {
    onProgress(0);
    const specs = packages.map(({ name, version }) => `${name}@${version}`);
    await withDeadline(closing, MAX_DOWNLOAD_MS, (signal) => addToCache(specs, cache, environment, signal));
    onProgress(1);
  } finally {
    isOver = true;
    clearInterval(watch);
  }
}

/** Finds a downloaded tarball by its hash, so that nothing else that a registry sent can be taken for it. */
export async function verifiedTarball(pinned: PinnedPackage, cache: string): Promise<string> {
  for (const { path } of (await filesIn(cache)).filter(({ bytes }) => bytes === pinned.bytes)) {
    const hash = createHash('sha512');
    await pipeline(createReadStream(path), hash);
    if (`sha512-${hash.digest('base64')}` === pinned.integrity) return path;
  }
  throw new Unobtainable(`the registry's ${pinned.name} ${pinned.version} does not have the expected hash`);
}

async function addToCache(specs: string[], cache: string, environment: Environment, signal: AbortSignal) {
  const kept = Object.entries({ ...process.env, ...environment }).filter(([name]) => !WITHHELD.test(name));
  const args = ['cache', 'add', ...specs, '--fetch-retries=0', '--no-update-notifier', '--loglevel=error'];
  // On Windows npm is a batch file, which needs a shell. No argument has a space or a sign that a shell reads.
  const shell = process.platform === 'win32';
  const npm = spawn(shell ? `npm ${args.join(' ')}` : 'npm', shell ? [] : args, {
    // This finds the .npmrc of the project that Wakeful is installed in.
    cwd: fileURLToPath(new URL('.', import.meta.url)).split(`${sep}node_modules${sep}`)[0],
    env: { ...Object.fromEntries(kept), npm_config_cache: cache },
    stdio: ['ignore', 'ignore', 'pipe'],
    windowsHide: true,
    shell,
    signal,
  });
  let said = '';
  npm.stderr.on('data', (data) => {
    said += data;
  });
  const [status] = await once(npm, 'close').catch((cause: unknown) => {
    throw new Error(signal.aborted ? 'npm took too long' : 'npm could not be started', { cause });
  });
  // Only npm's code is passed on, because its message may hold a registry's address with a password.
  if (status !== 0)
    throw new Error(`npm failed with ${/\bcode (\w+)/.exec(said)?.[1] ?? `status ${status}`}`);
}

/** npm moves files as it works, so one that has gone is passed over. */
async function filesIn(folder: string): Promise<{ path: string; bytes: number }[]> {
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  const files = names.map(async (name) => {
    const found = await stat(join(folder, name)).catch(() => undefined);
    return found?.isFile() ? [{ path: join(folder, name), bytes: found.size }] : [];
  });
  return (await Promise.all(files)).flat();
}
