import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { signLocalToken } from '../../lib/platform/local/local-identity.ts';
import { API_KEY } from '../../test/support/model-server.ts';

/** Starts the built server of a checkout, of any commit, on an empty data folder and a simulated clock. */
export async function startCheckout(folder: string, modelUrl: string, start: number) {
  const home = mkdtempSync(join(tmpdir(), 'wakeful-bench-'));
  const token = await signLocalToken(home, 'bench', 1);
  const env = {
    PATH: process.env.PATH,
    PORT: '0',
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: modelUrl,
    WAKEFUL_HOME: home,
    WAKEFUL_DEV_CLOCK: new Date(start).toISOString(),
    WAKEFUL_RATE_LIMIT: 'off',
    WAKEFUL_SANDBOX: 'off',
    // Made-up words mean nothing to a model, so recall goes by keywords. A busy machine must not cut it short.
    WAKEFUL_EMBEDDINGS: 'off',
    WAKEFUL_RERANK: 'off',
    WAKEFUL_RECALL_MS: '60000',
  };
  const child = spawn(process.execPath, [resolve(folder, 'bin/wakeful.js'), 'serve'], {
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const closed = once(child, 'close');
  const stop = async () => {
    child.kill('SIGKILL');
    await closed;
    rmSync(home, { recursive: true });
  };
  const url = /http:\S+/.exec(String(await Promise.race([once(child.stdout, 'data'), closed])))?.[0];
  if (!url) {
    await stop();
    throw new Error(`The server in ${folder} did not start. Run npm run setup there.`);
  }

  const call = async (method: string, path: string, body?: string | object): Promise<string> => {
    const isJson = typeof body === 'object';
    const response = await fetch(url + path, {
      method,
      headers: {
        authorization: `Bearer ${token}`,
        'content-type': isJson ? 'application/json' : 'text/plain',
      },
      body: isJson ? JSON.stringify(body) : body,
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${text}`);
    return text;
  };
  return { call, stop };
}

export type Checkout = Awaited<ReturnType<typeof startCheckout>>;
