import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../lib/cli/client.ts';
import { smoke } from '../../lib/features/smoke/smoke.ts';
import { commandClient, folderWith } from '../support/command-client.ts';
import { tempFolder } from '../support/folders.ts';
import { serve } from '../support/loopback.ts';
import { MAIL_TOOLS, startOutside } from '../support/outside.ts';
import { startServer, wakeful } from '../support/processes.ts';
import { newWorld } from '../support/world.ts';

/** Each kind of write takes effect, and the first time is answered with a 502. */
function losingAnswers(fetcher) {
  const seen = new Set();
  return async (path, init) => {
    const response = await fetcher(path, init);
    const kind = `${init.method} ${path}`;
    if (init.method === 'GET' || seen.has(kind)) return response;
    seen.add(kind);
    return new Response('', { status: 502 });
  };
}

test('a token that is signed here is sent to no other machine', async () => {
  const fetch = vi.fn();
  vi.stubGlobal('fetch', fetch);
  onTestFinished(() => void vi.unstubAllGlobals());
  const client = connect({ WAKEFUL_HOME: tempFolder(), WAKEFUL_URL: 'https://wakeful.example' });

  await expect(client.call('GET /v1/me')).rejects.toThrow('Set WAKEFUL_TOKEN');

  expect(fetch).not.toHaveBeenCalled();
});

test('with no server, a command says how to start one', async () => {
  const url = await serve((request) => request.socket.destroy());

  expect(
    await wakeful(['agents', 'add', 'work'], { WAKEFUL_URL: url, WAKEFUL_TOKEN: 'any' }).ended,
  ).toMatchObject({
    code: 1,
    stderr: `wakeful: No server answers at ${url}. Start one with \`npm start\`.\n`,
  });
});

test('smoke passes, and leaves nothing, when the answer to every write is lost once', async () => {
  const { url, me } = await startServer({ WAKEFUL_HOME: tempFolder() });
  const pass = (path, { method, body, headers: { host, connection, ...headers } }) =>
    fetch(url + path, { method, body: body?.length ? body : undefined, headers });
  const { client } = await commandClient(losingAnswers(pass), me);

  const problems = [];
  for await (const { problem } of smoke(client, { timers: false })) problems.push(problem);

  expect(problems).toEqual(Array(7).fill(undefined));
  expect((await me.get('/v1/agents')).items.map(({ id }) => id)).toEqual(['main']);
});

test('an import into a new agent ends well when the answer to every write is lost once', async () => {
  const { fetch, alice } = await newWorld();
  const { bring } = await commandClient(losingAnswers(fetch), alice);

  await bring(folderWith({ 'SOUL.md': 'Be kind.' }), { agent: 'work' });

  expect(await alice.read('SOUL.md', 'work')).toBe('Be kind.');
});

test("a connector signs in as the owner's own client, and a tool that cannot be used is named", async () => {
  const tools = [...MAIL_TOOLS, { name: 'either', inputSchema: { oneOf: [] } }];
  const outside = Object.assign(await startOutside(), { token: 'none yet', tools });
  const home = { WAKEFUL_HOME: tempFolder() };
  const { url } = await startServer({ ...home, ...outside.env });
  const flags = ['--client-id', 'mine', '--client-secret-from', 'SECRET', '--scope', 'mail.read'];
  const free = createServer().listen(0, '127.0.0.1');
  await once(free, 'listening');
  const { port } = free.address();
  await once(free.close(), 'close');
  const adding = wakeful(
    ['connectors', 'add', 'mail', `${outside.url}/mcp`, ...flags, `--redirect-port=${port}`],
    {
      ...home,
      WAKEFUL_URL: url,
      SECRET: 'client-secret-1',
    },
  );
  await expect.poll(() => adding.stderr).toMatch(/http:\S+\n/);
  const asked = Object.fromEntries(new URL(adding.stderr.match(/http:\S+/)[0]).searchParams);

  await fetch(`${asked.redirect_uri}?code=${asked.code_challenge}&state=${asked.state}`);

  expect(asked).toMatchObject({
    client_id: 'mine',
    scope: 'mail.read',
    redirect_uri: `http://127.0.0.1:${port}/callback`,
  });
  expect(await adding.ended).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/read_mail.*\neither cannot be used\. Its input schema/s),
  });
  expect(outside.clientCredentials).toBe(`Basic ${btoa('mine:client-secret-1')}`);
});
