import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { A, clientOf } from '../support/client.ts';
import { tempFolder } from '../support/folders.ts';
import { startIssuer } from '../support/issuer.ts';
import { startServer, usingModel, wakeful } from '../support/processes.ts';
import { echo, httpError, lastWords, NEVER, say, startModel } from '../support/scripts.ts';

test.each(['SIGKILL', 'SIGTERM'])(
  'after %s with one message running and two acknowledged, a restart answers all three in order',
  async (signal) => {
    const model = await startModel();
    const env = { WAKEFUL_HOME: tempFolder(), ...usingModel(model) };
    model.otherwise = echo;
    model.will(echo, say('Cut off', { hold: NEVER }));
    const first = await startServer(env);
    await first.me.ask('zero');
    const runs = [await first.me.send('one'), await first.me.send('two'), await first.me.send('three')];
    await expect.poll(() => model.requests).toHaveLength(2);

    expect((await first.kill(signal)).code).toBe(signal === 'SIGTERM' ? 0 : null);
    const { me } = await startServer(env);

    for (const [index, text] of ['one', 'two', 'three'].entries())
      expect(await me.ended(runs[index])).toMatchObject({ reply: `Re: ${text}` });
    expect(model.requests.map(lastWords)).toEqual(['zero', 'one', 'one', 'two', 'three']);
    expect(model.requests[2]).toEqual(model.requests[1]);
    expect(await me.history()).toEqual(
      ['zero', 'one', 'two', 'three'].flatMap((text) => [`user: ${text}`, `assistant: Re: ${text}`]),
    );
  },
);

test('a second server refuses a data folder or a port in use, and `token` works beside the first', async () => {
  const env = { WAKEFUL_HOME: tempFolder() };
  const { url } = await startServer(env);

  const sameFolder = await wakeful(['serve'], { ...env, PORT: '0' }).ended;
  const samePort = await wakeful(['serve'], { WAKEFUL_HOME: tempFolder(), PORT: new URL(url).port }).ended;
  const { stdout } = await wakeful(['token', 'zoë@example.com'], env).ended;

  expect(sameFolder).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`already using ${env.WAKEFUL_HOME}`),
  });
  expect(samePort).toMatchObject({ code: 1, stderr: expect.stringContaining('Set PORT') });
  expect(stdout).toMatch(/^[\w.-]+\n$/);
  expect(await clientOf((path, init) => fetch(url + path, init), stdout.trim()).get('/v1/me')).toMatchObject({
    id: 'zoë@example.com',
  });
});

test.each([{ PORT: 'eighty' }, { WAKEFUL_PRICES: '{' }, { WAKEFUL_DEV_CLOCK: 'Monday' }])(
  '%j stops the start, by name',
  async (env) => {
    const { code, stderr } = await wakeful(['serve'], { WAKEFUL_HOME: tempFolder(), PORT: '0', ...env })
      .ended;
    expect([code, stderr]).toEqual([1, expect.stringContaining(Object.keys(env)[0])]);
  },
);

test('a path with dot segments is refused, not resolved to another resource', async () => {
  const { url, me } = await startServer({ WAKEFUL_HOME: tempFolder() });
  await me.post('/v1/agents', { id: 'work' });

  for (const dots of ['../..', '%2e%2E/.%2e', '..\\..']) {
    const sent = request(url, {
      method: 'DELETE',
      path: `${A}/files/${dots}/work`,
      headers: { authorization: `Bearer ${me.token}` },
    });
    const [response] = await once(sent.end(), 'response');
    expect(await json(response)).toMatchObject({ status: 400, code: 'invalid_path' });
  }
  expect(await me.get('/v1/agents/work')).toMatchObject({ id: 'work' });
  expect((await me.request('POST', '/dev/clock', { json: { advanceMs: 1 } })).status).toBe(404);
});

test('the simulated clock stands still, and runs what falls due at its own time', async () => {
  const model = await startModel();
  const { me } = await startServer({
    WAKEFUL_HOME: tempFolder(),
    WAKEFUL_DEV_CLOCK: '2026-03-02T09:00:00Z',
    ...usingModel(model),
  });
  model.will(
    ...[100, 200].map((seconds) => httpError(429, 'rate_limit_error', { retryAfter: String(seconds) })),
  );
  const run = await me.send('Hi');

  expect(await me.post('/dev/clock', { advanceMs: 90 * 86_400_000 })).toEqual({
    now: '2026-05-31T09:00:00.000Z',
  });
  expect(await me.get(`/v1/runs/${run.id}`)).toMatchObject({
    status: 'succeeded',
    endedAt: '2026-03-02T09:05:00.000Z',
  });
});

test('with an OIDC issuer, its tokens are accepted and local ones are not', async () => {
  const issuer = await startIssuer();
  const { url, me } = await startServer({
    WAKEFUL_HOME: tempFolder(),
    WAKEFUL_OIDC_ISSUER: issuer.url,
    WAKEFUL_OIDC_AUDIENCE: 'app',
  });

  expect(
    await clientOf((path, init) => fetch(url + path, init), await issuer.token({ sub: 'u1' })).get('/v1/me'),
  ).toMatchObject({ id: 'u1' });
  expect((await me.request('GET', '/v1/me')).status).toBe(401);
});

test('requests with no body, or a chunked one, work over a real connection', async () => {
  const { url, me } = await startServer({ WAKEFUL_HOME: tempFolder() });
  const send = async (method, path, ...chunks) => {
    const sent = request(url + path, { method, headers: { authorization: `Bearer ${me.token}` } });
    if (chunks.length === 0) sent.useChunkedEncodingByDefault = false;
    for (const chunk of chunks) sent.write(chunk);
    const [response] = await once(sent.end(), 'response');
    return response.resume().statusCode;
  };

  expect(await send('PUT', `${A}/files/a.md`, 'one ', 'two')).toBe(200);
  expect(await me.read('a.md')).toBe('one two');
  expect([await send('DELETE', `${A}/files/a.md`), await send('POST', `${A}/sessions/main/reset`)]).toEqual([
    204, 200,
  ]);
});
