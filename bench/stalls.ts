import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { iso, pause } from '../lib/platform/clock.ts';
import { signLocalToken } from '../lib/platform/local/local-identity.ts';
import { type InstantModel, SLOW, toolCalls } from './instant-model.ts';
import { peakMib, type Served, serve } from './served.ts';

const A = '/v1/agents/main';
const PROBE_EVERY_MS = 10;

const linesOf = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');

const PAGE = `${'<div>'.repeat(95)}${`<p>${'The ferry left at dawn, and was back by noon. '.repeat(3)}</p>`.repeat(11_700)}${'</div>'.repeat(95)}`;

interface Scene {
  server: Served;
  model: InstantModel;
  pageUrl: string;
  /** Throws unless the request succeeds. Returns the answer's text. */
  send(method: string, path: string, body?: string | Buffer | object): Promise<string>;
}

/** Each prepares its server, and returns the work that is measured. That work checks that it really happened. */
const LOADS: Record<string, (scene: Scene) => Promise<() => Promise<void>>> = {
  async 'Three endless loops and gigabytes of output, in the sandbox'({ server, model }) {
    const bash = (command: string, session: string) =>
      server.call(`${A}/messages?wait=60`, {
        method: 'POST',
        body: JSON.stringify({
          session,
          text: toolCalls([{ name: 'bash', input: { command, timeoutSeconds: 5 } }]),
        }),
      });
    return async () => {
      await Promise.all(['a', 'b', 'c'].map((session) => bash('while :; do :; done', session)));
      mustHave(model.last, /after 5 seconds/);
      await bash('yes | head -c 3G', 'd');
      mustHave(model.last, /printed more than/);
    };
  },

  async 'A command that stores 1,000 files and 19 MB'({ server, model }) {
    const command = 'mkdir out; head -c 19000000 /dev/urandom | split -b 19000 -a 4 - out/';
    return async () => {
      await server.turn(toolCalls([{ name: 'bash', input: { command } }]));
      mustHave(model.last, /and 980 more/);
    };
  },

  async 'diff on two 20,000-line CSVs, in the simulated shell'({ server, model, send }) {
    for (const name of ['a', 'b'])
      await send(
        'PUT',
        `${A}/files/${name}.csv`,
        linesOf(20_000, (row) => `${row},${name}${row}`),
      );
    return async () => {
      await server.turn(toolCalls([{ name: 'bash', input: { command: 'diff a.csv b.csv' } }]));
      mustHave(model.last, /seconds|a19999/);
    };
  },

  async 'A forget, with a diary of 365 versions'({ server, send }) {
    const entry = (day: number) =>
      `\n## Day ${day}\n\n${linesOf(6, (line) => `- Ran errand ${line} for client c${day * line}, and met ${day === 3 && line === 0 ? 'Zebedee' : 'nobody'} there. It took a while.`)}`;
    let diary = '# Diary\n';
    for (let day = 0; day < 365; day++) {
      diary += entry(day);
      await send('PUT', `${A}/files/diary.md`, diary);
    }
    await server.indexed();
    return async () => {
      mustHave(await send('POST', `${A}/memory/forget`, { text: 'Zebedee', dryRun: true }), /met Zebedee/);
      mustHave(await send('POST', `${A}/memory/forget?wait=60`, { text: 'Zebedee' }), /"files":1/);
    };
  },

  async 'A 3.5 MB note of 270,000 lines'({ server, send }) {
    const path = `memory/${iso(Date.now()).slice(0, 10)}.md`;
    const note = linesOf(270_000, (line) => `- tea ${String(line).padStart(6, '0')}`);
    return async () => {
      await send('PUT', `${A}/files/${path}`, note);
      await server.turn('What did I drink?');
      mustHave(await send('GET', `${A}/memory/search?q=269999`), /tea 269999/);
      await send('POST', `${A}/memory/dreams`);
      await server.indexed();
    };
  },

  async 'A 1.7 MB page, 95 elements deep'({ server, model, pageUrl }) {
    return async () => {
      await server.turn(toolCalls([{ name: 'web_fetch', input: { url: pageUrl } }]));
      mustHave(model.last, /The ferry left/);
    };
  },

  async 'Deleting an empty agent beside 200 MB'({ send }) {
    for (let file = 0; file < 200; file++)
      await send('PUT', `${A}/files/data/${file}.bin`, randomBytes(1_000_000));
    await send('POST', '/v1/agents', { id: 'empty' });
    return async () => void (await send('DELETE', '/v1/agents/empty'));
  },

  async '35 sub-agents on a model that takes 5 s'({ server, send }) {
    const agents = Array.from({ length: 7 }, (_, index) => `a${index}`);
    for (const id of agents) await send('POST', '/v1/agents', { id });
    const spawns = [1, 2, 3, 4, 5].map((part) => ({
      name: 'sessions_spawn',
      input: { task: `${SLOW} ${part}` },
    }));
    return async () => {
      await Promise.all(agents.map((id) => server.turn(toolCalls(spawns), id)));
      for (const id of agents) {
        while (JSON.parse(await send('GET', `/v1/agents/${id}/tasks?status=succeeded`)).items.length < 5)
          await pause(500);
      }
    };
  },
};

/** How long others wait while one user gives the server each load. */
export async function measureStalls(model: InstantModel): Promise<void> {
  const site = createServer((_, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE),
  );
  await once(site.listen(0, '127.0.0.1'), 'listening');
  const address = site.address();
  const host = `127.0.0.1:${typeof address === 'object' ? address?.port : ''}`;
  const rows: Record<string, object> = {};
  for (const [name, prepare] of Object.entries(LOADS)) {
    const server = await serve(model, {
      WAKEFUL_FETCH_ALLOW: host,
      WAKEFUL_SANDBOX: name.includes('simulated') ? 'off' : 'auto',
    });
    const other = await signLocalToken(server.home, 'other', 1);
    const write = () => server.call('/v1/me', { method: 'PATCH', body: '{"timezone":"UTC"}' }, other);
    await write();
    const work = await prepare({ server, model, pageUrl: `http://${host}/`, send: sender(server) });
    const started = performance.now();
    const working = work();
    const [healthz, another] = await Promise.all([
      longestWait(() => server.call('/healthz'), working),
      longestWait(write, working),
      working,
    ]);
    rows[name] = {
      '/healthz, ms': Math.round(healthz),
      "another user's write, ms": Math.round(another),
      'the load, s': Number(((performance.now() - started) / 1000).toFixed(1)),
      'peak, MiB': Math.round(peakMib(server.pid)),
    };
    await server.stop();
    console.log(`Measured: ${name}`);
  }
  site.close();
  console.table(rows);
}

function sender(server: Served): Scene['send'] {
  return async (method, path, given) => {
    const body = typeof given === 'object' && !Buffer.isBuffer(given) ? JSON.stringify(given) : given;
    const response = await server.call(path, { method, body });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
    return text;
  };
}

async function longestWait(request: () => Promise<Response>, work: Promise<void>): Promise<number> {
  let [longest, isOver] = [0, false];
  const end = () => (isOver = true);
  work.then(end, end);
  while (!isOver) {
    const started = performance.now();
    const response = await request();
    await response.arrayBuffer();
    if (!response.ok) throw new Error(`A probe was answered ${response.status}.`);
    longest = Math.max(longest, performance.now() - started);
    await pause(PROBE_EVERY_MS);
  }
  return longest;
}

function mustHave(text: string | undefined, pattern: RegExp): void {
  if (!pattern.test(text ?? ''))
    throw new Error(`The load did not happen: ${pattern} is not in ${text?.slice(-500)}`);
}
