import { expect, test } from 'vitest';
import { A } from '../support/client.ts';
import { echo } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

async function allPages(user, path) {
  const items = [];
  for (let cursor = ''; cursor !== null; ) {
    const page = await user.get(`${path}${path.includes('?') ? '&' : '?'}limit=2&cursor=${cursor}`);
    expect(page.items.length).toBeLessThanOrEqual(2);
    items.push(...page.items);
    cursor = page.nextCursor;
  }
  return items;
}

test('settings change one at a time, and two changes at once both hold', async () => {
  const { alice } = await newWorld();
  const quietHours = { start: '20:00', end: '08:00' };
  await Promise.all([
    alice.patch('/v1/me', { timezone: 'Asia/Taipei' }),
    alice.patch('/v1/me', { quietHours }),
  ]);

  expect(await alice.get('/v1/me')).toMatchObject({
    id: 'alice',
    timezone: 'Asia/Taipei',
    quietHours,
    dailyBudgetUsd: 10,
  });
  expect(await alice.patch('/v1/me', { quietHours: null })).toMatchObject({
    timezone: 'Asia/Taipei',
    quietHours: null,
  });
});

test('main exists from first use, even for requests that race to be first', async () => {
  const { alice } = await newWorld();
  await Promise.all([alice.get(A), alice.get(`${A}/files`), alice.get('/v1/agents')]);

  expect(await alice.get('/v1/agents')).toEqual({
    items: [
      {
        id: 'main',
        name: 'main',
        generation: expect.any(String),
        memory: expect.any(Object),
        createdAt: '2026-03-02T09:00:00.000Z',
      },
    ],
    nextCursor: null,
  });
  expect(await alice.versions('BOOTSTRAP.md')).toHaveLength(1);
  expect(await alice.history()).toEqual([]);
});

test('every list pages, with nothing lost or repeated', async () => {
  const { alice, model } = await newWorld();
  model.otherwise = echo;
  for (const id of ['a', 'b', 'z']) await alice.post('/v1/agents', { id });
  for (const session of ['main', 'main', 'main2', 'x']) await alice.ask('Hi', { session });
  for (const text of ['1', '22', '333']) await alice.write('a/b/杭.md', text);

  for (const path of [
    '/v1/agents',
    `${A}/files`,
    `${A}/sessions`,
    `${A}/sessions/main/messages`,
    `${A}/versions/a/b/杭.md`,
  ]) {
    const { items } = await alice.get(path);
    expect(items.length).toBeGreaterThan(2);
    expect(await allPages(alice, path)).toEqual(items);
  }
  expect(await allPages(alice, `${A}/sessions/main/messages?order=desc`)).toEqual(
    (await alice.get(`${A}/sessions/main/messages`)).items.reverse(),
  );
});

test('a file is raw bytes with an ETag, is never served as a page, and keeps its old versions', async () => {
  const { alice } = await newWorld();
  const path = `${A}/files/${encodeURIComponent('50% off #1?.html')}`;
  const first = await alice.request('PUT', path, { body: '<script>1</script>' });
  const etag = first.headers.get('etag');
  const got = await alice.request('GET', path);
  expect(Object.fromEntries(got.headers)).toMatchObject({
    etag,
    'content-type': 'application/octet-stream',
    'x-content-type-options': 'nosniff',
  });

  const racing = await Promise.all(
    ['a', 'b'].map((body) => alice.request('PUT', path, { body, headers: { 'if-match': etag } })),
  );
  expect(racing.map(({ status }) => status).sort()).toEqual([200, 412]);
  expect((await alice.request('DELETE', path)).status).toBe(204);
  expect((await alice.request('GET', path)).status).toBe(404);

  const versions = await alice.versions(encodeURIComponent('50% off #1?.html'));
  expect(versions).toHaveLength(3);
  expect((await alice.request('GET', `${path}?version=${versions[2].id}`)).text).toBe('<script>1</script>');
});

test('an idempotency key gives one run, sent at once or later, and is refused for another message', async () => {
  const { alice, model } = await newWorld();
  const send = (text, query = '') =>
    alice.request('POST', `${A}/messages${query}`, { json: { text }, headers: { 'Idempotency-Key': 'k' } });

  const responses = [...(await Promise.all([send('Hi'), send('Hi')])), await send('Hi', '?wait=20')];

  expect(responses.map(({ status }) => status)).toEqual([202, 202, 200]);
  expect(new Set(responses.map(({ body }) => body.id)).size).toBe(1);
  expect((await send('Other')).body).toMatchObject({ status: 409, code: 'idempotency_key_reused' });
  expect(model.requests).toHaveLength(1);
});

test('a wait that runs out answers 202, and the run goes on', async () => {
  const world = await newWorld({ working: false });
  const { status, body } = await world.alice.request('POST', `${A}/messages?wait=0.05`, {
    json: { text: 'Hi' },
  });
  expect([status, body.status]).toEqual([202, 'queued']);

  world.startWorking();
  expect(await world.alice.ended(body)).toMatchObject({ status: 'succeeded' });
});

test('logs hold no message text', async () => {
  const { alice, model, logs, idle } = await newWorld();
  model.otherwise = echo;
  const run = await alice.ask('A private matter');
  await idle();

  expect(logs.at(-1)).toMatchObject({
    event: 'run.ended',
    user: 'alice',
    run: run.id,
    costUsd: run.usage.costUsd,
  });
  expect(JSON.stringify(logs)).not.toContain('private matter');
});
