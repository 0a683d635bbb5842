import { createWriteStream, linkSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { gzipSync } from 'node:zlib';
import Database from 'libsql';
import { create, Header } from 'tar';
import { expect, test } from 'vitest';
import { ZipFile } from 'yazl';
import { DAY } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import { commandClient, folderWith, reasonsIn } from '../../support/command-client.ts';
import { tempFolder } from '../../support/folders.ts';
import { SAVED_FORMS } from '../../support/saved-forms.ts';
import { systemOf } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

async function importing() {
  const world = await newWorld();
  const paths = async (agent = 'main') =>
    (await world.alice.get(`/v1/agents/${agent}/files`)).items.map(({ path }) => path);
  const schedules = async (agent = 'main') =>
    (await world.alice.get(`/v1/agents/${agent}/schedules`)).items.sort((a, b) =>
      a.name.localeCompare(b.name),
    );
  return { ...world, ...(await commandClient(world.fetch, world.alice)), paths, schedules };
}

const turn = (message) => ({ kind: 'agentTurn', message });
const JOBS = [
  {
    id: 'a',
    name: 'Brief',
    enabled: true,
    schedule: { kind: 'cron', expr: '0 8 * * *', tz: 'Asia/Shanghai' },
    payload: turn('简报'),
  },
  {
    name: 'Kids',
    agentId: 'finn',
    timezone: 'Europe/London',
    schedule: { kind: 'cron', expr: '0 15 * * 1-5' },
    payload: turn('Ask'),
  },
  {
    name: 'Off',
    enabled: false,
    schedule: { kind: 'every', everyMs: 3_600_000 },
    payload: { kind: 'systemEvent', text: 'Drink' },
  },
  {
    name: 'Once',
    schedule: { kind: 'at', atMs: Date.parse('2026-05-01T09:00:00Z') },
    payload: turn('Birthday'),
  },
  { name: 'Past', schedule: { kind: 'at', at: '2020-01-01T09:00:00' }, payload: turn('Gone') },
  { name: 'Bad', schedule: { kind: 'cron', expr: '99 * * * *' }, payload: turn('Never') },
  7,
];
const OLDER = {
  'openclaw.json':
    "// JSON5\n{agents: {defaults: {userTimezone: 'Europe/Berlin'}, list: [{id: 'main'}, {id: 'finn', name: 'Finn'}, {id: 'far', workspace: '~/elsewhere'},]}, token: 'hunter2'}",
  'credentials/mail.json': 'hunter2',
  'cron/jobs.json': { version: 1, jobs: JOBS },
  'skills/shared/SKILL.md': 'For all.',
  'workspace/soul.md': 'Be brave.',
  'workspace/HEARTBEAT.md': '- Check the boiler\n',
  'workspace/memory/旅行 2026.md': 'The ferry leaves from Quay Nine.',
  'workspace-finn/SOUL.md': 'Be Finn.',
};

test('an older home comes whole, paused, and only once', async () => {
  const { alice, bring, model, paths, schedules, live } = await importing();
  const home = folderWith(OLDER);

  const dry = await bring(home, { dryRun: true });
  expect((await alice.get('/v1/agents')).items).toHaveLength(1);
  expect(await schedules()).toEqual([]);
  const report = await bring(home);

  expect(dry.agents).toEqual(report.agents);
  expect(report.agents.main).toEqual({ files: { created: 3 }, schedules: { created: 3, refused: 2 } });
  expect(reasonsIn(report)).toMatchObject({
    credentials: 'It may hold secrets.',
    '~/elsewhere': expect.stringContaining('--agent far'),
    'the job "number 7"': expect.stringContaining('expected object'),
    'main: schedules "Bad"': expect.stringContaining('malformed'),
    'main: schedules "Past"': expect.stringContaining('in the past'),
  });
  expect(await schedules()).toMatchObject([
    { name: 'Brief', enabled: false, message: '简报', schedule: { tz: 'Asia/Shanghai' } },
    { name: 'Off', message: 'Drink' },
    { name: 'Once', schedule: { at: '2026-05-01T09:00:00.000Z' } },
  ]);
  expect(await schedules('finn')).toMatchObject([{ schedule: { tz: 'Europe/London' } }]);
  expect(await alice.get('/v1/me')).toMatchObject({ timezone: 'Europe/Berlin' });
  expect((await alice.get('/v1/agents/finn/skills')).items[0]).toMatchObject({
    name: 'shared',
    source: 'personal',
  });
  expect(await paths()).not.toContain('BOOTSTRAP.md');
  expect((await alice.search('ferry')).items[0].path).toBe('memory/旅行 2026.md');
  await alice.ask('Hello');
  expect(systemOf(model.requests[0])).toContain('Be brave.');
  await live(0);
  expect((await alice.get(`${A}/heartbeat`)).items).toMatchObject([{ text: 'Check the boiler' }]);

  expect((await bring(home)).agents.main).toEqual({
    files: { unchanged: 3 },
    schedules: { unchanged: 3, refused: 2 },
  });
  await bring(home, { enableSchedules: true });
  expect((await schedules()).map(({ enabled }) => enabled)).toEqual([true, false, true]);
  await live(DAY);
  expect(await alice.runsOf((await schedules())[0])).toMatchObject([
    { scheduledAt: '2026-03-03T00:00:00.000Z' },
  ]);
});

test("a current home's jobs and checklist are read from its database, though they are only in the log", async () => {
  const { alice, bring, schedules } = await importing();
  const home = folderWith({ 'workspace/SOUL.md': 'Be brave.', 'state/.keep': '' });
  const db = new Database(join(home, 'state/openclaw.sqlite'));
  db.exec(
    'PRAGMA journal_mode = WAL; CREATE TABLE cron_jobs (job_id, job_json); CREATE TABLE cron_job_scratch (job_id, content)',
  );
  const own = [
    {
      id: 'beat',
      agentId: 'main',
      schedule: { kind: 'every', everyMs: 1_800_000 },
      payload: { kind: 'heartbeat' },
    },
    { ...JOBS[0], id: 'dream', declarationKey: 'memory-core:memory-dreaming-promotion' },
  ];
  for (const job of [JOBS[0], ...own])
    db.prepare('INSERT INTO cron_jobs VALUES (?, ?)').run([job.id, JSON.stringify(job)]);
  db.exec("INSERT INTO cron_job_scratch VALUES ('beat', '- [ ] Check the boiler')");

  await bring(home);
  db.close();

  expect(await schedules()).toMatchObject([{ name: 'Brief' }]);
  expect(await alice.read('HEARTBEAT.md')).toBe('- [ ] Check the boiler\n');
});

test.each(Object.entries(SAVED_FORMS))('jobs saved with %s come', async (_, save) => {
  const { bring, schedules } = await importing();
  await bring(
    folderWith(
      { 'Cron/Jobs.JSON': save(JSON.stringify({ jobs: [JOBS[0]] }, null, 2)) },
      folderWith({ 'workspace/SOUL.md': 'Hi' }),
    ),
  );
  expect(await schedules()).toMatchObject([{ message: '简报' }]);
});

test('what was changed or deleted here stays so, until the owner says otherwise', async () => {
  const { alice, bring, schedules } = await importing();
  const home = folderWith({
    'workspace/a.md': '1',
    'workspace/b.md': '1',
    'workspace/c.md': '1',
    'cron/jobs.json': [JOBS[0]],
  });
  await bring(home);
  await alice.write('a.md', 'mine');
  await alice.remove('b.md');
  await alice.patch(`${A}/schedules/Brief`, { message: 'mine' });
  folderWith({ 'workspace/a.md': '2', 'workspace/c.md': '2' }, home);
  const state = async () => [
    ...(await Promise.all(['a.md', 'b.md', 'c.md'].map((path) => alice.read(path)))),
    (await schedules())[0].message,
  ];

  expect((await bring(home)).agents.main).toEqual({ files: { kept: 2, updated: 1 }, schedules: { kept: 1 } });
  expect(await state()).toEqual(['mine', undefined, '2', 'mine']);
  await bring(home, { overwrite: true });
  expect(await state()).toEqual(['2', '1', '2', '简报']);
});

function oddWorkspace() {
  const parent = folderWith({ 'outside.md': 'hunter2' });
  const root = folderWith(
    {
      'SOUL.md': 'Be brave.',
      'notes/中文 a.md': 'Note',
      'bad\\name.md': 'x',
      '.env.local': 'hunter2',
      '.git/config': 'hunter2',
      'skills/x/node_modules/y.js': 'hunter2',
      'skills/x/google-credentials.json': 'hunter2',
      'server.key': '-----BEGIN RSA PRIVATE KEY-----\nhunter2',
    },
    join(parent, 'backup'),
  );
  const links = {
    'in.md': 'notes/中文 a.md',
    again: 'notes',
    'out.md': '../outside.md',
    abs: parent,
    'env.md': '.env.local',
    'notes/up': '..',
    lost: 'nothing',
  };
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(root, path));
  linkSync(join(root, 'SOUL.md'), join(root, 'twin.txt'));
  return { parent, root };
}

const PACKED = {
  folder: async ({ root }) => root,
  async 'tar.gz'({ parent }) {
    await create({ gzip: true, cwd: parent, file: join(parent, 'a.tgz') }, ['backup']);
    return join(parent, 'a.tgz');
  },
};

test.each(Object.entries(PACKED))(
  'from a %s, no secret and nothing outside comes, and a bad file stops no other',
  async (_, pack) => {
    const { alice, bring, paths } = await importing();

    const report = await bring(await pack(oddWorkspace()));

    const came = (await paths()).filter((path) => !/^[A-Z]+\.md$/.test(path));
    expect(came).toEqual(['again/中文 a.md', 'in.md', 'notes/中文 a.md', 'twin.txt']);
    expect(await alice.read('in.md')).toBe('Note');
    expect(reasonsIn(report)).toMatchObject({
      'out.md': 'It is a link that leaves the folder.',
      'env.md': 'It may hold secrets.',
      lost: 'It is a link that leads nowhere.',
      'main: server.key': 'It holds a private key.',
      'main: bad\\name.md': expect.stringContaining('backslash'),
    });
  },
);

async function zipOf(files, change = (bytes) => bytes) {
  const zip = new ZipFile();
  for (const [path, body] of Object.entries(files)) zip.addBuffer(Buffer.from(body), path);
  zip.end();
  const file = join(tempFolder(), 'a.zip');
  await pipeline(
    zip.outputStream,
    async function* (chunks) {
      const all = [];
      for await (const chunk of chunks) all.push(chunk);
      yield change(Buffer.concat(all));
    },
    createWriteStream(file),
  );
  return file;
}

test('a zip of a home comes from inside its folders', async () => {
  const { alice, bring } = await importing();
  await bring(await zipOf({ 'me/.openclaw/workspace/SOUL.md': 'Be 勇敢.', '__MACOSX/._me': 'x' }), {
    agent: 'other',
  });
  expect(await alice.read('SOUL.md', 'other')).toBe('Be 勇敢.');
});

function tarOf(path, size) {
  const header = new Header({ path, size, type: 'File', mode: 0o644, mtime: new Date(0) });
  header.encode();
  const file = join(tempFolder(), 'a.tgz');
  writeFileSync(file, gzipSync(Buffer.concat([header.block, Buffer.alloc(2048)])));
  return file;
}

const renamed = (name) => (bytes) =>
  Buffer.from(bytes.toString('latin1').replaceAll('xxxa.md', name), 'latin1');
const inflated = (bytes) => {
  bytes.writeUInt32LE(2 ** 31, bytes.lastIndexOf('PK\x01\x02') + 24);
  return bytes;
};

test.each([
  [
    'a zip that climbs out',
    () => zipOf({ 'ok.md': 'x', 'xxxa.md': 'x' }, renamed('..\\a.md')),
    'leaves the archive',
  ],
  ['a zip that claims too much', () => zipOf({ 'a.md': 'x' }, inflated), 'past its limit of 256 MiB'],
  [
    'a zip that is cut short',
    () => zipOf({ 'a.md': 'x' }, (bytes) => bytes.subarray(0, 40)),
    'cannot be read',
  ],
  ['a tar that climbs out', () => tarOf('a/../../b', 1), 'leaves the archive'],
  ['a tar with an absolute path', () => tarOf('/etc/x', 1), 'leaves the archive'],
  ['a tar that claims too much', () => tarOf('a', 2 ** 32), 'past its limit'],
  ['a tar that is cut short', () => tarOf('a', 9000), 'cannot be read'],
  ['a text file', () => join(folderWith({ 'a.md': 'x' }), 'a.md'), 'not a folder, a zip or a tar.gz'],
  ['an empty folder', () => mkdirSync(join(tempFolder(), 'a'), { recursive: true }), 'holds no file'],
])('%s is refused before anything is sent', async (_, make, reason) => {
  const { bring } = await commandClient(() => expect.unreachable(), { token: 'unused' });
  await expect(bring(await make())).rejects.toThrow(reason);
});

test('a workspace beside its home is found through the settings, and nothing of the home comes as a file', async () => {
  const { alice, bring, paths } = await importing();
  const both = folderWith({
    '.openclaw/openclaw.json': { agents: { defaults: { workspace: '/home/me/clawd' } } },
    '.openclaw/identity/device.json': 'hunter2',
    '.openclaw/workspace/SOUL.md': 'Stale.',
    'clawd/SOUL.md': 'Real.',
    'clawd/api_key.txt': 'hunter2',
    'clawd/project-1.json': { private_key: `-----BEGIN PRIVATE KEY-----\n${'A'.repeat(64)}` },
    'clawd/memory/token-usage.json': '{}',
    'clawd/skills/secrets/SKILL.md': 'Explains -----BEGIN PRIVATE KEY----- lines.',
  });

  await bring(both);

  expect(await alice.read('SOUL.md')).toBe('Real.');
  expect((await paths()).filter((path) => !/^[A-Z]+\.md$/.test(path))).toEqual([
    'memory/token-usage.json',
    'skills/secrets/SKILL.md',
  ]);
});

test("a second source does not replace the first's files, and a personal skill that was removed stays so", async () => {
  const { alice, bring } = await importing();
  const home = folderWith(OLDER);
  await bring(home);
  await alice.request('DELETE', '/v1/skills/shared');

  expect(reasonsIn(await bring(folderWith({ 'soul.md': 'Another.' })))).toEqual({
    'main: soul.md': 'Ours came from another source.',
  });
  expect((await bring(home)).agents['*']).toEqual({ 'skill files': { kept: 1 } });
});
