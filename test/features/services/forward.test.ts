import { brotliCompressSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { variablesOf } from '../../../lib/features/services/index.ts';
import { KEY, S, withService } from './api-server.ts';

const basic = (login) => `Basic ${btoa(login)}`;
const FORM = { 'Content-Type': 'application/x-www-form-urlencoded' };
const JSON_TYPE = { 'Content-Type': 'application/json; charset=utf-8' };

test('a key goes into its own header, for its own origin, and nowhere else', async () => {
  const { api, other, send, held } = await withService();
  const headers = { AUTHORIZATION: `Bearer ${held}`, 'X-Note': held, ...FORM };

  await send(`/a/${held}?Authorization=${held}`, { method: 'POST', headers, body: `Authorization=${held}` });
  await send('/git', { headers: { authorization: basic(`ada:${held}`) } });
  await send(other.url, { headers });

  expect(api.got).toMatchObject([
    {
      url: `/a/${held}?Authorization=${held}`,
      headers: { authorization: `Bearer ${KEY}`, 'x-note': held },
      body: `Authorization=${held}`,
    },
    { headers: { authorization: basic(`ada:${KEY}`) } },
  ]);
  expect(other.got[0].headers.authorization).toBe(`Bearer ${held}`);
});

test('a key with a field of its own goes into a query, a form or JSON, and all else stays as it was', async () => {
  const { api, send, held } = await withService({ in: 'api_key' });
  const post = (headers, body) => send('/', { method: 'POST', headers, body });
  const json = (key) =>
    `{"id": 12345678901234567890, "a": {"api_key": "${held}"}, "é": "${held}", "api_key" : ${key}, "b": ["${held}"]}`;
  const part = (name, text) => `--b\r\nContent-Disposition: form-data; name=${name}\r\n\r\n${text}\r\n`;
  const parts = (key) =>
    `${part('"api_key"', key)}${part('"text"', held)}${part('"api_key"; filename="a"', held)}--b--\r\n`;
  const padding = `&pad=${'x'.repeat(40_000)}`;

  await send(`/?q=a%20b+${held}&api_key=${held}&api_key=x;text=${held}&flag`);
  await post(FORM, `text=${held}&api_key=${held}${padding}`);
  await post(JSON_TYPE, json(`"${held}"`));
  await post({ 'content-type': 'multipart/form-data; boundary=b' }, parts(held));
  await post({ 'content-type': 'text/plain' }, `api_key=${held}`);
  await post(JSON_TYPE, `{"api_key": "${held}"`);

  const [query, ...posts] = api.got;
  expect(new URLSearchParams(query.url.slice(1)).getAll('api_key')).toEqual([KEY, `x;text=${held}`]);
  expect(query.url).toMatch(new RegExp(`^/\\?q=a%20b\\+${held}&.*&flag$`));
  expect(posts.map(({ body }) => body)).toEqual([
    `text=${held}&api_key=${encodeURIComponent(KEY)}${padding}`,
    json(JSON.stringify(KEY)),
    parts(KEY),
    `api_key=${held}`,
    `{"api_key": "${held}"`,
  ]);
});

test('an echo comes back blanked, in a compressed body, a header and a redirect that is not followed', async () => {
  const { api, other, send, held } = await withService();
  const padding = 'x'.repeat(40_000);
  api.answer = ({ url, headers: { authorization } }, response) =>
    response
      .writeHead(url === '/br' ? 401 : 302, {
        location: `${other.url}/?key=${encodeURIComponent(KEY)}`,
        'content-encoding': url.slice(1),
        'x-echo': authorization,
      })
      .end((url === '/br' ? brotliCompressSync : gzipSync)(JSON.stringify({ padding, authorization })));

  for (const [path, status, authorization] of [
    ['/gzip', 302, `Bearer ${held}`],
    ['/br', 401, basic(`ada:${held}`)],
  ]) {
    const response = await send(path, { method: 'POST', body: 'x', headers: { authorization } });

    expect(response.status).toBe(status);
    expect(JSON.parse(response.text)).toEqual({ padding, authorization });
    expect(response.headers).toMatchObject({
      location: `${other.url}/?key=${held}`,
      'x-echo': authorization,
      'content-length': String(response.body.length),
    });
    expect(response.headers).not.toHaveProperty('content-encoding');
  }
  expect(other.got).toEqual([]);
});

test("of two keys for one origin, only an allowing service's is sent, and both are blanked", async () => {
  const { alice, api, send, held, services } = await withService();
  const secret = { name: 'APP_KEY', value: 'second-key', in: 'X-App' };
  await alice.post(S, { id: 'app', origin: api.url, access: 'read', secret });
  const all = await services();
  const { APP_KEY } = variablesOf(all);
  const headers = { authorization: held, 'x-app': APP_KEY };
  api.answer = (_, response) => response.end(`${KEY} second-key`);

  await send('/', { headers });
  const { text } = await send('/', { headers, using: all.slice(0, 1) });

  expect(api.got.map(({ headers }) => [headers.authorization, headers['x-app']])).toEqual([
    [KEY, 'second-key'],
    [KEY, APP_KEY],
  ]);
  expect(text).toBe(`${held} ${APP_KEY}`);
});

test("a proxy's own headers are dropped, and so is Range where there is a key", async () => {
  const { api, send } = await withService();
  const dropped = { 'proxy-authorization': 'x', 'x-hop': '1', upgrade: 'websocket', expect: '100-continue' };
  const headers = {
    ...dropped,
    Connection: 'X-Hop',
    Host: 'elsewhere.example',
    Range: 'bytes=0-3',
    'x-kept': '1',
  };
  api.answer = (_, response) => response.writeHead(200, { 'content-length': 2 }).end('ok');

  await send('/', { headers });
  await send('/', { headers, using: [] });

  expect(Object.keys(api.got[0].headers).filter((name) => name in dropped)).toEqual([]);
  expect(api.got[0].headers).toMatchObject({ host: new URL(api.url).host, 'x-kept': '1' });
  expect(api.got.map(({ headers }) => headers.range)).toEqual([undefined, 'bytes=0-3']);
  expect(await send('/', { method: 'HEAD' })).toMatchObject({ text: '', headers: { 'content-length': '2' } });
});

test('a command that began before its service was moved cannot send the new key to the old origin', async () => {
  const { alice, api, other, send, held, services } = await withService();
  const using = await services();

  await alice.patch(`${S}/api`, { origin: other.url, secret: { value: 'the-new-key' } });

  await expect(send('/', { headers: { authorization: held }, using })).rejects.toThrow('changed or removed');
  expect(api.got).toEqual([]);
});

test('each failure is a fault that names its cause, and holds no key', async () => {
  const { api, send, held } = await withService();
  const failure = (...given) => send(...given).catch((error) => error);
  const stop = new AbortController();
  const bomb = Buffer.concat(Array(65).fill(gzipSync(Buffer.alloc(1024 * 1024))));
  api.answer = ({ url }, response) =>
    ({
      '/cut': () => response.destroy(),
      '/zstd': () => response.writeHead(200, { 'content-encoding': 'zstd' }).end(KEY),
      '/bomb': () => response.writeHead(200, { 'content-encoding': 'gzip' }).end(bomb),
      '/slow': () => stop.abort(),
    })[url]();

  const faults = [
    await failure('/cut'),
    await failure('/zstd'),
    await failure('/bomb'),
    await failure('/slow', { signal: stop.signal }),
    await failure('/', { body: 'x' }),
    await failure('/', { headers: { authorization: `${held}\0` } }),
  ];

  expect(faults.map(({ name, cause }) => [name, cause])).toEqual(Array(6).fill(['Fault', undefined]));
  expect(faults.map(({ message }) => message)).toEqual(
    ['failed: UND_ERR_SOCKET', 'compression', 'over 64 MiB', 'stopped', 'cannot have a body', held].map(
      (words) => expect.stringContaining(words),
    ),
  );
});
