import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FEATURES } from '../../lib/app.ts';
import { inspectUser } from '../../lib/core/health/inspect.ts';
import { reseal } from '../../lib/core/health/secrets-check.ts';
import { knownVariables, unknownVariables } from '../../lib/core/health/unknown-names.ts';
import { withFilesThatFit } from '../../lib/core/runs/attachments.ts';
import { PICTURE_LIMITS } from '../../lib/core/runs/pictures.ts';
import { readSettings } from '../../lib/core/runs/settings.ts';
import { spellingOutSchemas } from '../../lib/model/unenforced-schema.ts';
import { Fault } from '../../lib/platform/fault.ts';
import { newBrowser } from '../support/browser.ts';
import { A } from '../support/client.ts';
import { say, use } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

test('an unknown variable is named with the nearest, and every variable that the code names is known', () => {
  const files = ['lib', 'functions'].flatMap((root) =>
    readdirSync(root, { recursive: true }).flatMap((path) => (path.endsWith('.ts') ? `${root}/${path}` : [])),
  );
  const named = new Set(
    files.flatMap((file) => readFileSync(file, 'utf8').match(/\bWAKEFUL_[A-Z0-9_]*[A-Z]\b/g) ?? []),
  );

  expect(
    unknownVariables(['WAKEFUL_USER_DAILY_UDS', 'wakeful_model', 'WAKEFULL_HOME', 'PATH'], FEATURES),
  ).toEqual(
    ['USER_DAILY_USD', 'MODEL', 'HOME'].map((name) =>
      expect.stringContaining(`The nearest is WAKEFUL_${name}.`),
    ),
  );
  expect([...named].filter((name) => !knownVariables(FEATURES).includes(name))).toEqual([]);
});

test('the data key is rotated with nothing lost, and what a lost key sealed is reported and can be replaced', async () => {
  const env = { WAKEFUL_DATA_KEY: 'first', WAKEFUL_FETCH_ALLOW: '127.0.0.1:1' };
  const world = await newWorld({ env, inProcess: true });
  const { alice } = world;
  const useKeys = (keys) => Object.assign(env, { WAKEFUL_DATA_KEY: keys }) && world.restart();
  const findings = async () =>
    (await alice.post(`${A}/doctor?wait=50`, {})).findings.filter(({ check }) => check === 'secrets');
  const { webPushKey } = await alice.get('/v1/push');
  await alice.post('/v1/devices', newBrowser('http://127.0.0.1:1/push').device);
  await alice.post(`${A}/services`, {
    id: 'bank',
    origin: 'https://bank.example',
    access: 'read',
    secret: { name: 'BANK_KEY', value: 'secret-value' },
  });

  await useKeys('second, first');
  expect(await findings()).toMatchObject(Array(2).fill({ status: 'warning' }));
  expect(await reseal(world.scope(), FEATURES)).toEqual({ resealed: 2, lost: [] });
  await useKeys('second');
  expect([await findings(), (await alice.get('/v1/push')).webPushKey]).toMatchObject([
    [{ status: 'ok' }],
    webPushKey,
  ]);

  await useKeys('third');
  expect((await findings()).map(({ message }) => message)).toEqual([
    'No data key opens the key of web push.',
    'No data key opens the key of the service "bank".',
  ]);
  expect((await alice.get('/v1/push')).webPushKey).not.toBe(webPushKey);
  expect(await inspectUser(world.scope(), FEATURES, readSettings({}))).toMatchObject({
    secretsInNeed: [{ state: 'lost' }],
  });

  await useKeys('second');
  expect([(await alice.get('/v1/push')).webPushKey, (await alice.get('/v1/devices')).items.length]).toEqual([
    webPushKey,
    1,
  ]);
});

test('a tool call is logged with its time, events have times, and a failed request names its route and user', async () => {
  let isDown = false;
  const around = (name, call) =>
    isDown && name === 'range' ? Promise.reject(new Fault('unavailable', 'Down.')) : call();
  const { alice, model, logs, idle } = await newWorld({ around });
  model.will(use('read', { path: 'SOUL.md' }), use('my secret words', {}), say('OK'));

  const { id } = await alice.ask('Read');
  const { items } = await alice.get(`/v1/runs/${id}/events`);
  await idle();
  isDown = true;
  await alice.request('GET', `${A}/tasks`);

  expect(items.every(({ at }) => Date.parse(at) > 0)).toBe(true);
  expect(logs.filter(({ event }) => event === 'tool.called')).toMatchObject([
    { run: id, tool: 'read', ms: expect.any(Number) },
    { tool: 'unknown', isError: true },
  ]);
  expect(logs.at(-1)).toMatchObject({
    event: 'request.failed',
    route: '/v1/agents/:agent/tasks',
    user: 'alice',
  });
});

test('every operation has an id of its own and a tag, events have a discriminator, and /healthz has the version', async () => {
  const { alice } = await newWorld();
  const { paths, components, info } = await alice.get('/openapi.json');
  const operations = Object.values(paths).flatMap(Object.values);
  const ids = operations.map(({ operationId }) => operationId);

  expect(ids.filter((id, index) => !/^[a-z]+[A-Z]\w+$/.test(id) || ids.indexOf(id) < index)).toEqual([]);
  expect(operations.every(({ tags }) => /^[a-z-]+$/.test(tags.join()))).toBe(true);
  expect(components.schemas.Event.discriminator).toMatchObject({
    propertyName: 'type',
    mapping: { tool_result: '#/components/schemas/ToolResultEvent' },
  });
  expect((await alice.get('/healthz')).version).toBe(info.version);
});

test('a model that refuses a schema is told it in the prompt, and is not sent one again', async () => {
  const requests = [];
  const model = spellingOutSchemas(async (request) => {
    requests.push(request);
    return request.schema ? { kind: 'error', error: { kind: 'rejected' } } : { kind: 'reply', content: [] };
  });

  for (const _ of [1, 2])
    expect(await model({ model: 'small', system: [], schema: { type: 'object' } })).toMatchObject({
      kind: 'reply',
    });

  expect(requests.map(({ schema, system }) => [Boolean(schema), system.length])).toEqual([
    [true, 0],
    [false, 1],
    [false, 1],
  ]);
});

test("on Bedrock, a message's files and the tools' pictures fit in 20 MB", () => {
  const { attachmentBytes } = readSettings({ WAKEFUL_BEDROCK_PREFIX: 'global.anthropic.' });
  const parts = [9e6, 8e6, 1e5].map((size) => ({ kind: 'file', file: { size, pages: 1 } }));

  expect(
    withFilesThatFit({ parts }, attachmentBytes)
      .parts.slice(1)
      .map(({ file }) => file.pages),
  ).toEqual([1, 0, 1]);
  expect(withFilesThatFit({ parts }, readSettings({}).attachmentBytes).parts.slice(1)).toEqual(parts);
  expect(((attachmentBytes + PICTURE_LIMITS.bytes) * 4) / 3).toBeLessThanOrEqual(18e6);
});
