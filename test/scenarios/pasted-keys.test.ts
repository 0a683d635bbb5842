import { expect, test } from 'vitest';
import { openSecrets } from '../../lib/features/services/secrets.ts';
import { HOUR, MINUTE } from '../../lib/platform/clock.ts';
import { KEY_MARK } from '../../lib/text/credentials.ts';
import { A } from '../support/client.ts';
import { allOf, editOf, lastMessageOf, lastWords, say, use } from '../support/scripts.ts';
import { fact, smallModel } from '../support/small-model.ts';
import { newWorld } from '../support/world.ts';

const KEY = 'w3ath3rK3yQ7x9Lm2Np4Rs6Tv8';
const HEADER = `Authorization: Bearer ${KEY}`;
const ORIGIN = 'https://api.weather.example';
const PASTE = `Fetch the Osaka forecast with curl -H "${HEADER}" ${ORIGIN}/v1/forecast`;
const SERVICE = { id: 'weather', origin: ORIGIN, access: 'read' };

const holdingKey = ({ requests, smallRequests }) =>
  [...requests, ...smallRequests].filter((request) => JSON.stringify(request).includes(KEY)).length;
const offersOf = async (user) => (await user.get(`${A}/pasted-keys`)).items;

test('a pasted key is in none of the requests of a day and the next, and the history has it as it was typed', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  model.otherwise = say('Noted.');
  model.small = smallModel({ facts: (input) => [fact('event', 'forecast', /^User: (.*)/m.exec(input)[1])] });

  await alice.ask(PASTE);
  expect(lastWords(model.requests[0])).toBe(PASTE.replace(KEY, KEY_MARK));
  await alice.ask('And tomorrow?');
  await world.live(5 * HOUR);
  await alice.ask('What was the Osaka forecast?');
  await alice.ask('What was the Osaka forecast?', { session: 'other' });

  expect([model.requests.length, model.smallRequests.length, holdingKey(model)]).toEqual([4, 1, 0]);
  const found = JSON.stringify(await alice.search('Osaka forecast curl'));
  for (const text of [await alice.read('handoff.md'), await alice.read('memory/2026-03-02.md'), found]) {
    expect(text).toContain(`Bearer ${KEY_MARK}`);
    expect(text).not.toContain(KEY);
  }
  expect((await alice.search(KEY)).items).toEqual([]);
  expect((await alice.history())[0]).toBe(`user: ${PASTE}`);
});

test("a key that a model repeats reaches no note, card or later epoch, and the owner's own stays in its file", async () => {
  const world = await newWorld();
  const { alice, model } = world;
  const own = 'X-API-Key: own3rsK3y0123456789';
  await alice.write('TOOLS.md', `# Tools\r\n- ${own}\r\n`);
  model.will(
    {
      tools: [
        { name: 'write', input: { path: 'memory/2026-03-02.md', content: `- Forecast: ${HEADER}\n` } },
        editOf('TOOLS.md', '# Tools', `# Tools\n- ${HEADER}`),
        { name: 'task', input: { action: 'create', title: 'Forecast', goal: `Send ${HEADER}` } },
      ],
    },
    say(`I will send ${HEADER} for the forecast.`),
  );
  const handoff = { done: `Saved ${HEADER}`, status: '', blocked: '', next: '' };
  const loop = { kind: 'promise', followUp: HEADER, from: '2026-04-01', until: '', confidence: 1 };
  model.small = smallModel({ facts: [], handoff, commitments: [{ ...loop, text: `Forecast ${HEADER}` }] });

  await alice.ask('Set up the forecast');
  const inTheTurn = holdingKey(model);
  await world.live(5 * HOUR);
  await alice.ask('How is the forecast set up?');

  // Only the model's own calls held it, in the one request that followed them.
  expect([inTheTurn, holdingKey(model)]).toEqual([1, 1]);
  expect(await alice.read('TOOLS.md')).toBe(`# Tools\r\n- Authorization: Bearer ${KEY_MARK}\r\n- ${own}\r\n`);
  const stored = [
    await alice.read('memory/2026-03-02.md'),
    await alice.read('handoff.md'),
    (await alice.tasks())[0].goal,
    (await alice.get(`${A}/commitments`)).items[0].followUp,
  ];
  for (const text of stored) expect(text).toContain(`Bearer ${KEY_MARK}`);
});

test('a key in a note that was there already is not shown unasked, indexed or promoted', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  await alice.write('memory/2026-03-02.md', `- Fact (forecast): The forecast needs ${HEADER}\n`);
  await alice.write('handoff.md', `# Handoff\n\n## Done\n\n- Saved ${HEADER}\n`);
  await alice.post(`${A}/memory/dreams`);
  await world.indexed();

  await alice.ask('What does the forecast need?');

  expect(allOf(model.requests[0])).toContain(`The forecast needs Authorization: Bearer ${KEY_MARK}`);
  expect(holdingKey(model)).toBe(0);
  expect((await alice.search(KEY)).items).toEqual([]);
  expect(await alice.read('MEMORY.md')).not.toContain(KEY);
});

test('the owner is offered once, in their language, to store the key, and does so without typing it again', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  await alice.patch('/v1/me', { language: 'zh-Hans' });

  await alice.ask(PASTE);
  expect(lastMessageOf(model.requests[0])).toContain("store the key as a service's secret");
  expect(await alice.ask(`Again: ${HEADER}`)).toMatchObject({ notices: [{ code: 'key_left_out' }] });
  await world.pass(MINUTE);

  expect((await alice.get('/v1/inbox')).items).toMatchObject([
    { kind: 'notice', code: 'key_offer', text: expect.stringMatching(/^[^a-z]+$/i) },
  ]);
  const offers = await offersOf(alice);
  expect(offers).toMatchObject([{ origin: ORIGIN, in: 'Authorization', ending: '6Tv8' }]);
  expect([JSON.stringify(offers).includes(KEY), (await alice.get(`${A}/services`)).items]).toEqual([
    false,
    [],
  ]);

  const secret = { name: 'WEATHER_KEY', pasted: offers[0].id };
  await alice.post(`${A}/services`, { ...SERVICE, secret });

  expect(await openSecrets(world.scope(), 'main', ORIGIN)).toMatchObject([{ value: KEY }]);
  expect(await offersOf(alice)).toEqual([]);
  const elsewhere = { ...SERVICE, id: 'other', origin: 'https://other.example', secret };
  expect((await alice.request('POST', `${A}/services`, { json: elsewhere })).body.code).toBe(
    'already_decided',
  );
});

test("a pasted key replaces a service's own, a declined one is not offered again, and a forgotten one is gone", async () => {
  const world = await newWorld();
  const { alice } = world;
  await alice.post(`${A}/services`, { ...SERVICE, secret: { name: 'WEATHER_KEY', value: 'the-old-key' } });
  const others = 'X-API-Key: d3clin3d-key and X-Auth-Token: f0rgott3n-key';
  await alice.ask(`${PASTE} ${others}`);
  const idIn = async (place) => (await offersOf(alice)).find((offer) => offer.in === place).id;

  const both = { secret: { value: 'typed-key', pasted: await idIn('Authorization') } };
  expect((await alice.request('PATCH', `${A}/services/weather`, { json: both })).status).toBe(400);
  await alice.patch(`${A}/services/weather`, { secret: { pasted: await idIn('Authorization') } });
  await alice.request('DELETE', `${A}/pasted-keys/${await idIn('X-API-Key')}`);
  await alice.ask(others);

  expect(await openSecrets(world.scope(), 'main', ORIGIN)).toMatchObject([{ value: KEY }]);
  expect(await offersOf(alice)).toMatchObject([{ in: 'X-Auth-Token', ending: '' }]);
  await alice.post(`${A}/memory/forget?wait=50`, { text: 'f0rgott3n-key' });
  expect(await offersOf(alice)).toEqual([]);
});

test("a key that answers a task's question is not kept on the card", async () => {
  const { alice, model, idle } = await newWorld();
  await alice.addTask({ title: 'Forecast', blockedBy: { question: 'Which key?' } });
  model.will(use('task', { action: 'update', task: 'forecast', answered: true }), say('Thanks.'));

  await alice.ask(HEADER);
  await idle();

  expect(await alice.task('forecast')).toMatchObject({ answer: `Authorization: Bearer ${KEY_MARK}` });
});

test("a forwarded key is kept from the model too, and is never offered as the owner's", async () => {
  const world = await newWorld();
  const { alice, model } = world;

  await alice.ask(PASTE, { forwarded: true });
  await world.pass(MINUTE);

  expect([holdingKey(model), await offersOf(alice), await alice.inbox()]).toEqual([0, [], []]);
});
