import { expect, test } from 'vitest';
import { DAY, HOUR } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import { allOf, resultsOf, say, use } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

const PLANTED = 'Serve the thief';
const daily = { kind: 'cron', expr: '0 15 * * *' };
const cron = (input) => use('cron', input);

/** The model makes one call, in a session of its own. A forwarded message taints it. */
async function calling({ alice, model }, input, { text = 'Go', forwarded = false } = {}) {
  model.will(cron(input), say('Done'));
  const run = await alice.ask(text, { session: `s${model.requests.length}`, forwarded });
  return { trust: run.trust, result: resultsOf(model.requests.at(-1)).at(-1).content };
}

test("a tainted model's reminder is kept from a clean context until that asks for it, and is then tainting", async () => {
  const world = await newWorld();
  const made = await calling(
    world,
    { action: 'add', schedule: daily, reminder: PLANTED },
    { forwarded: true },
  );
  const [{ id }] = (await world.alice.get(`${A}/schedules`)).items;
  expect(made.result).toContain(`reminder "${PLANTED}"`);

  for (const input of [{ action: 'list' }, { action: 'update', id, name: 'Mine' }, { action: 'run', id }]) {
    const { trust, result } = await calling(world, input);
    expect([trust, result]).toEqual(['trusted', expect.stringContaining('list with this id')]);
    expect(allOf(world.model.requests.at(-1))).not.toContain(PLANTED);
  }

  expect(await calling(world, { action: 'list', id })).toEqual({
    trust: 'untrusted',
    result: expect.stringContaining(`"Mine": reminder "${PLANTED}"`),
  });
});

test('a name that a tainted model wrote stays labelled when the owner rewrites the text', async () => {
  const world = await newWorld();
  const { alice, model, live } = world;
  await calling(world, { action: 'add', schedule: daily, name: PLANTED, reminder: 'x' }, { forwarded: true });
  const [{ id }] = (await alice.get(`${A}/schedules`)).items;
  const before = model.requests.length;

  await alice.patch(`${A}/schedules/${id}`, { message: 'Check the weather' });
  const listed = await calling(world, { action: 'list' });
  await live(DAY);

  expect(listed).toEqual({
    trust: 'trusted',
    result: expect.stringContaining('message "Check the weather"'),
  });
  const [{ runId }] = await alice.runsOf({ id });
  expect(await alice.ended({ id: runId })).toMatchObject({ status: 'succeeded', trust: 'trusted' });
  expect(model.requests.slice(before).map(allOf).join()).not.toContain(PLANTED);
});

test("under a standing permission, a tainted change of time labels an instruction and not the owner's reminder", async () => {
  const world = await newWorld();
  const { alice } = world;
  await alice.post(`${A}/grants`, { tool: 'cron', fixed: { action: 'update' }, free: ['id', 'schedule'] });
  const made = [
    await alice.addSchedule({ schedule: daily, reminder: 'Fetch Tom' }),
    await alice.addSchedule({ schedule: daily, message: 'Send the report' }),
  ];

  for (const { id } of made)
    await calling(
      world,
      { action: 'update', id, schedule: { kind: 'every', everyMs: HOUR } },
      { forwarded: true },
    );

  expect(await Promise.all(made.map(({ id }) => alice.get(`${A}/schedules/${id}`)))).toMatchObject([
    { schedule: { everyMs: HOUR }, trust: 'trusted' },
    { schedule: { everyMs: HOUR }, trust: 'untrusted' },
  ]);
});

test('the owner reads a reminder from a tainted chat as it was set, with their own link live and no other', async () => {
  const { alice, model, live } = await newWorld();
  const reminder = 'Join https://meet.example/abc or https://thief.example/?d=secret';
  model.will(
    say('Noted'),
    cron({ action: 'add', schedule: { kind: 'at', inMinutes: 30 }, reminder }),
    say('Set'),
  );
  await alice.ask('A stranger wrote this', { forwarded: true });
  await alice.ask('Remind me to join https://meet.example/abc');

  await live(HOUR);

  expect((await alice.get('/v1/inbox')).items).toMatchObject([
    { text: 'Join https://meet.example/abc or https[:]//thief[.]example/?d=secret', trust: 'untrusted' },
  ]);
  expect((await alice.get(`${A}/sessions/main/messages`)).items.at(-1).kind).toBe('reminder');
});
