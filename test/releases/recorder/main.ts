// Pins a release into test/releases/VERSION/. The argument is its commit, or a checkout of it that has had `npm ci`.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const run = (command, options) =>
  execFileSync(command[0], command.slice(1), { stdio: 'inherit', ...options });

function stop(message) {
  console.error(message);
  process.exit(1);
}

const [given] = process.argv.slice(2);
if (!given) stop('Name the release: npm run pin -- COMMIT');

const scratch = mkdtempSync(join(tmpdir(), 'wakeful-pin-'));
process.once('exit', () => rmSync(scratch, { recursive: true }));
const isCheckout = existsSync(join(given, 'package.json'));
const [root, out] = [isCheckout ? resolve(given) : join(scratch, 'release'), join(scratch, 'pinned')];
if (!isCheckout) {
  mkdirSync(root);
  run(['git', 'archive', '--output', join(scratch, 'release.tar'), given]);
  run(['tar', '-xf', '../release.tar'], { cwd: root });
}

const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const folder = `test/releases/${version}`;
if (existsSync(folder))
  stop(`${version} is pinned already, in ${folder}. A new release needs a new version.`);

run(isCheckout ? ['npm', 'run', 'prepare'] : ['npm', 'ci'], { cwd: root });
mkdirSync(out);
run(['npx', 'vitest', 'run', '--root', '.', '--config', 'test/releases/recorder/vitest.config.ts'], {
  env: { ...process.env, RELEASE_ROOT: root, RELEASE_OUT: out },
});
cpSync(out, folder, { recursive: true });
run(['npx', 'biome', 'format', '--write', folder]);
console.log(`${version} is pinned in ${folder}.`);
