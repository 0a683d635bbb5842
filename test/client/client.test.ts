import { randomBytes } from 'node:crypto';
import { build } from 'esbuild';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ApiError, Client, textOf, Unreachable } from '../../lib/client/index.ts';
import { latch, say } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

const agent = 'main';
const FILE = 'GET /v1/agents/{agent}/files/{path}';
const REPLY = 'Grüße 🌍 aus 東京, naïve café ☕';

/** A client of a world. `network` is given the request and the way to pass it on. */
async function connected(network = (_, pass) => pass(), options = {}) {
  const world = await newWorld();
  const requests = [];
  const fetch = (url, init) => {
    const request = { ...init, url };
    requests.push(request);
    return network(request, (changes) => world.fetch(url, { ...init, ...changes }));
  };
  const given = { url: 'http://127.0.0.1', token: world.alice.token, retryDelaysMs: [1, 1], fetch };
  return { ...world, requests, fetch, client: new Client({ ...given, ...options }) };
}

/** The first request takes effect, and then this happens to its answer. */
function once(mishap) {
  let count = 0;
  return async (_, pass) => {
    const response = await pass();
    return count++ === 0 ? mishap() : response;
  };
}

const dropped = () => Promise.reject(new TypeError('fetch failed'));
const badGateway = () => new Response('<html>', { status: 502 });

/** Gives `bytes` one at a time, and then breaks unless `isWhole`. */
function trickle(bytes, isWhole, type = 'text/event-stream') {
  let sent = 0;
  const pull = (stream) => {
    if (sent < bytes.length) stream.enqueue(bytes.subarray(sent, ++sent));
    else if (isWhole) stream.close();
    else stream.error(new TypeError('terminated'));
  };
  return new Response(new ReadableStream({ pull }, { highWaterMark: 0 }), {
    headers: { 'content-type': type },
  });
}

async function all(source) {
  const items = [];
  for await (const item of source) items.push(item);
  return items;
}

test.each([
  ['lost', dropped],
  ['a 502', badGateway],
  ['cut short', () => trickle(Buffer.from('{"id":'), false, 'application/json')],
])('a message whose answer is %s is sent again under one key, and makes one run', async (_, mishap) => {
  const { client, alice, requests, idle } = await connected(once(mishap));

  await alice.ended(await client.send(agent, { text: 'Hi' }));
  await idle();

  const [first, ...others] = requests.map(({ headers }) => headers['idempotency-key']);
  expect(others).toEqual([expect.stringMatching(first)]);
  expect(await alice.history()).toEqual(['user: Hi', 'assistant: OK']);
});

test.each([
  [Unreachable, dropped],
  [ApiError, badGateway],
])('a post that is not safe to repeat is sent once (%#)', async (kind, mishap) => {
  const { client, requests } = await connected(once(mishap));

  await expect(client.call('POST /v1/agents', { json: { id: 'work' } })).rejects.toThrow(kind);

  expect(requests).toHaveLength(1);
});

test('a refused token is renewed, and only once', async () => {
  let renewed;
  const token = vi.fn((refused) => (refused ? renewed : 'stale'));
  const { client, alice, requests } = await connected(undefined, { token });

  renewed = alice.token;
  expect(await client.call('GET /v1/me')).toMatchObject({ id: 'alice' });
  expect(token.mock.calls).toEqual([[], ['stale']]);

  renewed = 'no-better';
  await expect(client.call('GET /v1/me')).rejects.toMatchObject({ status: 401, code: 'token_invalid' });
  expect(requests).toHaveLength(4);
});

test('a list is read across its pages, in whole or up to a count', async () => {
  const { client, alice, requests } = await connected(({ url }) =>
    alice.request('GET', url.replace(/limit=1000/, 'limit=2')).then(({ text }) => new Response(text)),
  );
  for (const id of ['a', 'b', 'c', 'd']) await alice.post('/v1/agents', { id });
  const ids = (items) => items.map(({ id }) => id).join(' ');

  expect(ids(await all(client.each('GET /v1/agents', { query: { limit: 2 } })))).toBe('a b c d main');
  expect(ids((await client.list('GET /v1/agents', {})).items)).toBe('a b c d main');
  expect(requests).toHaveLength(6);
  const some = await client.list('GET /v1/agents', {}, 3);
  expect([ids(some.items), some.nextCursor]).toEqual(['a b c', expect.any(String)]);
});

const secondEvent = (bytes) => bytes.indexOf('\n\n') + 2;

test.each([
  ['between events', secondEvent],
  ['in the middle of an event', (bytes) => secondEvent(bytes) + 25],
  ['just before the end of an event', (bytes) => bytes.indexOf('\n\n', secondEvent(bytes)) + 1],
  ['in the middle of a character', (bytes) => bytes.findIndex((byte) => byte > 0x7f) + 1],
])('a stream that is cut %s loses and doubles nothing', async (_, cutAt) => {
  let cuts = 0;
  const { client, alice, model } = await connected(async (_, pass) => {
    const bytes = Buffer.from(await (await pass()).arrayBuffer());
    return cuts++ < 2 ? trickle(bytes.subarray(0, cutAt(bytes)), false) : trickle(bytes, true);
  });
  model.will(say(REPLY));
  const run = await alice.ask('Hi');

  const events = await all(client.events(run.id));

  expect(events).toEqual(await alice.events(run));
  expect(textOf(events)).toBe(REPLY);
  expect(cuts).toBeGreaterThan(1);
});

test('with no stream body, as in React Native, a run is followed by polling while it goes on', async () => {
  const { alice, model, fetch, requests } = await connected();
  const { opened, open } = latch();
  model.will(say(REPLY, { hold: opened }));
  const run = await alice.send('Hi');
  onTestFinished(() => void vi.unstubAllGlobals());
  const real = globalThis.fetch;
  vi.stubGlobal('fetch', (url, init) => (String(url).startsWith(model.url) ? real : fetch)(url, init));
  vi.stubGlobal(
    'Response',
    class extends Response {
      get body() {
        return undefined;
      }
    },
  );

  const events = [];
  for await (const event of new Client({ url: 'http://127.0.0.1', token: alice.token }).events(run.id)) {
    events.push(event);
    if (textOf(events) === REPLY) open();
  }

  expect(events).toEqual(await alice.events(run));
  expect(requests.length).toBeGreaterThan(1);
  expect(new Set(requests.map(({ headers }) => headers.accept))).toEqual(new Set(['application/json']));
});

test('following from past the end stops, and so does a run that is not there', async () => {
  const { client, alice } = await connected();
  const run = await alice.ask('Hi');

  expect(await all(client.events(run.id, { after: (await alice.events(run)).at(-1).id }))).toEqual([]);
  await expect(all(client.events('run_none'))).rejects.toMatchObject({ code: 'not_found' });
});

test.each([
  [0, 1],
  [3 * 1024 ** 2, 1],
  [3 * 1024 ** 2 + 1, 2],
])('a file of %i bytes is downloaded in %i ranges', async (size, ranges) => {
  const { client, alice, requests } = await connected();
  const body = randomBytes(size);
  await alice.write('a b/ü#?.bin', body);

  const { bytes } = await client.download(FILE, { agent, path: 'a b/ü#?.bin' });

  expect([body.equals(bytes), requests.length]).toEqual([true, ranges]);
});

test('a download survives a front that ignores ranges, and refuses a file that changes under it', async () => {
  let network = ({ headers: { range, ...headers } }, pass) => pass({ headers });
  const { client, alice } = await connected((...given) => network(...given));
  const body = randomBytes(4_000_000);
  await alice.write('big', body);

  expect(body.equals((await client.download(FILE, { agent, path: 'big' })).bytes)).toBe(true);

  network = (_, pass) => alice.write('big', randomBytes(4_000_000)).then(() => pass());
  await expect(client.download(FILE, { agent, path: 'big' })).rejects.toMatchObject({ status: 412 });
});

test('a response gives its headers and its body', async () => {
  const { client } = await connected();

  const response = await client.request('PUT /v1/agents/{agent}/files/{path}', {
    agent,
    path: 'a',
    body: '',
  });

  expect([response.headers.has('etag'), await response.json()]).toEqual([true, { path: 'a', size: 0 }]);
});

test('a dot segment or an empty one is refused before anything is sent', async () => {
  const { client, requests } = await connected();
  const paths = ['..', '../../other', 'a/./b', 'a//b', ''].map((path) => ({ agent, path }));

  for (const input of [...paths, { agent: '..', path: 'a' }])
    await expect(client.call('DELETE /v1/agents/{agent}/files/{path}', input)).rejects.toMatchObject({
      code: 'invalid_path',
    });

  expect(requests).toEqual([]);
});

test('the built client bundles for a browser, with nothing of Node', async () => {
  const { outputFiles, metafile } = await build({
    entryPoints: ['dist/client.js'],
    bundle: true,
    platform: 'browser',
    format: 'esm',
    minify: true,
    write: false,
    metafile: true,
  });

  expect(Object.keys(metafile.inputs).filter((path) => !path.includes('eventsource-parser'))).toEqual([
    'dist/client.js',
  ]);
  expect(outputFiles[0].text).not.toMatch(/\bnode:|\b(process|Buffer)\.|\brequire\(/);
});
