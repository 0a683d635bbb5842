// Measures the built server from outside, over HTTP, with a model that answers at once.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { pause } from '../lib/platform/clock.ts';
import { signLocalToken } from '../lib/platform/local/local-identity.ts';
import { API_KEY, ModelServer } from '../test/support/model-server.ts';

const STARTS = 5;
const WARM_TURNS = 20;

const NOTES = 30;
const LINES_A_NOTE = 30;

interface Sample {
  startMs: number;
  turnsMs: number[];
  readyMib: number;
  afterMib: number;
}

/** With `notes`, the warm turns have a month of indexed notes to recall from. */
async function sample(model: ModelServer, notes: boolean): Promise<Sample> {
  const home = mkdtempSync(join(tmpdir(), 'wakeful-bench-'));
  const env = {
    ...process.env,
    WAKEFUL_HOME: home,
    PORT: '0',
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: model.url,
  };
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
    if (notes) await addNotes(url, token);
    const turnsMs: number[] = [];
    for (let count = 1; count <= WARM_TURNS; count++)
      turnsMs.push(await turn(url, token, `What about errand ${count}?`));
    return { startMs, turnsMs, readyMib, afterMib: residentMib(server) };
  } finally {
    server.kill();
    await once(server, 'exit');
    rmSync(home, { recursive: true });
  }
}

async function addNotes(url: string, token: string): Promise<void> {
  const headers = { authorization: `Bearer ${token}` };
  for (let day = 1; day <= NOTES; day++) {
    const lines = Array.from(
      { length: LINES_A_NOTE },
      (_, line) => `Ran errand ${line} for client c${day * line}.`,
    );
    const path = `memory/2025-01-${String(day).padStart(2, '0')}.md`;
    await fetch(`${url}/v1/agents/main/files/${path}`, { method: 'PUT', headers, body: lines.join('\n') });
  }
  const Status = z.object({ pending: z.number(), problems: z.array(z.string()).max(0) });
  const status = async () =>
    Status.parse(await (await fetch(`${url}/v1/agents/main/memory/status`, { headers })).json());
  while ((await status()).pending > 0) await pause(500);
  await pause(1000);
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

async function report(model: ModelServer, title: string, notes: boolean): Promise<void> {
  const samples: Sample[] = [];
  for (let count = 0; count < STARTS; count++) samples.push(await sample(model, notes));
  const turns = samples.flatMap(({ turnsMs }) => turnsMs);
  const median = (figure: (one: Sample) => number) => quantile(samples.map(figure), 0.5).toFixed(0);
  console.log(`
${title}
  Warm turn, median          ${quantile(turns, 0.5).toFixed(1)} ms   (aim: 33)
  Warm turn, 95th percentile ${quantile(turns, 0.95).toFixed(1)} ms
  Start to first reply       ${median(({ startMs }) => startMs)} ms   (aim: 2000)
  Memory when ready          ${median(({ readyMib }) => readyMib)} MiB   (aim: 200)
  Memory after the turns     ${median(({ afterMib }) => afterMib)} MiB   (aim: 200)`);
}

const model = await new ModelServer().start();
console.log(
  `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}; ${STARTS} starts of ${WARM_TURNS} warm turns each`,
);
await report(model, 'A new agent', false);
await report(model, `With ${NOTES * LINES_A_NOTE} lines of notes, indexed and embedded`, true);
const [first] = model.requests;
console.log(
  `\nSystem prompt and tools: ${Buffer.byteLength(JSON.stringify([first?.system, first?.tools]))} bytes`,
);
model.stop();
