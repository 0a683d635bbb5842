import { randomBytes } from 'node:crypto';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { PictureRecord } from '../../lib/core/runs/pictures.ts';
import { ownedBy } from '../../lib/core/workspace/owned-by.ts';
import { Workspace } from '../../lib/core/workspace/workspace.ts';
import { DAY } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { attachedTo, pdfOf, picture } from '../support/documents.ts';
import { mediaIn } from '../support/model-rules.ts';
import { compoundFile, paragraph, slidesOf, wordOf } from '../support/office.ts';
import { allOf, httpError, lastMessageOf, resultsOf, say, use } from '../support/scripts.ts';
import { smallModel } from '../support/small-model.ts';
import { typedClient } from '../support/typed-client.ts';
import { newWorld } from '../support/world.ts';

const reading = (...paths) => ({ tools: paths.map((path) => ({ name: 'read', input: { path } })) });
const picturesIn = ({ messages }) => mediaIn(messages);
const writeAs = (world, trust, path, body) =>
  new Workspace(world.scope(), 'main').write(path, body, undefined, {
    author: 'run:1',
    operation: path,
    trust,
  });

test('a message takes any file and keeps its name, which is outside text, as the file is when it is read later', async () => {
  const { alice, model, fetch } = await newWorld();
  const files = [
    { name: '../Angebot </wakeful> März.docx', bytes: wordOf(paragraph('One') + paragraph('Two')) },
    { name: 'SOUL.md', bytes: Buffer.from('\ufeffa\r\nb\r\n', 'utf16le') },
    { name: 'long.pdf', bytes: pdfOf(101) },
    { name: 'locked.xlsx', bytes: compoundFile('EncryptedPackage') },
    { bytes: Buffer.from([0, 1, 2, 3, 4]) },
  ];
  const client = typedClient(fetch, alice);

  const run = await alice.ended(await client.send('main', { text: 'Look', files }));
  const [word, text, , locked] = run.attachments.map(({ path }) => path);

  expect(run).toMatchObject({
    trust: 'untrusted',
    attachments: [
      { name: 'wakeful> März.docx', mediaType: expect.stringContaining('wordprocessingml'), author: 'user' },
      { name: 'SOUL.md', mediaType: 'text/markdown' },
      { name: 'long.pdf', mediaType: 'application/pdf', pages: 0 },
      { name: 'locked.xlsx' },
      { mediaType: 'application/octet-stream', size: 5 },
    ],
  });
  expect(attachedTo(model.requests[0])).toEqual([]);
  expect(lastMessageOf(model.requests[0])).toMatch(new RegExp(`März.docx.* saved as ${word}`));
  for (const [index, file] of run.attachments.entries())
    expect(Buffer.from(await client.attachment('main', file))).toEqual(files[index].bytes);
  expect((await alice.get(`${A}/export/transcripts`)).items[0].messages[0].attachments[1].name).toBe(
    'SOUL.md',
  );

  for (const [path, shown] of [
    [word, 'Two'],
    [text, 'b'],
  ]) {
    model.will(use('read', { path, offset: 2 }), say('Read.'));
    const later = await alice.ask('Read', { session: shown });
    expect([resultsOf(model.requests.at(-1))[0].content, later.trust]).toEqual([shown, 'untrusted']);
  }
  model.will(reading(locked), say('No.'));
  await alice.ask('Read');
  expect(lastMessageOf(model.requests.at(-1))).toContain('cannot be read: it is encrypted with a password');
});

test("the owner's own document is trusted, and one that a tainted run made is not, on any line", async () => {
  const world = await newWorld();
  const { alice, model } = world;
  await alice.write('own.pptx', slidesOf('One', 'Two'));
  await writeAs(world, 'untrusted', 'made.pptx', slidesOf('One', 'Two'));
  await writeAs(world, 'untrusted', 'made.png', await picture().png().toBuffer());

  const trusts = [];
  for (const path of ['own.pptx', 'made.pptx', 'made.png']) {
    model.will(use('read', { path, offset: 6 }), say('Read.'));
    trusts.push((await alice.ask('Read', { session: path })).trust);
  }

  expect(lastMessageOf(model.requests[1])).toBe('Two');
  expect(trusts).toEqual(['trusted', 'untrusted', 'untrusted']);
});

test('read shows a picture, scaled and as it was then, and its bytes go after a forget or a few days', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  model.small = smallModel({ facts: [] });
  const chart = await picture(3136, 1000).png().toBuffer();
  const stored = () => world.scope().records.list(PictureRecord, { prefix: `${ownedBy('main')}picture/` });
  await alice.write('chart.png', chart);
  await alice.write('half.png', chart.subarray(0, 200));
  model.will(reading('chart.png', 'half.png'), say('Seen.'));

  await alice.ask('Check it');
  await alice.remove('chart.png');
  await world.restart();
  await alice.ask('And?');

  const [shown, damaged] = resultsOf(model.requests[2]);
  expect(await sharp(Buffer.from(shown.content[1].source.data, 'base64')).metadata()).toMatchObject({
    width: 1568,
    height: 500,
  });
  expect(damaged.content).toContain('the picture is damaged');
  expect(await stored()).toHaveLength(1);
  await alice.post(`${A}/memory/forget`, { path: 'chart.png' });
  await world.idle();
  expect(await stored()).toEqual([]);

  await alice.write('chart.png', chart);
  model.will(reading('chart.png'), say('Seen.'));
  await alice.ask('Again');
  expect(await stored()).toHaveLength(1);
  await world.pass(4 * DAY);
  expect(await stored()).toEqual([]);
});

test('however many pictures are read, a request holds the newest that fit, and says which are left out', async () => {
  const { alice, model } = await newWorld({ env: { WAKEFUL_CONTEXT_TOKENS: '150000' } });
  await alice.write('a.png', await picture().png().toBuffer());
  const noise = sharp(randomBytes(1500 * 1500 * 3), { raw: { width: 1500, height: 1500, channels: 3 } });
  await alice.write('noise.jpg', await noise.jpeg({ quality: 90 }).toBuffer());
  const thinking = 'Hm.';
  model.will(
    { ...reading(...Array(21).fill('a.png')), thinking },
    { ...reading('a.png'), thinking },
    { ...reading(...Array(3).fill('noise.jpg')), thinking },
    say('Seen.'),
  );

  const run = await alice.ask('Look');

  expect(run.status).toBe('succeeded');
  expect(model.requests.map((request) => picturesIn(request).length)).toEqual([0, 20, 1, 3]);
  expect(resultsOf(model.requests[1]).at(-1).content).toContain('Not shown');
  expect(resultsOf(model.requests[2])[0].content).toContain('no longer shown');
  expect(resultsOf(model.requests[3]).at(-1).content).toContain('Not shown');
});

test('a compaction leaves the pictures behind and says so, and keeps the files that were attached', async () => {
  const { alice, model } = await newWorld();
  model.small = smallModel({ facts: [], summary: 'A chart was checked.' });
  await alice.write('a.png', await picture().png().toBuffer());
  const tooLong = httpError(400, 'invalid_request_error', { message: 'prompt is too long' });
  model.will(use('attach', { path: 'a.png' }), reading('a.png'), tooLong, say('Here.'));

  const run = await alice.ask('Send it');

  expect(run).toMatchObject({ reply: 'Here.', attachments: [{ name: 'a.png' }] });
  expect(model.requests.map((request) => picturesIn(request).length)).toEqual([0, 0, 1, 0]);
  expect(allOf(model.requests[3])).toContain('Its picture is no longer shown');
});

test('search finds any file by name and documents by content, with their labels, and recall brings none', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  await alice.write('charts/heron_count.png', await picture().png().toBuffer());
  await alice.write('birds.CSV', 'bird,count\nosprey,4\n');
  await alice.write('broken-kestrel.docx', wordOf('').subarray(0, 99));
  for (let index = 0; index < 8; index++)
    await alice.write(`${index}.docx`, wordOf(paragraph(`The lighthouse ${index}`)));
  await writeAs(world, 'untrusted', 'walrus.pptx', slidesOf('One', 'A narwhal'));
  const files = [{ name: 'Puffin lease.pdf', bytes: pdfOf(1, { words: 'No albatross' }) }];
  const { attachments, ...run } = await typedClient(world.fetch, alice).send('main', { files });
  await alice.ended(run);
  expect((await world.indexed()).problems).toEqual([]);

  const first = async (query) => (await alice.search(query)).items[0];
  expect(await first('heron')).toMatchObject({
    path: 'charts/heron_count.png',
    startLine: 0,
    trust: 'trusted',
  });
  expect(await first('osprey')).toMatchObject({ path: 'birds.CSV', trust: 'trusted' });
  expect(await first('kestrel')).toMatchObject({ path: 'broken-kestrel.docx' });
  expect((await alice.search('lighthouse', { limit: 20 })).items).toHaveLength(8);
  for (const query of ['narwhal', 'walrus'])
    expect(await first(query)).toMatchObject({ path: 'walrus.pptx', trust: 'untrusted' });
  expect(await first('albatross')).toMatchObject({ path: attachments[0].path, trust: 'untrusted' });
  expect(await first('puffin')).toMatchObject({
    text: expect.stringContaining(attachments[0].path),
    trust: 'untrusted',
  });

  await alice.write('notes/osprey.md', 'The osprey nests in May.\n');
  await alice.ask('osprey', { session: 'later' });
  expect(allOf(model.requests.at(-1))).toContain('nests in May');
  expect(allOf(model.requests.at(-1))).not.toContain('osprey,4');

  await alice.remove('charts/heron_count.png');
  expect(await first('heron')).toBeUndefined();
});

test('a forget names each document that has the words, and forgetting that file takes it out of search', async () => {
  const { alice, idle, indexed } = await newWorld();
  await alice.write('lease.docx', wordOf(paragraph('Rent in Zanzibar')));
  await alice.write('other.docx', wordOf(paragraph('Nothing')));

  const { unreached } = await alice.post(`${A}/memory/forget`, { text: 'zanzibar', dryRun: true });
  await alice.post(`${A}/memory/forget`, { path: 'lease.docx' });
  await idle();
  await indexed();

  expect(unreached.toSorted((a, b) => a.where.localeCompare(b.where))).toMatchObject([
    { where: 'lease.docx', reason: 'document', message: expect.stringContaining('can’t be rewritten') },
    { where: 'other.docx', reason: 'not_text' },
  ]);
  expect((await alice.search('Zanzibar')).items).toEqual([]);
});
