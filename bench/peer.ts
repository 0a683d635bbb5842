import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { pause } from '../lib/platform/clock.ts';
import { randomId } from '../lib/platform/ids.ts';
import { timedPost } from './post.ts';

const PORT = 18_789;
const OFFLINE = [
  'OPENCLAW_OFFLINE',
  'OPENCLAW_NO_AUTO_UPDATE',
  'OPENCLAW_DISABLE_BONJOUR',
  'OPENCLAW_SKIP_CHANNELS',
  'OPENCLAW_NO_RESPAWN',
  'DO_NOT_TRACK',
];

/** Its defaults, but for the model and for what would look for a network. */
function settingsFor(baseUrl: string, token: string) {
  const off = { enabled: false };
  const models = [{ id: 'claude-sonnet-4-6', name: 'Instant', contextWindow: 200_000, maxTokens: 8192 }];
  return {
    gateway: {
      mode: 'local',
      port: PORT,
      bind: 'loopback',
      auth: { mode: 'token', token },
      http: { endpoints: { chatCompletions: { enabled: true } } },
    },
    models: {
      mode: 'replace',
      catalogRefresh: off,
      providers: { instant: { baseUrl, apiKey: 'none', api: 'anthropic-messages', models } },
    },
    agents: { defaults: { model: { primary: 'instant/claude-sonnet-4-6' }, heartbeat: { target: 'none' } } },
    memory: { search: { provider: 'none' } },
    plugins: {
      deny: ['bonjour', 'geolocation', 'github', 'lmstudio', 'ollama', 'sglang', 'telegram', 'vllm'],
    },
    discovery: { mdns: { mode: 'off' } },
    update: { checkOnStart: false, auto: off },
    telemetry: off,
  };
}

/** The OpenClaw that npm has installed in `folder`, on a home of its own. Call it only where there is no network but loopback. */
export async function servePeer(folder: string, model: { url: string }) {
  const [home, token] = [mkdtempSync(join(tmpdir(), 'wakeful-peer-')), randomId()];
  mkdirSync(join(home, '.openclaw'));
  writeFileSync(join(home, '.openclaw/openclaw.json'), JSON.stringify(settingsFor(model.url, token)));
  const node = resolve(process.env.WAKEFUL_NODE_24 ?? process.execPath);
  const env = {
    HOME: home,
    PATH: `${dirname(node)}:${process.env.PATH}`,
    ...Object.fromEntries(OFFLINE.map((name) => [name, '1'])),
  };
  const startedAt = performance.now();
  const program = resolve(folder, 'node_modules/openclaw/openclaw.mjs');
  const child = spawn(node, [program, 'gateway', 'run'], {
    env,
    cwd: home,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const url = `http://127.0.0.1:${PORT}`;
  while (!(await fetch(`${url}/readyz`).catch(() => undefined))?.ok) {
    if (child.exitCode !== null)
      throw new Error(
        'OpenClaw did not start. It needs Node 24: run this with that, or set WAKEFUL_NODE_24.',
      );
    await pause(100);
  }
  return {
    pid: child.pid ?? 0,
    startedAt,
    async turn(content: string): Promise<number> {
      const { ms, answer } = await timedPost(
        `${url}/v1/chat/completions`,
        { authorization: `Bearer ${token}`, 'x-openclaw-session-key': 'agent:main:main' },
        { model: 'openclaw', messages: [{ role: 'user', content }] },
      );
      if (!answer.includes('"OK"')) throw new Error(`OpenClaw answered: ${answer}`);
      return ms;
    },
    async stop(): Promise<void> {
      child.kill();
      await once(child, 'exit');
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
