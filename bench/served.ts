import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { DAY, iso, pause } from '../lib/platform/clock.ts';
import { signLocalToken } from '../lib/platform/local/local-identity.ts';
import { API_KEY } from '../test/support/model-server.ts';
import { timedPost } from './post.ts';

const Answered = z.object({ status: z.literal('succeeded'), reply: z.literal('OK') });
const Status = z.object({ pending: z.number(), reranker: z.object({ state: z.string() }).nullish() });

export type Served = Awaited<ReturnType<typeof serve>>;

/** The built server in a process of its own, on an empty data folder, with the default settings. */
export async function serve(model: { url: string }, more: Record<string, string> = {}, checkout = '.') {
  const home = mkdtempSync(join(tmpdir(), 'wakeful-bench-'));
  const own = { WAKEFUL_HOME: home, PORT: '0', WAKEFUL_RATE_LIMIT: 'off', ANTHROPIC_BASE_URL: model.url };
  const env = { ...process.env, ...own, ANTHROPIC_API_KEY: API_KEY, ...more };
  const token = await signLocalToken(home, 'me', 1);
  const startedAt = performance.now();
  const child = spawn(process.execPath, ['bin/wakeful.js', 'serve'], {
    env,
    cwd: checkout,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const url = /http:\S+/.exec(String(await once(child.stdout, 'data')))?.[0] ?? '';
  const call = (path: string, init: RequestInit = {}, as = token) =>
    fetch(url + path, {
      ...init,
      headers: { authorization: `Bearer ${as}`, 'content-type': 'application/json' },
    });
  const status = async (agent: string) =>
    Status.parse(await (await call(`/v1/agents/${agent}/memory/status`)).json());
  return {
    home,
    env,
    pid: child.pid ?? 0,
    startedAt,
    call,

    /** In milliseconds. */
    async turn(text: string, agent = 'main', as = token): Promise<number> {
      const target = `${url}/v1/agents/${agent}/messages?wait=60`;
      const { ms, answer } = await timedPost(target, { authorization: `Bearer ${as}` }, { text });
      Answered.parse(JSON.parse(answer));
      return ms;
    },

    async setRecall(recall: boolean, agent = 'main'): Promise<void> {
      const body = JSON.stringify({ memory: { recall } });
      const answer = await call(`/v1/agents/${agent}`, { method: 'PATCH', body });
      if (!answer.ok) throw new Error(await answer.text());
    },

    /** Writes a daily note for each of so many days, and waits until they are indexed. */
    async addNotes(days: number, linesEach: number): Promise<void> {
      for (let day = 0; day < days; day++) {
        const date = iso(Date.parse('2025-12-31') - day * DAY).slice(0, 10);
        const lines = Array.from(
          { length: linesEach },
          (_, line) => `- Ran errand ${line} for client c${day * line} on ${date}.`,
        );
        await call(`/v1/agents/main/files/memory/${date}.md`, { method: 'PUT', body: lines.join('\n') });
      }
      await this.indexed();
    },

    async indexed(agent = 'main'): Promise<void> {
      while ((await status(agent)).pending > 0) await pause(500);
      await pause(1000);
    },

    /** The first search starts the reranker, if there is one, and turns would go on without it meanwhile. */
    async loadReranker(): Promise<void> {
      await call('/v1/agents/main/memory/search?q=errand');
      for (;;) {
        const { state = 'ready' } = (await status('main')).reranker ?? {};
        if (state === 'ready') return;
        if (state !== 'loading') throw new Error(`The reranker is ${state}.`);
        await pause(200);
      }
    },

    async stop(): Promise<void> {
      child.kill();
      await once(child, 'exit');
      rmSync(home, { recursive: true });
    },
  };
}

/** With that of its child processes. */
export function residentMib(pid: number): number {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss='], { encoding: 'utf8' });
  const rows = table
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/ +/).map(Number));
  const treeOf = (root: number | undefined): number =>
    rows.reduce(
      (sum, [own, parent, kib = 0]) => sum + (own === root ? kib : parent === root ? treeOf(own) : 0),
      0,
    );
  return treeOf(pid) / 1024;
}

/** Linux only. It is 0 for a process that has ended. */
export function peakMib(pid: number): number {
  try {
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) / 1024;
  } catch {
    return 0;
  }
}

export function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? Number.NaN;
}

export const median = (values: number[]) => quantile(values, 0.5);
