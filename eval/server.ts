import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { signLocalToken } from '../lib/platform/local/local-identity.ts';
import { START } from './scenario.ts';

const COMMAND = fileURLToPath(new URL('../bin/wakeful.js', import.meta.url));

/** Any other setting could point the server at someone's real data, bot or identity provider. */
const INHERITED =
  /^(?!WAKEFUL_)|^WAKEFUL_((SMALL_)?MODEL|EFFORT|PRICES|(MAX|CONTEXT)_TOKENS|RETRY_BASE_MS|MODEL_CACHE|EMBEDDINGS\w*)$/;

export type Server = Awaited<ReturnType<typeof startServer>>;

/** The built server in a process of its own, on an empty data folder and a simulated clock. */
export async function startServer(siteHost: string, capUsd: number, signal: AbortSignal) {
  const home = mkdtempSync(join(tmpdir(), 'wakeful-eval-'));
  const token = await signLocalToken(home, 'owner', 1);
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
    PORT: '0',
    WAKEFUL_HOME: home,
    WAKEFUL_DEV_CLOCK: START,
    WAKEFUL_RATE_LIMIT: 'off',
    WAKEFUL_FETCH_ALLOW: siteHost,
    WAKEFUL_TENANT_MONTHLY_USD: String(capUsd),
    // A score must be that of the model which it names.
    WAKEFUL_FALLBACK_MODEL: 'off',
  };
  const child = spawn(process.execPath, [COMMAND, 'serve'], { env, stdio: ['ignore', 'pipe', 'pipe'] });
  const closed = once(child, 'close');
  const log: string[] = [];
  createInterface(child.stderr).on('line', (line) => log.push(line));
  const kill = () => child.kill('SIGKILL');
  signal.addEventListener('abort', kill);
  const stop = async () => {
    signal.removeEventListener('abort', kill);
    kill();
    await closed;
    rmSync(home, { recursive: true });
  };
  const url = /http:\S+/.exec(String(await Promise.race([once(child.stdout, 'data'), closed])))?.[0];
  if (url) return { url, token, log, stop };
  await stop();
  throw new Error(`The server did not start. ${log.join('\n')}`);
}
