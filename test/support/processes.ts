import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished } from 'vitest';
import { signLocalToken } from '../../lib/platform/local/local-identity.ts';
import { clientOf } from './client.ts';
import { API_KEY } from './model-server.ts';

const ONLY_LOOPBACK = ['--require', './test/support/only-loopback.cjs'];

/** Runs the built `wakeful` command, with no variable but those given. */
export function wakeful(args, env, input = '') {
  const child = spawn(process.execPath, [...ONLY_LOOPBACK, 'bin/wakeful.js', ...args], { env });
  const run = { child, stdout: '', stderr: '' };
  child.stdout.on('data', (data) => {
    run.stdout += data;
  });
  child.stderr.on('data', (data) => {
    run.stderr += data;
  });
  child.stdin.end(input);
  run.ended = once(child, 'close').then(([code]) => ({ code, stdout: run.stdout, stderr: run.stderr }));
  run.kill = (signal = 'SIGKILL') => {
    child.kill(signal);
    return run.ended;
  };
  onTestFinished(async () => void (await run.kill()));
  return run;
}

export const usingModel = (model) => ({ ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: model.url });

export async function startServer(env) {
  const server = wakeful(['serve'], {
    PORT: '0',
    WAKEFUL_EMBEDDINGS: 'off',
    WAKEFUL_RATE_LIMIT: 'off',
    ...env,
  });
  await expect.poll(() => server.stdout + server.stderr).toContain('Model');
  const [url] = server.stdout.match(/http:\S+/);
  const me = clientOf(
    (path, init) => fetch(url + path, init),
    await signLocalToken(env.WAKEFUL_HOME, 'me', 1),
  );
  return Object.assign(server, { url, me });
}
