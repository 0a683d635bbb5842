// Makes a checkout ready to run: installs the locked packages if they are missing or stale, then builds.
// Plain JavaScript, because it runs before anything is installed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/**
 * @param {string} file
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
function packagesIn(file) {
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).packages : {};
}

/**
 * Runs `npm ci`, which says nothing until it ends, and counts the packages as it unpacks them.
 * @param {string[]} paths
 */
async function install(paths) {
  const started = Date.now();
  /** @param {string} path */
  const isUnpacked = (path) => {
    try {
      return statSync(`${path}/package.json`).ctimeMs >= started;
    } catch {
      return false;
    }
  };
  // A terminal has one line rewritten, and a log gets a line now and then.
  const [ending, everyMs] = process.stderr.isTTY ? ['\r', 500] : ['\n', 5000];
  const seconds = () => Math.round((Date.now() - started) / 1000);
  const show = () =>
    process.stderr.write(
      `Installing packages: ${paths.filter(isUnpacked).length} of ${paths.length}, ${seconds()} s${ending}`,
    );

  show();
  const timer = setInterval(show, everyMs);
  const command = 'npm ci --include=dev --ignore-scripts --no-audit --no-fund --no-progress';
  const [status] = await once(spawn(command, { shell: true, stdio: ['ignore', 2, 2] }), 'close');
  clearInterval(timer);
  if (status !== 0) process.exit(status ?? 1);
  console.error('Building…');
}

const installed = packagesIn('node_modules/.package-lock.json');
const needed = Object.entries(packagesIn('package-lock.json')).filter(
  ([path, { optional }]) => path !== '' && !optional,
);

if (needed.some(([path, { version }]) => installed[path]?.version !== version))
  await install(needed.map(([path]) => path));
await import('./build.js');
