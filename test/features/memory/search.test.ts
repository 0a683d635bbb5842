import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MINUTE } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import { startEmbeddings } from '../../support/embedders.ts';
import { Fuse } from '../../support/faults.ts';
import { SAVED_FORMS } from '../../support/saved-forms.ts';
import { resultsOf, say } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

async function withNotes(notes, options) {
  const world = await newWorld(options);
  for (const [path, text] of Object.entries(notes)) await world.alice.write(path, text);
  const paths = async (query, more) => (await world.alice.search(query, more)).items.map(({ path }) => path);
  return Object.assign(world, { paths, indexFolder: join(world.workspaceFolder, '../index') });
}

test('what was just written is found at once, at any depth, with its lines; what was deleted is not', async () => {
  const { alice, paths } = await withNotes(
    { '.memory/decisions/a/b.md': '# Boiler\n\nServiced by Nordvik.\n', 'notes.py': 'Nordvik' },
    { working: false },
  );

  expect(await alice.search('servicing nordvik')).toMatchObject({
    mode: 'keyword',
    notices: [expect.stringContaining('keywords only')],
    items: [
      {
        path: '.memory/decisions/a/b.md',
        startLine: 1,
        endLine: 3,
        text: '# Boiler\n\nServiced by Nordvik.',
      },
    ],
  });
  await alice.remove('.memory/decisions/a/b.md');
  expect(await paths('nordvik')).toEqual([]);
});

test("an editor's changes are found too, and pending falls to 0", async () => {
  const world = await withNotes({ 'a.md': 'apples', 'b.md': 'pears' });
  expect((await world.alice.get(`${A}/memory/status`)).pending).toBeGreaterThan(0);
  await world.indexed();

  writeFileSync(join(world.workspaceFolder, 'a.md'), 'quinces');
  rmSync(join(world.workspaceFolder, 'b.md'));

  await expect.poll(() => world.paths('quinces pears')).toEqual(['a.md']);
  expect(await world.indexed()).toMatchObject({ pending: 0, files: 1, lines: 1, problems: [] });
});

test('a write is indexed even if the process dies straight after it', async () => {
  const fuse = new Fuse();
  const world = await withNotes({ 'a.md': 'apples' }, { around: fuse.around });
  await world.indexed();
  fuse.blowAfter(2);
  await world.alice.request('PUT', `${A}/files/a.md`, { body: 'quinces' });
  await world.restart({ beforeStart: () => fuse.mend() });
  world.platform.editable = false;

  await world.pass(MINUTE);

  expect(await world.paths('quinces')).toEqual(['a.md']);
  expect(await world.alice.get(`${A}/memory/status`)).toMatchObject({ pending: 0 });
});

test('Chinese and Japanese are found by any word, with no vectors', async () => {
  const { paths } = await withNotes({
    'zh.md': '周五去杭州开Roadmap会议',
    'ja.md': '来週の火曜日に大阪でプレゼンがあります',
    'de.md': 'Café in Zürich',
  });

  for (const query of ['杭州', 'roadmap', '杭州会议', '杭', 'ＲＯＡＤＭＡＰ'])
    expect(await paths(query), query).toEqual(['zh.md']);
  for (const query of ['大阪', 'プレゼン']) expect(await paths(query), query).toEqual(['ja.md']);
  expect(await paths('cafe zurich')).toEqual(['de.md']);
});

test('a note reads the same however it was saved; a binary file is skipped and reported', async () => {
  const saved = Object.values(SAVED_FORMS).map((save, index) => [
    `${index}.MD`,
    save(`first\n\n\n\n\n杭州 zebra${index}\n`),
  ]);
  const world = await withNotes({
    ...Object.fromEntries(saved),
    'photo.md': Buffer.from([0, 1, 2, 0, 255, 0, 3]),
  });

  for (const [index, [path]] of saved.entries()) {
    expect((await world.alice.search(`zebra${index}`, { maxChars: 11 })).items).toMatchObject([
      { path, startLine: 6, text: `杭州 zebra${index}` },
    ]);
  }
  expect((await world.indexed()).problems).toEqual(['photo.md is not text, and is not indexed.']);
});

test('a match deep in a 200 KB line comes back as a short piece that holds it', async () => {
  const filler = 'lorem ipsum dolor '.repeat(6000);
  const { alice } = await withNotes({ 'long.md': `title\n${filler}needle ${filler}` });

  for (const maxChars of [4000, 100]) {
    const [first] = (await alice.search('needle', { maxChars })).items;
    expect(first).toMatchObject({ startLine: 2, endLine: 2, text: expect.stringContaining('needle') });
    expect(first.text.length).toBeLessThanOrEqual(Math.min(maxChars, 1000));
  }
});

test('every way of naming a date in a path is read', async () => {
  const names = [
    'memory/2026-02-10.md',
    'memory/2026-02-10-trip.md',
    'memory/trip-2026-02-10.md',
    'memory/20260210.md',
    'memory/2026/02/10.md',
  ];
  const { alice } = await withNotes(
    Object.fromEntries([...names, 'memory/2026-13-45.md'].map((path) => [path, 'zebra'])),
  );

  const dates = Object.fromEntries((await alice.search('zebra')).items.map(({ path, date }) => [path, date]));

  expect(dates).toEqual({
    ...Object.fromEntries(names.map((path) => [path, '2026-02-10'])),
    'memory/2026-13-45.md': null,
  });
});

test('quotes, operators and SQL are text, in a query and in a path', async () => {
  const path = "it's'); DROP TABLE lines; --%_.md";
  const { alice, paths } = await withNotes({ [path]: 'zebra', 'other.md': 'drop zone' });

  for (const query of [
    '"zebra',
    "zebra' OR 1=1 --",
    'NOT zebra',
    '-zebra',
    'zebra*~ (',
    'terms:zebra',
    'zebra\0',
  ])
    expect(await paths(query), query).toContain(path);
  expect(await paths('"\'*')).toEqual([]);
  await alice.write(path, 'giraffe');
  expect([await paths('zebra'), await paths('zone')]).toEqual([[], ['other.md']]);
});

test('of an old and a new address the new comes first, but age never buries the only answer', async () => {
  const { paths } = await withNotes({
    'memory/2021-01-05.md': 'My address is 12 Elm Street.\nThe safe is behind the blue painting.',
    'memory/2023-06-01.md':
      'We finally moved last weekend, and the new address is 98 Harbour Avenue in Osaka.',
    'memory/2026-03-01.md': 'Drove home safe.\nBought milk.',
  });

  expect(await paths('What is my address?')).toEqual(['memory/2023-06-01.md', 'memory/2021-01-05.md']);
  expect((await paths('which painting is the safe behind'))[0]).toBe('memory/2021-01-05.md');
});

test('a date in the query picks the notes of that date', async () => {
  const days = ['2025-05-08', '2025-11-20', '2026-02-24', '2026-03-01'];
  const { paths } = await withNotes(
    Object.fromEntries(days.map((day) => [`memory/${day}.md`, `Lunch with guest${day.slice(-2)}.`])),
  );
  const queries = {
    'lunch on 8 May 2025': days[0],
    '2025年5月8日': days[0],
    'lunch in November': days[1],
    'who was at lunch last Tuesday': days[2],
    'what happened yesterday': days[3],
    昨天: days[3],
  };

  for (const [query, day] of Object.entries(queries))
    expect((await paths(query))[0], query).toBe(`memory/${day}.md`);
});

test('copies of one line do not crowd out a different answer', async () => {
  const copies = Array.from({ length: 5 }, (_, index) => [
    `copy${'abcde'[index]}.md`,
    'Garden: water the roses',
  ]);
  const { paths } = await withNotes({
    ...Object.fromEntries(copies),
    'other.md': 'Garden: prune the old apple tree',
  });
  expect((await paths('garden', { limit: 2 }))[1]).toBe('other.md');
});

test('maxChars is filled and not exceeded, best first, and limit counts results', async () => {
  const lines = Array.from(
    { length: 300 },
    (_, index) => `Entry ${index} about the zebra, number n${index}.`,
  );
  const { alice } = await withNotes({ 'a.md': lines.join('\n') });

  const { items } = await alice.search('zebra', { maxChars: 3000 });

  const chars = items.reduce((sum, { text }) => sum + text.length + 1, 0);
  expect([chars > 2900, chars <= 3000]).toEqual([true, true]);
  expect(items.map(({ score }) => score)).toEqual(items.map(({ score }) => score).sort((a, b) => b - a));
  for (const { startLine, endLine, text } of items)
    expect(text).toBe(lines.slice(startLine - 1, endLine).join('\n'));
  expect((await alice.search('zebra', { limit: 2 })).items).toHaveLength(2);
});

test('vectors find what keywords miss, and only what changed is embedded', async () => {
  const embeddings = await startEmbeddings();
  const world = await withNotes(
    { 'a.md': 'The car is red.\nBuy milk.', 'b.md': 'See the doctor.' },
    { env: embeddings.env },
  );
  await world.indexed();
  expect(await world.alice.search('automobile')).toMatchObject({
    mode: 'hybrid',
    notices: [],
    items: [{ path: 'a.md' }],
  });

  embeddings.texts.length = 0;
  await world.alice.write('a.md', 'A new line.\nThe car is red.\nSee the doctor.');
  await world.restart();
  await world.indexed();

  expect(embeddings.texts).toEqual(['A new line.']);
});

test('a new embedder rebuilds the vectors, and an English one is not given Chinese', async () => {
  const embeddings = await startEmbeddings();
  const world = await withNotes({ 'a.md': 'The car is red.\n周五去杭州开会' }, { env: embeddings.env });
  await world.indexed();

  for (const [model, texts] of [
    ['wide', 2],
    ['all-minilm', 1],
  ]) {
    embeddings.env.WAKEFUL_EMBEDDINGS_MODEL = model;
    embeddings.texts.length = 0;
    await world.restart();
    await world.indexed();
    expect(embeddings.texts).toHaveLength(texts);
    expect([await world.paths('vehicle'), await world.paths('杭州')]).toEqual([['a.md'], ['a.md']]);
  }
  expect(readdirSync(world.indexFolder)).toHaveLength(2);
});

test('a failing embedder degrades search visibly, fails no turn, and is caught up with later', async () => {
  const embeddings = await startEmbeddings();
  const world = await withNotes({ 'a.md': 'The car is red.' }, { env: embeddings.env });
  await world.indexed();
  embeddings.failing = true;
  await world.alice.write('b.md', 'See the doctor.');

  expect(await world.indexed()).toMatchObject({
    mode: 'keyword',
    problems: [expect.stringContaining('503')],
  });
  expect(await world.alice.search('doctor')).toMatchObject({ mode: 'keyword', items: [{ path: 'b.md' }] });
  expect(await world.alice.ask('Which doctor?')).toMatchObject({
    status: 'succeeded',
    notices: [{ code: 'search_degraded' }],
  });

  embeddings.failing = false;
  await world.pass(MINUTE);
  expect(await world.paths('physician', { within: 'notes' })).toEqual(['b.md']);
});

test.each([
  ['lost', (folder) => rmSync(folder, { recursive: true })],
  [
    'damaged',
    (folder) => {
      for (const name of readdirSync(folder, { recursive: true })) {
        if (/\/.*\.(lance|manifest)$/.test(name)) writeFileSync(join(folder, name), 'garbage');
      }
    },
  ],
])('an index that is %s is rebuilt, conversations too', async (_, harm) => {
  const world = await withNotes({ 'a.md': 'apples' });
  await world.alice.ask('I like quinces');
  await world.indexed();

  harm(world.indexFolder);

  const found = await world.alice.search('apples quinces');
  expect(found.items.map(({ path }) => path).sort()).toEqual(['a.md', 'session:main/1']);
  expect(found.notices).toContainEqual(expect.stringContaining('rebuilt'));
  expect(await world.indexed()).toMatchObject({ files: 1, exchanges: 1, problems: [] });
});

test('a large index gains a vector index, and small writes do not pile up files', async () => {
  const embeddings = await startEmbeddings();
  const world = await withNotes({}, { env: embeddings.env });
  mkdirSync(world.workspaceFolder, { recursive: true });
  const lines = Array.from(
    { length: 2100 },
    (_, index) => `word${index} other${index % 97} third${index % 13}`,
  );
  writeFileSync(join(world.workspaceFolder, 'big.md'), [...lines, 'the car'].join('\n'));
  for (let write = 0; write < 25; write++) {
    await world.alice.write('log.md', `entry${write}`);
    await world.pass(MINUTE);
  }

  expect((await world.alice.get(`${A}/memory/status?deep=true`)).deep).toMatchObject({
    vectorIndex: true,
    drifted: 0,
    embedderWorks: true,
  });
  expect((await world.alice.search('the automobile')).items[0].text).toContain('the car');
  expect(
    readdirSync(world.indexFolder, { recursive: true }).filter((name) =>
      /\/.*\.(lance|idx|arrow)$/.test(name),
    ).length,
  ).toBeLessThanOrEqual(30);
});

test('reindex starts again from the sources', async () => {
  const embeddings = await startEmbeddings();
  const world = await withNotes({ 'a.md': 'The car is red.' }, { env: embeddings.env });
  await world.indexed();

  await world.alice.post(`${A}/memory/reindex`);

  expect(await world.indexed()).toMatchObject({ files: 1, mode: 'hybrid' });
  expect(embeddings.texts).toEqual(['The car is red.', 'The car is red.']);
});

test('the tools search notes and conversations, and read around a result, after a reset too', async () => {
  const { alice, model } = await withNotes({
    'memory/2026-01-01.md': 'one\ntwo\nThe quince tree fruits in October.',
  });
  model.will(say('Jam, then.'));
  await alice.ask('What should I do with quinces?');
  await alice.post(`${A}/sessions/main/reset`);
  const calls = [
    ['memory_search', { query: 'quince' }],
    ['sessions_search', { query: 'quince' }],
    ['memory_get', { path: 'memory/2026-01-01.md', from: 2, lines: 1 }],
    ['memory_get', { path: 'session:main/1' }],
  ];
  model.will({ tools: calls.map(([name, input]) => ({ name, input })) });

  await alice.ask('Look it up');

  const [all, conversations, lines, exchange] = resultsOf(model.requests.at(-1)).map(
    ({ content }) => content,
  );
  expect(all).toMatch(/\[memory\/2026-01-01.md, lines 1-3\]\none\ntwo\nThe quince/);
  expect(conversations).toContain('[session:main/1, a conversation on 2026-03-02]');
  expect(conversations).not.toContain('October');
  expect(lines).toMatch(/^two\n/);
  expect(exchange).toBe('User: What should I do with quinces?\nAgent: Jam, then.');
});

test('a note of very many lines is searched to its end, and a result has the right line numbers', async () => {
  const world = await newWorld();
  const lines = Array.from({ length: 12_000 }, (_, index) =>
    index === 11_500 ? 'The boiler leaks' : `Entry ${index}`,
  );
  await world.alice.write('long.md', lines.join('\n'));

  const [{ startLine, endLine, text }] = (await world.alice.search('boiler')).items;

  expect(text).toContain('The boiler leaks');
  expect(text).toBe(lines.slice(startLine - 1, endLine).join('\n'));
  expect((await world.indexed()).lines).toBeLessThan(500);
});
