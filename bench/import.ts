// Imports a large made-up workspace with the built command, into the built server.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ModelServer } from '../test/support/model-server.ts';
import { median, peakMib, serve } from './served.ts';

const FILES = 14_000;
const NOTES = 1500;
const SKILLS = 60;

const SAVED_AS = [
  (text: string) => text,
  (text: string) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  (text: string) => `${text}- 周末带孩子去公园。\n`,
  (text: string) => `${text}\0\0\0\0`,
  (text: string) => Buffer.concat([Buffer.from(text), Buffer.from([0xe9, 0x0a])]),
  (text: string) => `${text}${'long '.repeat(400)}\n`,
];

function generate(root: string): { files: number; megabytes: number } {
  const made = { files: 0, megabytes: 0 };
  const write = (path: string, body: string | Buffer) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), body);
    made.files++;
    made.megabytes += Buffer.byteLength(body) / 1e6;
  };
  const lines = (count: number, seed: number) =>
    Array.from(
      { length: count },
      (_, line) => `- Ran errand ${line} for client c${(seed * 31 + line) % 997}.\n`,
    ).join('');
  write('SOUL.md', 'Be kind.\n');
  write('MEMORY.md', lines(1400, 0));
  for (let note = 0; note < NOTES; note++) {
    const date = new Date(Date.UTC(2021, 0, note + 1)).toISOString().slice(0, 10);
    const names = [
      date,
      `${date}-trip`,
      `review-${date}`,
      date.replaceAll('-', ''),
      `idea ${note}`,
      `项目/${date}`,
    ];
    write(
      `memory/${names[note % names.length]}.md`,
      SAVED_AS[note % SAVED_AS.length]?.(lines(note === 0 ? 6000 : 20, note)) ?? '',
    );
  }
  for (let skill = 0; skill < SKILLS; skill++) {
    write(
      `skills/s${skill}/SKILL.md`,
      `---\nname: s${skill}\ndescription: Does job ${skill}. Use when: asked\n---\nDo it.\n`,
    );
    for (let script = 0; script < 20; script++)
      write(`skills/s${skill}/scripts/${script}.py`, lines(30, script));
  }
  for (const path of [
    'memory/empty.md',
    'Notes/a.txt',
    'notes/A.txt',
    '.env',
    '.git/HEAD',
    'x/__pycache__/a.pyc',
    'node_modules/a/b.js',
  ])
    write(path, '');
  for (let pdf = 0; pdf < 4; pdf++) write(`papers/${pdf}.pdf`, randomBytes(12_000_000));
  for (let photo = 0; photo < 250; photo++) write(`photos/IMG ${photo}.jpg`, randomBytes(500_000));
  while (made.files < FILES)
    write(`projects/p${made.files % 40}/src/m${made.files % 13}/${made.files}.js`, lines(205, made.files));
  symlinkSync('SOUL.md', join(root, 'relative.txt'));
  symlinkSync(tmpdir(), join(root, 'absolute'));
  return made;
}

const folder = mkdtempSync(join(tmpdir(), 'wakeful-bench-'));
const source = join(folder, 'source');
const { files, megabytes } = generate(source);
const model = await new ModelServer().start();
const server = await serve(model, { WAKEFUL_RATE_LIMIT: '' });

async function timed(...args: string[]): Promise<string> {
  const started = performance.now();
  const command = spawn(process.execPath, ['bin/wakeful.js', ...args], {
    env: server.env,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  let peak = 0;
  const watching = setInterval(() => {
    peak = Math.max(peak, peakMib(command.pid ?? 0));
  }, 50);
  const [code] = await once(command, 'exit');
  clearInterval(watching);
  if (code !== 0) throw new Error(`wakeful ${args[0]} failed.`);
  const seconds = (performance.now() - started) / 1000;
  return `${seconds.toFixed(1)} s; peak memory ${peak.toFixed(0)} MiB for the command, ${peakMib(server.pid).toFixed(0)} MiB for the server`;
}

async function warmTurn(agent: string): Promise<string> {
  const init = { method: 'PATCH', body: JSON.stringify({ memory: { recall: false } }) };
  await server.call(`/v1/agents/${agent}`, init);
  const times: number[] = [];
  for (let count = 0; count < 40; count++)
    times.push(await server.turn(`What about errand ${count}?`, agent));
  return `${median(times.slice(10)).toFixed(1)} ms`;
}

try {
  console.log(`${files} files, ${megabytes.toFixed(0)} MB`);
  console.log(`Import        ${await timed('import', source, '--agent', 'large')}`);
  const imported = performance.now();
  await server.indexed('large');
  console.log(
    `Indexed after ${((performance.now() - imported) / 1000).toFixed(0)} s more, embedding included; server's peak ${peakMib(server.pid).toFixed(0)} MiB`,
  );
  const found = await (await server.call('/v1/agents/large/memory/search?q=公园')).text();
  if (!found.includes('周末')) throw new Error('The notes are not searchable.');
  console.log(`Warm turn without recall: ${await warmTurn('main')} new, ${await warmTurn('large')} imported`);
  console.log(`Import again  ${await timed('import', source, '--agent', 'large')}`);
  console.log(`Export        ${await timed('export', join(folder, 'out'), '--agent', 'large')}`);
} finally {
  await server.stop();
  model.stop();
  rmSync(folder, { recursive: true });
}
