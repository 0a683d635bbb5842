import { expect, test } from 'vitest';
import { MINUTE } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { say, use } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

const titlesOf = async (user) => (await user.get(`${A}/sessions`)).items.map(({ title }) => title);

test('a session is called by its first words until it is given a title, and a forget reaches both', async () => {
  const { alice } = await newWorld();
  await alice.ask('Hello');
  await alice.ask(`Plan  the\ntrip to Zanzibar ${'and on '.repeat(20)}`, { session: 'one' });
  await alice.ask('Hello', { session: 'two' });
  await alice.patch(`${A}/sessions/two`, { title: ' Zanzibar hotels ' });
  expect(await titlesOf(alice)).toEqual([
    'Main conversation',
    expect.stringMatching(/^Plan the trip to Zanzibar .{25,35}$/),
    'Zanzibar hotels',
  ]);

  await alice.post(`${A}/memory/forget`, { text: 'Zanzibar' });

  expect((await titlesOf(alice)).join()).not.toContain('Zanzibar');
  expect((await alice.patch(`${A}/sessions/two`, { title: null })).title).toBe('Hello');
  expect((await alice.request('PATCH', `${A}/sessions/none`, { json: { title: 'x' } })).status).toBe(404);
});

test('deleting a session erases its messages and its title, and keeps the task and the note that came of it', async () => {
  const { alice, model, pass } = await newWorld();
  model.will(
    use('task', { action: 'create', title: 'Book the ferry' }),
    use('write', { path: 'memory/ferry.md', content: 'The ferry leaves at ten.' }),
    say('Done.'),
  );
  const run = await alice.ask('The ferry leaves at ten.', { session: 'trip' });
  await alice.patch(`${A}/sessions/trip`, { title: 'Sark' });
  await alice.addSchedule({
    schedule: { kind: 'every', everyMs: 60 * MINUTE },
    reminder: 'Pack',
    session: 'trip',
  });
  await pass(60 * MINUTE);
  expect(await alice.inbox()).toHaveLength(1);

  expect((await alice.request('DELETE', `${A}/sessions/trip`)).status).toBe(204);

  expect((await alice.request('GET', `/v1/runs/${run.id}`)).status).toBe(404);
  expect([(await alice.tasks())[0].title, await alice.read('memory/ferry.md')]).toEqual([
    'Book the ferry',
    'The ferry leaves at ten.',
  ]);
  expect([await alice.inbox(), (await alice.get(`${A}/schedules`)).items.length]).toEqual([[], 1]);
  await alice.ask('Again', { session: 'trip' });
  expect(await titlesOf(alice)).toEqual(['Again']);
});

test('the history is read from a position, in either order', async () => {
  const { alice } = await newWorld();
  for (const text of ['One', 'Two', 'Three']) await alice.ask(text);
  const read = async (query) =>
    (await alice.get(`${A}/sessions/main/messages?${query}`)).items.map(
      ({ position, text }) => `${position} ${text}`,
    );

  expect(await read('from=2&limit=3')).toEqual(['2 Two', '2 OK', '3 Three']);
  expect(await read('from=2&order=desc')).toEqual(['2 OK', '2 Two', '1 OK', '1 One']);
});

test('an inbox item is read once for every device, and an answer quotes it', async () => {
  const { alice, pass, clock } = await newWorld();
  await alice.addSchedule({ schedule: { kind: 'every', everyMs: 60 * MINUTE }, reminder: 'Stretch' });
  await pass(60 * MINUTE);
  const item = async () => (await alice.get('/v1/inbox')).items[0];
  const { agent, id, readAt, position } = await item();
  const { nextCursor } = await alice.get('/v1/changes');
  const readFirstAt = new Date(clock.now()).toISOString();

  await alice.post('/v1/inbox/read', {
    items: [
      { agent, id },
      { agent, id },
      { agent, id: 'gone' },
    ],
  });
  await pass(MINUTE);
  await alice.post('/v1/inbox/read', { items: [{ agent, id }] });

  expect([readAt, (await item()).readAt]).toEqual([null, readFirstAt]);
  expect((await alice.get(`/v1/changes?cursor=${nextCursor}`)).items).toContainEqual({ what: 'inbox' });
  await alice.ask('Done', { replyTo: id });
  const { items } = await alice.get(`${A}/sessions/main/messages`);
  expect(items.find(({ role }) => role === 'user').replyTo).toEqual({
    position,
    text: expect.stringContaining('Stretch'),
  });
});

test('a refused field is named with its limit, and a zone counts as set only once it has been', async () => {
  const { alice } = await newWorld();
  const json = { maxMessagesPerDay: 0, briefWishes: 'x'.repeat(1001), timezone: 'Mars' };

  expect((await alice.request('PATCH', '/v1/me', { json })).body.errors).toEqual([
    { field: 'timezone', code: 'invalid' },
    { field: 'maxMessagesPerDay', code: 'too_small', limit: 1 },
    { field: 'briefWishes', code: 'too_long', limit: 1000 },
  ]);
  expect((await alice.get('/v1/me')).timezoneIsSet).toBe(false);
  expect((await alice.patch('/v1/me', { timezone: 'UTC' })).timezoneIsSet).toBe(true);
});
