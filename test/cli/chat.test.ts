import { join } from 'node:path';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { folderWith } from '../support/command-client.ts';
import { tempFolder } from '../support/folders.ts';
import { startServer, usingModel, wakeful } from '../support/processes.ts';
import { httpError, NEVER, say, startModel } from '../support/scripts.ts';

async function withModel() {
  const model = await startModel();
  const env = { WAKEFUL_HOME: tempFolder() };
  const start = () => startServer({ ...env, ...usingModel(model) });
  return { model, env, start, server: await start() };
}

test('with no API key, the stand-in says what it is and remembers through the real tools', async () => {
  const env = { WAKEFUL_HOME: tempFolder() };
  const server = await startServer(env);

  const { code, stdout } = await wakeful(
    ['chat'],
    env,
    'Hello\nremember that I like $& tea\n\n/reset\nwhat do you remember?',
  ).ended;

  expect(code).toBe(0);
  expect(server.stdout).toMatch(/not a model.*ANTHROPIC_API_KEY/);
  expect(stdout.match(/not a model.*ANTHROPIC_API_KEY/g)).toHaveLength(3);
  expect(stdout).toContain('## Durable Facts\n- I like $& tea');
  expect(await server.me.read('BOOTSTRAP.md')).toBeDefined();
  expect(await server.me.versions('MEMORY.md')).toMatchObject([
    { author: expect.stringMatching(/^run:/) },
    {},
  ]);
});

test('a reply is printed as it comes, cannot drive the terminal, and is stopped by Ctrl-C', async () => {
  const { model, env } = await withModel();
  model.will(say('Streaming \x1b[2Jnow', { hold: NEVER }));

  const chat = wakeful(['chat', 'Tell', 'me'], env);
  await expect.poll(() => chat.stdout).toBe('Streaming [2Jnow');

  expect(await chat.kill('SIGINT')).toMatchObject({ code: 1, stderr: expect.stringContaining('cancelled') });
});

test('a chat whose output is no longer read, as after `| head`, ends without a word', async () => {
  const { model, env } = await withModel();
  model.will(say('Nobody reads this.'));

  const chat = wakeful(['chat', 'Hi'], env);
  chat.child.stdout.destroy();

  expect(await chat.ended).toMatchObject({ code: 141, stderr: '' });
});

test('a chat outlasts a restart of the server', async () => {
  const { model, env, server, start } = await withModel();
  model.will(say('First try', { hold: NEVER }), say('Second try.'));
  const chat = wakeful(['chat', 'Hi'], env);
  await expect.poll(() => chat.stdout).toBe('First try');

  await server.kill();
  await start();

  expect(await chat.ended).toEqual({
    code: 0,
    stdout: 'First try\nSecond try.\n',
    stderr: expect.stringContaining('withdrawn'),
  });
});

test('--json prints the run, and a failure is the exit code', async () => {
  const { model, server } = await withModel();
  model.will(httpError(401, 'authentication_error'));
  const env = { WAKEFUL_URL: `${server.url}/`, WAKEFUL_TOKEN: server.me.token };

  const { code, stdout } = await wakeful(['chat', '--json', '--session', 'scripts', 'Hi'], env).ended;

  expect([code, JSON.parse(stdout)]).toMatchObject([
    1,
    { session: 'scripts', error: { code: 'api_key_refused' } },
  ]);
  expect(await wakeful(['chat', '--agent', 'nobody'], env).ended).toMatchObject({
    code: 1,
    stderr: 'wakeful: There is no agent "nobody".\n',
  });
  await server.kill();
  expect(await wakeful(['chat', 'Hi'], env).ended).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('npm start'),
  });
});

test('files go with the first message, or alone, and one that is missing stops it', async () => {
  const env = { WAKEFUL_HOME: tempFolder() };
  const { me } = await startServer(env);
  const photo = await sharp({ create: { width: 8, height: 8, channels: 3, background: 'red' } })
    .png()
    .toBuffer();
  const folder = folderWith({ 'a.png': photo, 'b.png': photo });
  const attach = (...names) => names.flatMap((name) => ['--attach', join(folder, name)]);

  const ends = [
    await wakeful(['chat', ...attach('a.png', 'b.png')], env, 'Look\nThanks').ended,
    await wakeful(['chat', ...attach('a.png')], env).ended,
    await wakeful(['chat', 'Look', ...attach('c.png')], env).ended,
  ];

  expect(ends.map(({ code }) => code)).toEqual([0, 0, 1]);
  expect(ends[2].stderr).toContain('c.png cannot be read (ENOENT)');
  const { items } = await me.get('/v1/agents/main/sessions/main/messages');
  const sent = items.filter(({ role }) => role === 'user');
  expect(sent.map(({ attachments = [] }) => attachments.length)).toEqual([2, 0, 1]);
});
