// Runs one command of the simulated shell, such as jq, on the real files of a sandbox whose system lacks it.

import { existsSync, fstatSync, type Stats } from 'node:fs';
import * as fs from 'node:fs/promises';
import { resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Bash, type FsStat, type IFileSystem } from '#just-bash';

const described = (stats: Stats): FsStat => ({
  isFile: stats.isFile(),
  isDirectory: stats.isDirectory(),
  isSymbolicLink: stats.isSymbolicLink(),
  mode: stats.mode,
  size: stats.size,
  mtime: stats.mtime,
});

const encodingIn = (options: Parameters<IFileSystem['readFile']>[1]) =>
  (typeof options === 'string' ? options : options?.encoding) ?? 'utf8';

const files: IFileSystem = {
  readFile: (path, options) => fs.readFile(path, encodingIn(options)),
  readFileBuffer: (path) => fs.readFile(path),
  writeFile: (path, content, options) => fs.writeFile(path, content, encodingIn(options)),
  appendFile: (path, content, options) => fs.appendFile(path, content, encodingIn(options)),
  // The shell looks among its own commands only on a system that has no /usr/bin.
  exists: async (path) => path !== '/usr/bin' && existsSync(path),
  stat: (path) => fs.stat(path).then(described),
  lstat: (path) => fs.lstat(path).then(described),
  mkdir: async (path, options) => void (await fs.mkdir(path, options)),
  readdir: (path) => fs.readdir(path),
  readlink: (path) => fs.readlink(path),
  realpath: (path) => fs.realpath(path),
  resolvePath: resolve,
  getAllPaths: () => [],
  ...{
    rm: fs.rm,
    cp: fs.cp,
    mv: fs.rename,
    chmod: fs.chmod,
    symlink: fs.symlink,
    link: fs.link,
    utimes: fs.utimes,
  },
};

const words = process.argv.slice(2).map((word) => `'${word.replaceAll("'", "'\\''")}'`);
const stdin = fstatSync(0).isCharacterDevice() ? undefined : (await buffer(process.stdin)).toString();
const env = Object.fromEntries(Object.entries(process.env).map(([name, value = '']) => [name, value]));
// With no folder on its PATH, the shell finds its own command and not the script that started this.
const shell = new Bash({
  fs: files,
  cwd: process.cwd(),
  env: { ...env, PATH: '/nowhere' },
  defenseInDepth: false,
});
const { stdout, stderr, exitCode } = await shell.exec(words.join(' '), { stdin });
process.stdout.write(stdout);
process.stderr.write(stderr);
process.exitCode = exitCode;
