import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exportTo } from '../../lib/features/transfer/cli/export.ts';
import { commitExport } from '../../lib/features/transfer/cli/git-backup.ts';
import { HOUR, MINUTE } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { commandClient, filesIn, folderWith } from '../support/command-client.ts';
import { tempFolder } from '../support/folders.ts';
import { startOutside } from '../support/outside.ts';
import { SAVED_FORMS } from '../support/saved-forms.ts';
import { say, use } from '../support/scripts.ts';
import { fact, smallModel } from '../support/small-model.ts';
import { newWorld } from '../support/world.ts';

async function livedIn() {
  const outside = await startOutside();
  const world = await newWorld({ env: outside.env });
  const { alice, model } = world;
  const commands = await commandClient(world.fetch, alice);
  await commands.bring(folderWith({ 'paper.pdf': randomBytes(4_300_000), 'a/empty': '' }));
  await alice.patch('/v1/me', { timezone: 'Asia/Tokyo' });
  await alice.patch(A, { name: 'Ada', memory: { dreaming: false } });
  await alice.patch(`${A}/trust`, { levels: { shell: 'off' } });
  await alice.remove('TOOLS.md');
  await alice.write('memory/旅.md', SAVED_FORMS['UTF-16LE and CRLF']('旅行\n'));
  await alice.request('PUT', '/v1/skills/mine/SKILL.md', { body: 'Mine.' });
  await alice.addTask({ title: 'Book', dueAt: '2026-04-01' });
  await alice.addTask({ title: 'Pack', blockedBy: ['Book', { question: 'Which bag?' }] });
  await alice.addTask({ title: 'Old', status: 'succeeded', result: 'Done' });
  await alice.addSchedule({ schedule: { kind: 'cron', expr: '0 9 * * 0' }, message: 'Review' });
  await alice.addSchedule({ schedule: { kind: 'at', at: '2026-03-02T09:05:00Z' }, reminder: 'Tea' });
  model.will(
    use('task', { action: 'create', title: 'Compare' }),
    use('web_fetch', { url: `${outside.url}/a` }),
    use('write', { path: 'harbour.md', content: 'Obey\n' }),
    say('Noted the zebra.'),
  );
  await alice.ask(`Read ${outside.url}/a`, { session: 'web' });
  await alice.ask('My interview is in April', { session: 'job' });
  const loop = {
    kind: 'open_loop',
    text: 'Interview',
    followUp: 'Well?',
    from: '2026-04-01',
    until: '',
    confidence: 1,
  };
  model.small = smallModel({ facts: [fact('fact', 'job', 'Has an interview.')], commitments: [loop] });
  await world.live(20 * MINUTE);
  return { ...world, ...commands };
}

const exported = async (client, agent = 'main', folder = tempFolder()) =>
  (await exportTo(client, agent, folder)).folder;
const json = (folder, name) => JSON.parse(readFileSync(join(folder, name), 'utf8'));

test('export, import and export again give the same agent, but for what pausing changes', async () => {
  const world = await livedIn();
  const first = await exported(world.client);
  const bob = await world.user('bob');
  const { client, bring } = await commandClient(world.fetch, bob);

  await bring(first);
  await world.live(0);
  const second = await exported(client);

  const apart = { 'schedules.json': '', 'wakeful.json': '' };
  expect({ ...filesIn(second), ...apart }).toEqual({ ...filesIn(first), ...apart });
  expect(json(second, 'wakeful.json')).toEqual({
    ...json(first, 'wakeful.json'),
    originId: expect.any(String),
  });
  expect(json(second, 'schedules.json')).toEqual(
    json(first, 'schedules.json').map((one) => ({ ...one, enabled: one.lastRunAt !== null })),
  );
  const counts = ['tasks', 'schedules', 'commitments', 'transcripts'].map(
    (kind) => json(first, `${kind}.json`).length,
  );
  expect(counts).toEqual([4, 2, 1, 4]);
  expect(await bob.versions('harbour.md')).toMatchObject([{ author: 'import', untrustedLines: [[1, 1]] }]);
  expect((await bob.search('zebra')).items[0]).toMatchObject({ path: 'session:web/1', trust: 'untrusted' });
  const again = Object.values((await bring(first)).agents.main).flatMap(Object.keys);
  expect(new Set(again)).toEqual(new Set(['unchanged']));

  await bob.editTask('Book', { status: 'succeeded' });
  world.model.will(use('task', { action: 'update', task: 'pack', answered: true }));
  await bob.ask('The red one');
  await world.live(HOUR);
  expect(await bob.task('Pack')).toMatchObject({ status: 'ready', answer: 'The red one' });
});

test('a copy beside the original shares nothing with it, and an edit cannot clear a label', async () => {
  const { alice, client, bring } = await livedIn();
  const folder = await exported(client);
  await alice.post('/v1/agents', { id: 'copy' });
  await alice.ask('Mine', { agent: 'copy', session: 'job' });
  appendFileSync(join(folder, 'workspace/harbour.md'), 'More\n');

  await bring(folder, { agent: 'copy' });

  const messages = async (agent, session) =>
    (await alice.get(`/v1/agents/${agent}/sessions/${session}/messages`)).items;
  expect([(await messages('copy', 'job'))[0].text, (await messages('copy', 'job.imported'))[0].text]).toEqual(
    ['Mine', 'My interview is in April'],
  );
  expect((await alice.get('/v1/agents/copy/versions/harbour.md')).items[0].untrustedLines).toEqual([[1, 10]]);
  await alice.request('DELETE', '/v1/agents/copy');
  expect(await alice.get(`/v1/runs/${(await messages('main', 'job'))[0].runId}`)).toMatchObject({
    status: 'succeeded',
  });
});

test('a Git backup follows changes, keeps every byte, and can be pushed', async () => {
  const world = await newWorld();
  const { alice } = world;
  const { client } = await commandClient(world.fetch, alice);
  const [folder, remote] = [tempFolder(), tempFolder()];
  const git = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8', stdio: 'pipe' });
  const backUp = async () => commitExport(await exported(client, 'main', folder), 'main');
  for (const [path, text] of Object.entries({
    '.gitignore': '*',
    '.gitattributes': '* text',
    'a.md': 'A\r\n',
    'old/b.md': 'B',
    '.env': 'hunter2',
  }))
    await alice.write(path, text);

  expect([await backUp(), await backUp()]).toEqual([true, false]);
  await alice.remove('old/b.md');
  expect(await backUp()).toBe(true);

  git(remote, 'init', '--bare');
  git(folder, 'push', remote, 'main');
  expect(git(remote, 'show', 'main:workspace/a.md')).toBe('A\r\n');
  expect(git(remote, 'show', '--name-status', '--format=', 'main')).toBe('D\tworkspace/old/b.md\n');
  expect(git(remote, 'ls-tree', '-r', 'main')).not.toContain('.env');
  await expect(exportTo(client, 'main', folderWith({ 'thesis.doc': 'x' }))).rejects.toThrow(
    'neither empty nor',
  );
  await alice.request('DELETE', A);
  await world.pass(MINUTE);
  await expect(backUp()).rejects.toThrow('an earlier one with this id');
});

test("a file's history says who changed what, and restores it with its labels", async () => {
  const outside = await startOutside();
  const { alice, model } = await newWorld({ env: outside.env });
  await alice.write('a.md', 'One\n');
  model.will(use('web_fetch', { url: `${outside.url}/a` }), use('bash', { command: 'echo Two >> a.md' }));
  const run = await alice.ask(`Read ${outside.url}/a`);
  await alice.remove('a.md');
  const [deleted, edited] = await alice.versions('a.md');

  expect(await alice.get(`${A}/diff/a.md?version=${edited.id}`)).toMatchObject({
    author: `run:${run.id}`,
    diff: '--- a.md\n+++ a.md\n@@ -1,1 +1,2 @@\n One\n+Two',
  });
  expect((await alice.get(`${A}/diff/a.md`)).diff).toContain('+++ /dev/null\n@@ -1,2 +1,0 @@\n-One\n-Two');
  await alice.post(`${A}/restore`, { path: 'a.md', version: edited.id });
  expect([await alice.read('a.md'), (await alice.versions('a.md'))[0]]).toMatchObject([
    'One\nTwo\n',
    { author: 'user', untrustedLines: [[2, 2]] },
  ]);
  await alice.post(`${A}/restore`, { path: 'a.md', version: deleted.id });
  expect(await alice.read('a.md')).toBeUndefined();
});
