import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import { connectMail, mail, startOutside } from '../support/outside.ts';
import { startServer, usingModel, wakeful } from '../support/processes.ts';
import { startModel } from '../support/scripts.ts';

async function start() {
  const outside = await startOutside();
  const env = { ...outside.env, WAKEFUL_HOME: tempFolder(), MAIL_TOKEN: 'letmein' };
  await startServer(env);
  return { outside, env, run: async (...args) => (await wakeful(args, env).ended).stdout };
}

test('a connector is added with its token, marked and removed by command', async () => {
  const { outside, run } = await start();
  outside.token = 'letmein';

  expect(
    await run('connectors', 'add', 'mail', `${outside.url}/mcp`, '--token-from', 'MAIL_TOKEN'),
  ).toContain('read_mail (not marked)');
  await run('connectors', 'mark', 'mail', 'draft', 'save_draft', '--trusted');
  expect(await run('connectors', 'show', 'mail')).toContain('save_draft (draft, trusted output)');
  await run('connectors', 'remove', 'mail');

  expect(await run('connectors')).toBe('There are no connectors.\n');
});

test('a sign-in catches its redirect on a loopback port', async () => {
  const { outside, env } = await start();
  outside.token = 'none yet';
  const adding = wakeful(['connectors', 'add', 'mail', `${outside.url}/mcp`, '--oauth'], env);
  await expect.poll(() => adding.stderr).toMatch(/http:\S+\n/);
  const asked = Object.fromEntries(new URL(adding.stderr.match(/http:\S+/)[0]).searchParams);

  await fetch(`${asked.redirect_uri}?code=${asked.code_challenge}&state=${asked.state}`);

  expect(await adding.ended).toMatchObject({ code: 0, stdout: expect.stringContaining('read_mail') });
});

test('a level that is set by command holds for the named agent alone', async () => {
  const { run } = await start();
  await run('agents', 'add', 'work');

  await run('trust', 'set', 'files', 'read', '--agent', 'work');

  expect(await run('trust', '--agent', 'work')).toMatch(/^files +read$/m);
  expect(JSON.parse(await run('trust', '--json')).levels.files).toBe('auto');
});

test('a new user is shown that nothing is granted, waiting or spent', async () => {
  const { run } = await start();

  expect(await Promise.all([run('trust', 'grants'), run('approvals'), run('usage')])).toEqual([
    'There are no standing permissions.\n',
    'Nothing is waiting for you.\n',
    expect.stringContaining('$0.00'),
  ]);
});

test('the calls of a turn are listed in words, and decided together', async () => {
  const model = await startModel();
  const env = { ...usingModel(model), WAKEFUL_HOME: tempFolder() };
  const { me } = await startServer(env);
  const run = async (...args) => (await wakeful(args, env).ended).stdout;
  await me.patch('/v1/agents/main/trust', { levels: { files: 'confirm' } });
  model.will({ tools: ['a.md', 'b.md'].map((path) => ({ name: 'write', input: { path, content: 'x' } })) });
  const chat = await wakeful(['chat', 'Make two notes'], env).ended;
  const [{ groupId, summary }] = await me.approvals();

  const listing = await run('approvals');
  const decided = await run('approvals', 'approve', '--group', groupId);

  expect(chat.stderr).toContain('[to decide it in a terminal: wakeful approvals]');
  expect(listing).toContain(`wakeful approvals approve --group ${groupId}`);
  expect(listing).toContain(summary);
  expect(decided).toMatch(/^approved: .*a\.md.*\napproved: .*b\.md.*\n$/);
  await expect.poll(() => me.read('b.md')).toBe('x');
});

test('an offer is listed, taken by command, and then listed in words', async () => {
  const [model, outside] = await Promise.all([startModel(), startOutside()]);
  const env = { ...usingModel(model), ...outside.env, WAKEFUL_HOME: tempFolder() };
  const { me } = await startServer(env);
  const run = async (...args) => (await wakeful(args, env).ended).stdout;
  await connectMail(me, outside);
  model.will({ tools: [mail('send_mail', { to: 'ada@example.com', body: 'Hi' })] });
  await me.ask('Mail Ada');

  expect(await run('approvals')).toContain('With --always recipient: Don’t ask again when this goes to ada@');
  await run('approvals', 'approve', (await me.approvals())[0].id, '--always', 'recipient');

  expect(await run('trust', 'grants')).toContain(
    'I may use “send mail” in “mail” without asking\nto: ada@example.com\nThe body can be anything.',
  );
});
