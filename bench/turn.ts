// Measures the built server from outside, over HTTP, with a model that answers at once.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { signLocalToken } from '../lib/platform/local/local-identity.ts';
import { API_KEY, ModelServer } from '../test/support/model-server.ts';

const STARTS = 5;
const WARM_TURNS = 20;

interface Sample {
  startMs: number;
  turnsMs: number[];
  readyMib: number;
  afterMib: number;
}

async function sample(model: ModelServer): Promise<Sample> {
  const home = mkdtempSync(join(tmpdir(), 'wakeful-bench-'));
  const env = { WAKEFUL_HOME: home, PORT: '0', ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: model.url };
  const token = await signLocalToken(home, 'bench', 1);
  const started = performance.now();
  const server = spawn(process.execPath, ['bin/wakeful.js', 'serve'], {
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  try {
    const url = /http:\S+/.exec(String(await once(server.stdout, 'data')))?.[0] ?? '';
    const readyMib = residentMib(server);
    await turn(url, token, 'Hello');
    const startMs = performance.now() - started;
    const turnsMs: number[] = [];
    for (let count = 1; count <= WARM_TURNS; count++)
      turnsMs.push(await turn(url, token, `Message ${count}`));
    return { startMs, turnsMs, readyMib, afterMib: residentMib(server) };
  } finally {
    server.kill();
    await once(server, 'exit');
    rmSync(home, { recursive: true });
  }
}

async function turn(url: string, token: string, text: string): Promise<number> {
  const started = performance.now();
  const response = await fetch(`${url}/v1/agents/main/messages?wait=30`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: JSON.stringify({ text }),
  });
  z.object({ status: z.literal('succeeded'), reply: z.literal('OK') }).parse(await response.json());
  return performance.now() - started;
}

function residentMib({ pid }: ChildProcess): number {
  return Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024;
}

function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? Number.NaN;
}

const model = await new ModelServer().start();
const samples: Sample[] = [];
for (let count = 0; count < STARTS; count++) samples.push(await sample(model));
model.stop();

const turns = samples.flatMap(({ turnsMs }) => turnsMs);
const median = (figure: (one: Sample) => number) => quantile(samples.map(figure), 0.5).toFixed(0);
const [first] = model.requests;
console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}; ${STARTS} starts of ${WARM_TURNS} warm turns each

Warm turn, median          ${quantile(turns, 0.5).toFixed(1)} ms   (aim: 33)
Warm turn, 95th percentile ${quantile(turns, 0.95).toFixed(1)} ms
Start to first reply       ${median(({ startMs }) => startMs)} ms   (aim: 2000)
Memory when ready          ${median(({ readyMib }) => readyMib)} MiB   (aim: 200)
Memory after the turns     ${median(({ afterMib }) => afterMib)} MiB   (aim: 200)
System prompt and tools    ${Buffer.byteLength(JSON.stringify([first?.system, first?.tools]))} bytes`);
