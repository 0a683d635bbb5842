import { expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { picture } from '../support/documents.ts';
import { byKind, messagesOf, plan, resultsOf, say, use } from '../support/scripts.ts';
import { smallModel } from '../support/small-model.ts';
import { newWorld } from '../support/world.ts';

const attach = (path) => use('attach', { path });
const message = (text) => use('message', { message: text });
const namesOf = ({ text, attachments = [] }) => [text, ...attachments.map(({ name }) => name)];
const inboxOf = async (user) => (await user.get('/v1/inbox?order=asc')).items;
const copiesOf = async (user) =>
  (await user.get(`${A}/files`)).items.filter(({ path }) => path.startsWith('attachments/'));

async function inBackground(world, ...steps) {
  world.model.otherwise = byKind({ wake: plan(...steps, say('Done.')) });
  const at = new Date(world.clock.now() + MINUTE).toISOString();
  await world.alice.addSchedule({ schedule: { kind: 'at', at }, message: 'Report' });
  await world.pass(MINUTE);
}

test('a file goes with the reply, and stays as it was when the original is changed or deleted', async () => {
  const { alice, model, pass } = await newWorld();
  const chart = await picture().png().toBuffer();
  await alice.write('out/图表 1.png', chart);
  await alice.write('page.html', '<script>1</script>');
  const tries = ['out/图表 1.png', './page.html', 'page.html', 'missing.csv'];
  model.will({ tools: tries.flatMap((path) => attach(path).tools) }, say('Here.'));

  const run = await alice.ask('Chart it');
  await alice.write('out/图表 1.png', 'changed');
  await alice.remove('page.html');

  expect(run.attachments).toMatchObject([
    { name: '图表 1.png', mediaType: 'image/png', size: chart.length, author: 'assistant' },
    { name: 'page.html', mediaType: 'text/html' },
  ]);
  expect(resultsOf(model.requests[1]).at(-1).content).toContain('There is no file missing.csv');
  expect(await alice.bytes(run.attachments[0].path)).toEqual(chart);
  const page = await alice.request('GET', `${A}/files/${run.attachments[1].path}`);
  expect([page.text, page.headers.get('content-type')]).toEqual([
    '<script>1</script>',
    'application/octet-stream',
  ]);
  const { items } = await alice.get(`${A}/sessions/main/messages`);
  expect(items.map(({ attachments }) => attachments)).toEqual([undefined, run.attachments]);
  expect((await alice.events(run)).at(-1).run.attachments).toEqual(run.attachments);

  model.small = smallModel({ facts: [] });
  await pass(5 * HOUR);
  await alice.ask('What was in it?');
  expect(messagesOf(model.requests.at(-1))).toContain(`you sent the user: ${run.attachments[0].path}`);
});

test('a file that is corrected and attached again goes once, even with no words', async () => {
  const { alice, model } = await newWorld();
  const write = (content) => use('write', { path: 'a.csv', content });
  model.will(write('1'), attach('a.csv'), write('2'), attach('a.csv'), say('NO_REPLY'));

  const { attachments } = await alice.ask('Go');

  expect(await Promise.all(attachments.map(({ path }) => alice.read(path)))).toEqual(['2']);
  expect((await alice.get(`${A}/sessions/main/messages`)).items.map(namesOf)).toEqual([
    ['Go'],
    ['', 'a.csv'],
  ]);
});

test("a background run's files reach the inbox once, whenever it calls message, and outlast a forget", async () => {
  const world = await newWorld();
  const { alice } = world;
  await alice.write('a.csv', 'A');
  await alice.write('b.csv', 'B');

  await inBackground(world, attach('a.csv'), message('First'), attach('a.csv'), attach('b.csv'));
  await inBackground(world, attach('a.csv'));
  await alice.post(`${A}/memory/forget`, { text: 'Zanzibar' });
  await world.idle();

  const inbox = await inboxOf(alice);
  expect(inbox.map(namesOf)).toEqual([
    ['First', 'a.csv'],
    ['Here is the file that goes with my last message.', 'b.csv'],
    ['Here is a file for you.', 'a.csv'],
  ]);
  expect(await Promise.all(inbox.map(({ attachments }) => alice.read(attachments[0].path)))).toEqual([
    'A',
    'B',
    'A',
  ]);
  expect((await alice.get(`${A}/sessions/main/messages`)).items.map(namesOf)).toEqual(inbox.map(namesOf));
});

test("a forget erases the words from a file's name, and a forgotten file's copies", async () => {
  const world = await newWorld();
  const { alice, model } = world;
  await alice.write('Zanzibar plan.csv', 'A');
  await alice.write('b.csv', 'B');
  model.will(attach('Zanzibar plan.csv'), attach('b.csv'), say('Here.'));
  const run = await alice.ask('Go');
  await inBackground(world, attach('Zanzibar plan.csv'));

  for (const target of [{ text: 'Zanzibar' }, { path: 'Zanzibar plan.csv' }]) {
    await alice.post(`${A}/memory/forget`, target);
    await world.idle();
  }

  const left = [await alice.ended(run), await inboxOf(alice), await alice.get(`${A}/sessions/main/messages`)];
  expect(JSON.stringify(left)).not.toContain('Zanzibar');
  expect(await copiesOf(alice)).toMatchObject([{ path: run.attachments[1].path }]);
});
