import { expect, test } from 'vitest';
import { A } from '../support/client.ts';
import { tempFolder } from '../support/folders.ts';
import { serve } from '../support/loopback.ts';
import { cacheWithRuntime } from '../support/onnx-runtime.ts';
import { startServer, wakeful } from '../support/processes.ts';
import { latch } from '../support/scripts.ts';
import { TINY_MODEL } from '../support/tiny-onnx.ts';

async function withHub(answer) {
  const fetched = [];
  const HF_ENDPOINT = await serve((request, response) => {
    fetched.push(request.url);
    return answer(request.url.replace('/acme/tiny/resolve/main/', ''), response);
  });
  const env = {
    WAKEFUL_HOME: tempFolder(),
    WAKEFUL_MODEL_CACHE: await cacheWithRuntime(tempFolder()),
    WAKEFUL_RERANK: 'off',
    WAKEFUL_EMBEDDINGS: 'local',
    WAKEFUL_EMBEDDINGS_MODEL: 'acme/tiny',
    HF_ENDPOINT,
  };
  return { env, fetched };
}

const pendingOf = async (user) => (await user.get(`${A}/memory/status`)).pending;

test('the local model is fetched on first use, with progress, holding up no turn, and is then kept', async () => {
  const slow = latch();
  const { env, fetched } = await withHub(async (name, response) => {
    if (name.endsWith('.onnx')) await slow.opened;
    response.statusCode = TINY_MODEL[name] ? 200 : 404;
    response.end(TINY_MODEL[name]);
  });
  const first = await startServer(env);
  expect(fetched).toEqual([]);
  await first.me.write('a.md', 'The car is red.');
  await first.me.write('b.md', 'Buy milk.');

  await expect.poll(async () => (await first.me.get(`${A}/memory/status`)).embedder.state).toBe('loading');
  expect(await first.me.ask('search milk')).toMatchObject({ reply: expect.stringContaining('Buy milk.') });
  expect((await first.me.search('automobile')).mode).toBe('keyword');
  slow.open();
  await expect.poll(() => pendingOf(first.me)).toBe(0);
  expect(first.stderr).toContain('Downloading acme/tiny: 100%');

  expect((await first.kill('SIGTERM')).code).toBe(0);
  fetched.length = 0;
  const { me } = await startServer(env);
  await expect
    .poll(() => me.search('automobile'))
    .toMatchObject({ mode: 'hybrid', items: [{ path: 'a.md' }] });
  expect(fetched).toEqual([]);
});

test('when the model cannot be had, search is by keyword and says why', async () => {
  const { env } = await withHub((_, response) => response.writeHead(403).end());
  const { me } = await startServer(env);
  await me.write('a.md', 'The car is red.');
  await expect.poll(() => pendingOf(me)).toBe(0);

  const { stdout } = await wakeful(['memory', 'status', '--deep'], env).ended;

  expect(stdout).toMatch(
    /Search +keyword[\s\S]*Problem +The embedding model acme\/tiny cannot be used: .* answered 403/,
  );
  expect(await me.search('car')).toMatchObject({ mode: 'keyword', items: [{ path: 'a.md' }] });
});

test('the memory commands search, reindex, undo and forget', async () => {
  const env = { WAKEFUL_HOME: tempFolder(), WAKEFUL_DEV_CLOCK: '2026-03-02T09:00:00Z' };
  const { me } = await startServer(env);
  const memory = (...args) => wakeful(['memory', ...args], env).ended;
  await me.write('memory/2026-03-02.md', 'I am allergic to peanuts.');
  await me.post('/dev/clock', { advanceMs: 86_400_000 });

  const [search, reindex, dreams, unsure] = await Promise.all([
    memory('search', 'peanuts', '--json'),
    memory('reindex'),
    memory('dreams'),
    memory('forget', '--text', 'peanuts'),
  ]);

  expect(JSON.parse(search.stdout).items.map(({ path }) => path)).toContain('MEMORY.md');
  expect(reindex.stdout).toMatch(/Pending +0/);
  expect(dreams.stdout).toMatch(/Dream 1, 2026-03-03 \(applied\)\n +promoted/);
  expect(unsure).toMatchObject({ code: 1, stderr: expect.stringContaining('--yes') });
  expect(unsure.stdout).toMatch(
    /would be erased:.*file memory\/2026-03-02\.md\n +\w{24} +I am allergic to peanuts\./s,
  );
  expect((await memory('undo', '1')).stdout).toContain('(undone)');
  expect((await memory('forget', '--text', 'peanuts', '--yes')).stdout).toContain('Removed from 2 files');
});
