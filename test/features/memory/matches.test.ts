import { join } from 'node:path';
import { extract } from 'tar';
import { expect, test } from 'vitest';
import { MemoryIndex } from '../../../lib/features/memory/indexing/memory-index.ts';
import { pinnedFile } from '../../releases/pinned.ts';
import { A } from '../../support/client.ts';
import { startEmbeddings } from '../../support/embedders.ts';
import { tempFolder } from '../../support/folders.ts';
import { startServer, usingModel } from '../../support/processes.ts';
import { say, startModel } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

const numbered = (count, line) => Array.from({ length: count }, (_, index) => line(index));
const marked = ({ excerpt, highlights }) => highlights.map(({ start, end }) => excerpt.slice(start, end));

async function withNotes(notes, options) {
  const world = await newWorld(options);
  for (const [path, text] of Object.entries(notes)) await world.alice.write(path, text);
  return world;
}

test('a word is found in any form, by search, by recall and by the preview of a forget', async () => {
  const lines = {
    стоматолог: 'В среду иду к стоматологу',
    мед: 'Купить мёд',
    Lodz: 'Ola lives in Łódź',
    Gartenstrasse: 'Büro: Gartenstraße 5',
    Haus: 'Wir haben zwei Häuser besichtigt',
    护照: '護照放在抽屜裡',
    銀行: '银行卡在包里',
  };
  const { alice, model } = await withNotes(
    Object.fromEntries(Object.values(lines).map((line, index) => [`notes/${index}.md`, line])),
  );

  for (const [query, text] of Object.entries(lines))
    expect((await alice.search(query)).items, query).toMatchObject([{ text, match: { by: 'words' } }]);
  expect(await alice.post(`${A}/memory/forget`, { text: 'стоматолог', dryRun: true })).toMatchObject({
    matches: [],
    nearMatches: [{ text: lines.стоматолог }],
  });
  model.will(say('Gut.'));
  await alice.ask('Welches Haus?');
  expect(JSON.stringify(model.requests.at(-1))).toContain(lines.Haus);
});

test('a result says where its match is, and its excerpt starts there', async () => {
  const errands = numbered(49, (index) => `Item ${index}`);
  const { alice } = await withNotes({
    'list.md': [...errands, 'Boilers get a service in May', 'Ask for Nordvik', ...errands].join('\n'),
    'long.md': `${'Lorem ipsum dolor. '.repeat(40)}The zebra sleeps. ${'Sit amet. '.repeat(20)}`,
    'notes/passport.md': 'Expires in June\nKept in the drawer',
    'memory/2026-03-01.md': 'Lunch with Ana',
  });
  const matchOf = async (query, more) => (await alice.search(query, more)).items[0].match;

  for (const more of [{}, { maxChars: 4000 }]) {
    const match = await matchOf('boiler service', more);
    expect(match).toMatchObject({
      by: 'words',
      lines: [50],
      excerptLine: 50,
      excerpt: 'Boilers get a service in May\nAsk for Nordvik',
    });
    expect(marked(match)).toEqual(['Boilers', 'service']);
  }
  expect((await alice.search('boiler')).items).toMatchObject([{ startLine: 48, endLine: 52 }]);
  expect((await matchOf('zebra')).excerpt).toMatch(/^….{20,40}zebra.*…$/);
  expect(await matchOf('passport')).toMatchObject({ by: 'name', lines: [1], highlights: [] });
  expect(await matchOf('what happened yesterday')).toMatchObject({ by: 'date', excerpt: 'Lunch with Ana' });
});

test('results are not padded, unless they are to fill a budget', async () => {
  const { env } = await startEmbeddings();
  const others = numbered(30, (index) => [`other${index}.md`, `Thing${index} for the garden, row${index}`]);
  const world = await withNotes(
    { 'boiler.md': 'The boiler needs a service', 'red.md': 'Red car', ...Object.fromEntries(others) },
    { env },
  );
  await world.indexed();
  const found = async (query, more) =>
    (await world.alice.search(query, { limit: 20, ...more })).items.map(({ path, match }) => [
      path,
      match?.by,
    ]);

  expect(await found('the boiler service')).toEqual([['boiler.md', 'words']]);
  expect(await found('automobile')).toEqual([['red.md', 'meaning']]);
  expect(await found('qwrtz plmk')).toEqual([]);
  expect(await found('the boiler service', { maxChars: 4000, fill: false })).toHaveLength(1);
  expect(await found('the boiler service', { maxChars: 4000 })).toContainEqual([
    expect.any(String),
    undefined,
  ]);
});

test('the released index answers, and is renewed by a mere search', async () => {
  const home = tempFolder();
  await extract({ file: pinnedFile('0.1.0', 'data.tar.gz'), cwd: home });
  const outdated = async () => {
    const index = await MemoryIndex.open(join(home, 'users/me/agents/main/index'), undefined);
    index.close();
    return index.outdated;
  };
  expect(await outdated()).toBeGreaterThan(0);
  const server = await startServer({ WAKEFUL_HOME: home, ...usingModel(await startModel()) });

  expect((await server.me.search('開會')).items[0]).toMatchObject({
    path: 'notes/travel.md',
    match: { lines: [2], excerpt: '周五去杭州开会' },
  });

  await expect.poll(async () => (await server.me.get(`${A}/memory/status`)).pending).toBe(0);
  await server.kill();
  expect(await outdated()).toBe(0);
  expect(server.stderr).not.toContain('index.damaged');
});
