import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { A } from '../../support/client.ts';
import { commandClient, folderWith } from '../../support/command-client.ts';
import { tempFolder } from '../../support/folders.ts';
import { editOf, resultsOf, say, use } from '../../support/scripts.ts';
import { fact, smallModel } from '../../support/small-model.ts';
import { newWorld } from '../../support/world.ts';

const TEXT = '- 妻子叫李娜\n- 儿子叫王明\n';
const GBK = Buffer.from('2d20c6ded7d3bdd0c0eec4c80a2d20b6f9d7d3bdd0cdf5c3f70a', 'hex');
const CAUSE = expect.stringMatching(/^MEMORY\.md has bytes that are( not|n’t) UTF-8/);

test('no dream, flush, tool or forget rewrites a file that is not Unicode, and each report names it', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  const memory = Buffer.concat([Buffer.from('## Durable Facts\n'), GBK, Buffer.from('- Zed\n')]);
  await alice.write('MEMORY.md', memory);
  await alice.write('memory/2026-03-02.md', GBK);
  model.small = smallModel({ facts: [fact('decision', 'pet', 'Has a cat called Miso.')] });
  model.will(
    { tools: [editOf('MEMORY.md', 'Zed', '李娜')] },
    use('write', { path: 'MEMORY.md', content: '- \uFFFD' }),
    say('No.'),
  );
  await alice.ask('I have a cat called Miso.');
  expect(
    resultsOf(model.requests.at(-1))
      .map(({ content }) => content)
      .join(),
  ).toMatch(/not UTF-8.*not UTF-8/s);
  await world.passHours(19);

  const { removed } = await alice.post(`${A}/memory/forget`, { text: 'Zed' });

  expect([await alice.bytes('MEMORY.md'), await alice.bytes('memory/2026-03-02.md')]).toEqual([memory, GBK]);
  expect(await alice.read('memory/2026-03-02-more.md')).toContain('Miso');
  expect(removed.skipped.sort()).toEqual(['MEMORY.md', 'memory/2026-03-02.md']);
  expect(removed.unreached).toContainEqual({ where: 'MEMORY.md', reason: 'not_unicode', message: CAUSE });
  expect((await world.indexed()).problems).toContainEqual(CAUSE);
  expect(JSON.stringify(await alice.post(`${A}/doctor?wait=30`, {}))).toContain(
    'memory/2026-03-02.md has bytes that are not UTF-8',
  );

  await alice.write('MEMORY.md', `## Durable Facts\n${TEXT}`);
  await alice.post(`${A}/memory/dreams`);
  await world.idle();
  expect(await alice.read('MEMORY.md')).toMatch(/李娜\n- 儿子叫王明\n.*Miso/);
});

/** As Chinese Windows writes one: the name's bytes are in GBK, and nothing says so. */
function windowsZip() {
  const zip = Buffer.from(zipSync({ 'xxxxxxxx.md': GBK, 'SOUL.md': Buffer.from('Café') }));
  const file = join(tempFolder(), 'notes.zip');
  const name = Buffer.from('bbe1d2e9bcc7c2bc', 'hex').toString('latin1');
  writeFileSync(file, zip.toString('latin1').replaceAll('xxxxxxxx', name), 'latin1');
  return file;
}

test('an import guesses no encoding and says so, and converts text and names when it is given one', async () => {
  const world = await newWorld();
  const { alice } = world;
  const { bring } = await commandClient(world.fetch, alice);

  const plain = await bring(windowsZip(), { dryRun: true });
  expect(plain.warnings.map(({ reason }) => reason)).toEqual([
    expect.stringMatching(/name is not Unicode.*--encoding/),
    expect.stringMatching(/not UTF-8.*--encoding/),
  ]);

  expect(await bring(windowsZip(), { encoding: 'GBK' })).toMatchObject({
    warnings: [],
    converted: ['main: 会议记录.md'],
  });
  expect([await alice.read('会议记录.md'), await alice.read('SOUL.md')]).toEqual([TEXT, 'Café']);

  const western = folderWith({
    'a.csv': Buffer.from([0x80, 0x35, 0xe9]),
    'b.pdf': Buffer.from([0x25, 0xe9]),
  });
  expect((await bring(western, { encoding: 'shift_jis', dryRun: true })).warnings).toMatchObject([
    { reason: expect.stringContaining('not in the encoding') },
  ]);
  await bring(western, { encoding: 'windows-1252' });
  expect([await alice.read('a.csv'), await alice.bytes('b.pdf')]).toEqual(['€5é', Buffer.from([0x25, 0xe9])]);
  await expect(bring(western, { encoding: 'klingon' })).rejects.toThrow('"klingon" is not known');
});

test('a name is one file in either normal form, whether it was imported or is on the disk already', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  const { bring } = await commandClient(world.fetch, alice);
  const source = folderWith({ ['Résumé.md'.normalize('NFD')]: 'Imported' });
  await bring(source);
  const folder = 'Été'.normalize('NFD');
  mkdirSync(join(world.workspaceFolder, folder));
  writeFileSync(join(world.workspaceFolder, folder, '한글.md'.normalize('NFD')), 'From a Mac');

  model.will(
    { tools: [editOf('Résumé.md', 'Imported', 'Edited'), editOf('Été/한글.md', 'Mac', 'laptop')] },
    say('Done.'),
  );
  await alice.ask('Edit them');
  await alice.write('Été/new.md', 'New');

  const paths = (await alice.get(`${A}/files`)).items
    .map(({ path }) => path)
    .filter((path) => /[^ -~]/.test(path));
  expect(paths).toEqual([`${folder}/new.md`, `${folder}/${'한글.md'.normalize('NFD')}`, 'Résumé.md']);
  expect([await alice.read('Résumé.md'.normalize('NFD')), await alice.read('Été/한글.md')]).toEqual([
    'Edited',
    'From a laptop',
  ]);
  expect((await bring(source)).agents.main.files).toEqual({ kept: 1 });
  expect((await alice.search('Edited')).items.filter(({ kind }) => kind === 'note')).toHaveLength(1);
  await alice.post(`${A}/memory/forget`, { path: 'Été/한글.md' });
  expect(await alice.read('Été/한글.md')).toBeUndefined();
});
