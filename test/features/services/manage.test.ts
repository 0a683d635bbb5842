import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MEANS } from '../../../lib/features/files/index.ts';
import { SecretRecord, secretKey } from '../../../lib/features/services/secrets.ts';
import { A } from '../../support/client.ts';
import { allOf, lastMessageOf } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';
import { KEY, S, withService } from './api-server.ts';

const WEATHER = { id: 'weather', origin: 'https://api.weather.example', access: 'read' };
const SECRET = { name: 'WEATHER_KEY', value: 'weather-secret' };

const onDisk = (home, text) =>
  readdirSync(home, { recursive: true, withFileTypes: true }).some(
    (entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text),
  );

test('the owner adds a service, and the agent is told of it but never of its key', async () => {
  const { alice, model, logs } = await newWorld();
  await alice.ask('Hello');

  const added = await alice.post(S, {
    ...WEATHER,
    origin: ' HTTPS://API.weather.example:443/',
    secret: SECRET,
  });
  await alice.ask('What can you reach?');
  const [listed, { levels }] = [await alice.get(S), await alice.get(`${A}/trust`)];
  await alice.patch(`${A}/trust`, { levels: { 'service:weather': 'off' } });
  await alice.ask('And now?');

  expect(added).toMatchObject({ ...WEATHER, readsAreSafe: false, secret: { in: 'Authorization' } });
  expect(listed.items).toEqual([added]);
  expect(levels['service:weather']).toBe('confirm');
  expect(allOf(model.requests[0])).not.toContain('Services that');
  expect(lastMessageOf(model.requests[1])).toMatch(
    /weather: https:\/\/api.weather.example, to read only. \$WEATHER_KEY/,
  );
  expect(lastMessageOf(model.requests[2])).toContain('No longer listed here: weather');
  expect(JSON.stringify([listed, model.requests, logs])).not.toContain(SECRET.value);
});

test('bad input is refused by its cause, and no refusal repeats a key', async () => {
  const { alice } = await newWorld();
  await alice.post(S, { ...WEATHER, secret: SECRET });
  const key = 'sk-typed-by-mistake';
  const named = (name) => ({ secret: { name, value: key } });
  const reserved = [
    'PATH',
    'home',
    'LD_PRELOAD',
    'https_proxy',
    'NODE_OPTIONS',
    'PYTHONPATH',
    'PIP_INDEX_URL',
  ];
  const more = ['npm_config_registry', 'BASH_ENV', 'SSL_CERT_FILE', 'CURL_CA_BUNDLE', 'GIT_SSH', '__proto__'];
  const cases = [
    ...[...reserved, ...more].map((name) => [named(name), 'their own settings']),
    ...[
      `https://a.example/${key}`,
      `https://ada:${key}@a.example`,
      'https://*.example',
      'ftp://a.example',
      key,
    ].map((origin) => [{ origin }, 'origin: must be an address']),
    [{ id: 'weather' }, 'exists already'],
    [named(SECRET.name), '"weather" uses that variable'],
    [named(key), 'secret.name'],
    [{ secret: { name: 'A', value: `${key}\nX-Other: 1` } }, 'one line'],
    [{ secret: { name: 'A', value: 'abc' } }, 'at least 6'],
    [{ secret: { name: 'A', value: key, in: `Bearer ${key}` } }, 'secret.in'],
    [{ secret: { [key]: true } }, 'only name, value, pasted and in'],
    [{ ...named('A'), origin: 'http://a.example' }, 'https://'],
    [{ readPaths: ['graphql'] }, 'must be a path'],
  ];

  for (const [changes, cause] of cases) {
    const { body, text } = await alice.request('POST', S, { json: { ...WEATHER, id: 'other', ...changes } });
    expect(body.detail, JSON.stringify(changes)).toContain(cause);
    expect(text).not.toContain(key);
  }
  expect((await alice.get(S)).items).toHaveLength(1);
  await alice.post(S, { ...WEATHER, id: 'git', ...named('GIT_TOKEN') });
});

test('of two services that are added at once with one variable, one is refused', async () => {
  const { alice } = await newWorld();
  await alice.get(S);

  const answers = await Promise.all(
    ['a', 'b'].map((id) => alice.request('POST', S, { json: { ...WEATHER, id, secret: SECRET } })),
  );

  expect(answers.map(({ status }) => status).sort()).toEqual([201, 409]);
});

test('a key can be renamed, replaced and removed, but does not follow its service elsewhere', async () => {
  const { alice, api, other, send, held, features, scope } = await withService();
  const sentAfter = async (changes) => {
    const { status } = await alice.request('PATCH', `${S}/api`, { json: changes });
    await send('/', { headers: { authorization: held } });
    return [status, api.got.at(-1).headers.authorization];
  };

  expect(await sentAfter({ origin: other.url })).toEqual([400, KEY]);
  expect(await sentAfter({ secret: { in: 'text' } })).toEqual([400, KEY]);
  expect(await sentAfter({ origin: api.url, access: 'read', secret: { name: 'RENAMED' } })).toEqual([
    200,
    KEY,
  ]);
  expect(
    await Promise.all(MEANS.in(features).map((of) => of({ user: scope(), agent: 'main' }))),
  ).toContainEqual({
    variables: ['RENAMED'],
    origins: [api.url],
  });
  expect(await sentAfter({ secret: { value: ' replaced-key\n' } })).toEqual([200, 'replaced-key']);
  expect(await sentAfter({ secret: null })).toEqual([200, held]);
  expect(await sentAfter({ secret: { name: 'RENAMED' } })).toEqual([400, held]);
});

test('a removed service leaves neither its sealed key nor its level, and a copy goes on working', async () => {
  const { alice, api, home, scope, send, held, services } = await withService();
  const { sealed } = (await scope().records.get(SecretRecord, secretKey('main', 'api'))).value;
  await alice.patch(`${A}/trust`, { levels: { 'service:api': 'auto' } });
  await alice.post('/v1/agents', { id: 'work' });
  const copy = await alice.post(`${S}/api/copy`, { to: 'work' });
  expect([onDisk(home, sealed), onDisk(home, KEY.slice(0, 10))]).toEqual([true, false]);

  await alice.request('DELETE', `${S}/api`);
  await alice.post(S, { ...WEATHER, id: 'api' });
  await send('/', { headers: { authorization: held }, using: await services('work') });

  expect(onDisk(home, sealed)).toBe(false);
  expect((await alice.get(`${A}/trust`)).levels['service:api']).toBe('confirm');
  expect(copy.secret).toEqual({ name: 'API_KEY', in: 'Authorization' });
  expect(api.got[0].headers.authorization).toBe(KEY);
  expect((await alice.request('POST', `${S}/api/copy`, { json: { to: 'nobody' } })).status).toBe(404);
});
