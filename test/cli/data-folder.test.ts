import * as fs from 'node:fs';
import { join } from 'node:path';
import { extract } from 'tar';
import { expect, onTestFinished, test, vi } from 'vitest';
import { backup } from '../../lib/cli/backup.ts';
import { connect } from '../../lib/cli/client.ts';
import { Sqlite } from '../../lib/platform/local/database.ts';
import { DiskFolder } from '../../lib/platform/local/disk-folder.ts';
import { snapshotFolder } from '../../lib/platform/local/snapshot.ts';
import { VersionLog } from '../../lib/platform/local/version-log.ts';
import { A } from '../support/client.ts';
import { filesIn, folderWith } from '../support/command-client.ts';
import { tempFolder } from '../support/folders.ts';
import { startServer, wakeful } from '../support/processes.ts';

const WORKSPACE = 'users/me/agents/main/workspace/';

test("a command reaches its own folder's server, through a link too, and never the original of a copy", async () => {
  const [home, copy, link, moved] = ['home', 'copy', 'link', 'moved'].map((name) => join(tempFolder(), name));
  const { me, url } = await startServer({ WAKEFUL_HOME: home });
  await me.post('/v1/agents', { id: 'work' });
  fs.mkdirSync(copy);
  for (const name of ['signing.key', 'server.url']) fs.copyFileSync(join(home, name), join(copy, name));
  fs.symlinkSync(home, link);
  const outcome = (env) =>
    connect(env)
      .call('GET /v1/me')
      .then(
        () => 'reached',
        ({ code }) => code,
      );

  const deletion = await wakeful(['agents', 'delete', 'work', '--yes'], { WAKEFUL_HOME: copy }).ended;

  expect(deletion).toMatchObject({ code: 1, stderr: expect.stringContaining('another data folder') });
  expect((await me.get('/v1/agents/work')).id).toBe('work');
  expect(await outcome({ WAKEFUL_HOME: copy, WAKEFUL_TOKEN: me.token })).toBe('other_folder');
  expect(await outcome({ WAKEFUL_HOME: copy, WAKEFUL_URL: url })).toBe('other_folder');
  expect(await outcome({ WAKEFUL_HOME: copy, WAKEFUL_URL: url, WAKEFUL_TOKEN: me.token })).toBe('reached');
  expect(await outcome({ WAKEFUL_HOME: link })).toBe('reached');
  fs.rmSync(join(copy, 'server.url'));
  expect(await outcome({ WAKEFUL_HOME: copy, PORT: new URL(url).port })).toBe('other_folder');

  fs.renameSync(home, moved);
  fs.cpSync(moved, home, { recursive: true });
  expect(await outcome({ WAKEFUL_HOME: moved })).toBe('other_folder');
  expect(await outcome({ WAKEFUL_HOME: home })).toBe('other_folder');
});

test('a backup that is taken under writes restores to one moment, and a damaged copy does not start', async () => {
  const [home, restored, file] = [tempFolder(), tempFolder(), join(tempFolder(), 'backup.tar.gz')];
  const { me } = await startServer({ WAKEFUL_HOME: home });
  await me.write('memory/2026-03-01.md', '- The boat is called Marigold.');
  await me.search('Marigold');
  fs.writeFileSync(join(home, WORKSPACE, 'edited.md'), 'From an editor');
  // The message is long enough to be stored in a file of its own.
  const round = async (number) => {
    await me.write('a.md', String(number));
    await me.ask(`${number} ${'word '.repeat(8000)}`, { session: `s${number}` });
    await me.write('z.md', String(number));
  };
  await round(1);

  const backingUp = wakeful(['backup', file], { WAKEFUL_HOME: home });
  for (let number = 2; backingUp.child.exitCode === null; number++) await round(number);
  expect(await backingUp.ended).toMatchObject({ code: 0, stderr: '' });
  await extract({ file, cwd: restored });
  const server = await startServer({ WAKEFUL_HOME: restored });

  const [first, last] = (await Promise.all(['a.md', 'z.md'].map((path) => server.me.read(path)))).map(Number);
  const sessions = (await server.me.get(`${A}/sessions?limit=1000`)).items.length;
  expect([last >= 1, last <= sessions, sessions <= first, first - last <= 1]).toEqual([
    true,
    true,
    true,
    true,
  ]);
  expect((await server.me.history(`s${last}`))[0]).toMatch(new RegExp(`^user: ${last} word`));
  expect(await server.me.versions('z.md')).toHaveLength(last);
  expect(await server.me.read('edited.md')).toBe('From an editor');
  expect(JSON.stringify(await server.me.search('boat'))).toContain('Marigold');
  expect((await fetch(`${server.url}/v1/me`, { headers: { authorization: `Bearer ${me.token}` } })).ok).toBe(
    true,
  );
  expect([fs.statSync(file).mode & 0o777, fs.readdirSync(join(file, '..'))]).toEqual([
    0o600,
    ['backup.tar.gz'],
  ]);

  await server.kill('SIGTERM');
  fs.truncateSync(join(restored, 'wakeful.db'), 40_960);
  expect(await wakeful(['serve'], { WAKEFUL_HOME: restored, PORT: '0' }).ended).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^wakeful: The database .* is damaged: .*`wakeful backup`/),
  });
});

test('what the server writes, deletes or erases while the files are copied is as the database has it', async () => {
  const [home, target, vault] = [tempFolder(), tempFolder(), folderWith({ 'linked.md': 'Elsewhere' })];
  const db = Sqlite.own(join(home, 'wakeful.db'));
  onTestFinished(() => db.close());
  fs.mkdirSync(join(home, WORKSPACE, '..'), { recursive: true });
  fs.symlinkSync(vault, join(home, WORKSPACE.slice(0, -1)));
  const [versions, folder] = [new VersionLog(db), new DiskFolder(join(home, WORKSPACE))];
  const save = (key, text) => {
    const content = text && { body: Buffer.from(text), etag: text };
    versions.add(WORKSPACE, key, { content, note: '', at: 0 });
    return content ? folder.write(key, content.body) : folder.remove(key);
  };
  for (const key of ['changed', 'deleted', 'erased', 'edited', 'later']) save(key, 'old');
  folder.write('edited', Buffer.from('by hand'));
  const { run } = Sqlite.prototype;
  const spy = vi.spyOn(Sqlite.prototype, 'run').mockImplementation(function around(sql, ...rest) {
    if (!sql.startsWith('VACUUM')) return run.call(this, sql, ...rest);
    for (const [key, text] of [['changed', 'new'], ['added', 'new'], ['deleted']]) save(key, text);
    folder.remove('erased');
    void versions.purge(WORKSPACE, 'erased');
    run.call(this, sql, ...rest);
    return save('later', 'too new');
  });
  onTestFinished(() => spy.mockRestore());

  snapshotFolder(home, target);

  const texts = Object.entries(filesIn(join(target, WORKSPACE))).map(
    ([key, body]) => `${key}: ${atob(body)}`,
  );
  expect(texts).toEqual([
    'added: new',
    'changed: new',
    'edited: by hand',
    'later: old',
    'linked.md: Elsewhere',
  ]);
});

test('a backup says why it cannot be made, replaces nothing, and needs no server', async () => {
  const [home, folder] = [tempFolder(), folderWith({ 'old.tar.gz': 'Old' })];
  const to = (file) => backup({ WAKEFUL_HOME: home }, file);
  await expect(to(join(folder, 'new'))).rejects.toThrow('is not a data folder');
  Sqlite.own(join(home, 'wakeful.db')).close();

  await expect(to(join(folder, 'old.tar.gz'))).rejects.toThrow('exists already');
  await expect(to(join(folder, 'no/new'))).rejects.toThrow('There is no folder');
  await expect(to(join(home, 'new'))).rejects.toThrow('inside the data folder');
  await to(join(folder, 'new.tar.gz'));

  expect(fs.readdirSync(folder)).toEqual(['new.tar.gz', 'old.tar.gz']);
});
