import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { clientOf } from '../support/client.ts';

const ONLY_LOOPBACK = ['--require', resolve('test/support/only-loopback.cjs')];

/** Runs Node in a built checkout, with no variable but those given. */
export function nodeIn(root, args, env = {}) {
  const child = spawn(process.execPath, [...ONLY_LOOPBACK, ...args], { cwd: root, env });
  const run = { stdout: '', stderr: '', hasEnded: false };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => {
      run[name] += text;
    });
  run.ended = once(child, 'close').then(() => Object.assign(run, { hasEnded: true }));
  run.kill = () => {
    child.kill('SIGKILL');
    return run.ended;
  };
  onTestFinished(async () => void (await run.kill()));
  return run;
}

/** Returns the JSON that a program prints. */
export async function printedIn(root, args) {
  const { stdout, stderr } = await nodeIn(root, args).ended;
  expect(stdout, stderr).not.toBe('');
  return JSON.parse(stdout);
}

/** Starts the server of a built checkout. If it refuses to start, the result has no `url`. */
export async function tryServing(root, env) {
  const server = nodeIn(root, [join(resolve(root), 'bin/wakeful.js'), 'serve'], { PORT: '0', ...env });
  const link = () => /Open +(http:\S+?)\/(?:#token=(\S+))?\n/.exec(server.stdout);
  await expect.poll(() => server.hasEnded || link() !== null).toBe(true);
  const [, url, token] = link() ?? [];
  return Object.assign(server, { url, me: clientOf((path, init) => fetch(url + path, init), token) });
}

export async function serving(root, env) {
  const server = await tryServing(root, env);
  expect(server.url, server.stderr).toBeDefined();
  return server;
}
