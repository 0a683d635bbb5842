import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { exportTo } from '../../lib/features/transfer/cli/export.ts';
import { DAY, HOUR, MINUTE } from '../../lib/platform/clock.ts';
import { setPaused } from '../../lib/platform/pausing.ts';
import { briefsOf, morningWorld } from '../support/brief.ts';
import { A } from '../support/client.ts';
import { commandClient } from '../support/command-client.ts';
import { Fuse } from '../support/faults.ts';
import { tempFolder } from '../support/folders.ts';
import { connectMail, mail, startOutside } from '../support/outside.ts';
import { askedIn, httpError, latch, plan, resultsOf, say, use } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

const RENT = expect.stringMatching(/^\*\*Due\*\*\n- Pay the rent[^\n]*$/);
const FALLBACK = expect.stringMatching(/^\*\*Due\*\*\n- Pay the rent.*\n\nI couldn’t finish the rest/);

test('the model reads the mail, and its reply comes with what is due, at the hour and in quiet hours', async () => {
  const outside = Object.assign(await startOutside(), { mail: 'Tom moved lunch to one.' });
  const { alice, model, live } = await morningWorld({ env: outside.env });
  await connectMail(alice, outside);
  await alice.patch('/v1/me', {
    briefWishes: 'Skip newsletters.',
    quietHours: { start: '09:30', end: '12:00' },
  });
  model.otherwise = (request) =>
    plan({ tools: [mail('read_mail')] }, say(resultsOf(request)[0]?.content.match(/Tom.*one\./)[0]))(request);

  await live(2 * HOUR);

  expect(askedIn(model.requests[0])).toMatch(/Skip newsletters\..*Pay the rent/s);
  expect((await alice.get('/v1/inbox')).items).toMatchObject([
    {
      kind: 'brief',
      trust: 'untrusted',
      createdAt: '2026-03-02T10:00:00.000Z',
      text: expect.stringMatching(/^\*\*Due\*\*\n- Pay the rent.*\n\nTom moved lunch to one\.$/),
    },
  ]);
});

test('code’s brief goes alone when the run is silent, fails or is over budget', async () => {
  const { alice, model, live } = await morningWorld();
  for (const script of [say('NO_REPLY'), httpError(400, 'invalid_request_error')]) {
    model.otherwise = script;
    await live(DAY);
  }
  const calls = model.requests.length;
  await alice.patch('/v1/me', { dailyBudgetUsd: 0 });
  await live(DAY);
  await alice.editTask('pay-the-rent', { status: 'succeeded' });
  await live(DAY);

  expect(model.requests).toHaveLength(calls);
  expect(await briefsOf(alice)).toEqual([
    RENT,
    FALLBACK,
    FALLBACK,
    expect.stringContaining('None of your tasks'),
  ]);
});

test('a run that is not done in ten minutes is stopped, and its late reply is not sent', async () => {
  const world = await morningWorld({ features: [] });
  const [asked, answer] = [latch(), latch()];
  world.model.otherwise = async () => {
    asked.open();
    await answer.opened;
    return say('Too late');
  };
  world.clock.moveTo(world.clock.now() + HOUR);
  await world.app.sweep();
  await asked.opened;

  world.clock.moveTo(world.clock.now() + 10 * MINUTE);
  await world.app.sweep();
  answer.open();
  await world.live(HOUR);

  expect(await briefsOf(world.alice)).toEqual([FALLBACK]);
});

test('in an operator’s pause code’s brief goes out, and no run follows when the pause ends', async () => {
  const world = await morningWorld({ features: [] });
  await setPaused(world.platform, true);
  await world.pass(HOUR);
  expect(await briefsOf(world.alice)).toEqual([FALLBACK]);

  await setPaused(world.platform, false);
  await world.pass(MINUTE);
  await world.live(HOUR);

  expect([await briefsOf(world.alice), world.model.requests]).toEqual([[FALLBACK], []]);
});

test('one brief goes out each morning, with a kill after each write', async () => {
  const fuse = new Fuse();
  const world = await morningWorld({ around: fuse.around });
  world.model.otherwise = say('A free day.');
  const first = world.clock.now() + HOUR;
  let days = 0;
  for (let crashed = true; crashed; days++) {
    world.clock.moveTo(first + days * DAY - MINUTE);
    await world.pass(0);
    world.clock.moveTo(first + days * DAY);
    fuse.blowAfter(1 + days * (inject('moto') ? 4 : 1));
    await Promise.allSettled([world.app.sweep()]);
    await Promise.race([fuse.blowing, world.idle()]);
    crashed = fuse.blown;
    await world.kill(fuse);
    await world.live(20 * MINUTE);
    expect(await briefsOf(world.alice)).toHaveLength(days + 1);
  }

  expect(days).toBeGreaterThan(inject('moto') ? 2 : 8);
  for (const brief of await briefsOf(world.alice)) expect(brief).toContain('Pay the rent');
});

test('only the main agent runs, and the others send code’s brief', async () => {
  const { alice, model, live } = await morningWorld();
  for (const id of ['home', 'work']) {
    await alice.post('/v1/agents', { id });
    await alice.patch(`/v1/agents/${id}/heartbeat`, { enabled: false });
    await alice.post(`/v1/agents/${id}/tasks`, { title: `Tidy ${id}`, dueAt: '2026-03-03' });
  }
  model.otherwise = say('A free day.');

  await live(2 * HOUR);

  expect(model.requests).toHaveLength(1);
  expect(await briefsOf(alice)).toHaveLength(3);
});

test('it is off until it is chosen in chat, and the wishes are exported and can be forgotten', async () => {
  const world = await newWorld();
  const { alice, model, idle } = world;
  expect(await alice.get('/v1/me')).toMatchObject({ briefBy: 'code', briefWishes: null });
  const briefWishes = 'Add the weather. Mention the clinic.';
  model.will(use('settings', { morningBrief: '07:00', briefBy: 'model', briefWishes }), say('Done'));
  await alice.ask('Brief me at seven');
  expect(await alice.get('/v1/me')).toMatchObject({ morningBrief: '07:00', briefBy: 'model', briefWishes });

  const folder = join(tempFolder(), 'export');
  await exportTo((await commandClient(world.fetch, alice)).client, 'main', folder);
  const bob = await world.user('bob');
  await (await commandClient(world.fetch, bob)).bring(folder);
  expect(await bob.get('/v1/me')).toMatchObject({ briefBy: 'code', briefWishes });

  await alice.post(`${A}/memory/forget`, { text: 'the clinic' });
  await idle();
  expect((await alice.get('/v1/me')).briefWishes).toBe('Add the weather.');
});
