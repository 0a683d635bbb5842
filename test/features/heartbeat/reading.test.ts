import { expect, test } from 'vitest';
import { z } from 'zod';
import { HEARTBEAT_FILES } from '../../../eval/heartbeat-files.ts';
import { blocksOf } from '../../../lib/features/heartbeat/outline.ts';
import { heartbeatKey } from '../../../lib/features/heartbeat/state.ts';
import { clockOf } from '../../../lib/features/heartbeat/timing.ts';
import { DAY, HOUR, MINUTE } from '../../../lib/platform/clock.ts';
import { BOOKKEEPING } from '../../../lib/platform/record-policies.ts';
import { put, recordType } from '../../../lib/platform/record-type.ts';
import { A } from '../../support/client.ts';
import { askedIn, editOf, httpError, lastMessageOf, plan, say, use } from '../../support/scripts.ts';
import { every, reading, smallModel } from '../../support/small-model.ts';
import { newWorld } from '../../support/world.ts';
import { beatsOf, idOf, timesOf } from './beats.ts';

const H = `${A}/heartbeat`;
const WEEK = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];

async function withFile(text, small) {
  const world = await newWorld();
  world.model.otherwise = say('HEARTBEAT_OK');
  if (small) world.model.small = small;
  await world.alice.write('HEARTBEAT.md', text);
  return world;
}

test.each([
  ['log', 'at my regular checks', ['02 09:30', '02 10:30', '02 12:30', '02 16:30', '03 00:30']],
  ['minor', 'at my regular checks', ['02 09:30', '02 10:30', '02 12:30', '02 16:30', '03 00:30']],
  ['brief', 'every day at 7:30', ['03 07:30']],
  ['zone', '22:00 (Eastern Time)', ['02 15:00', '02 19:00', '02 23:00', '03 03:00']],
  [
    'hours',
    'only every day from 8:00 to 22:00',
    ['02 09:30', '02 10:30', '02 12:30', '02 16:30', '03 08:00'],
  ],
])('the file "%s", rightly read, is one item that runs when it was meant to', async (name, when, times) => {
  const { text, reading: checklist } = HEARTBEAT_FILES[name];
  const { alice, model, live } = await withFile(text, smallModel({ checklist }));

  const view = await alice.get(`${H}?wait=30`);
  await live(DAY);

  expect(view).toMatchObject({
    items: [{ readBy: 'model', when: expect.stringContaining(when) }],
    reading: { status: 'read', unreadLines: [] },
    day: { beats: times.length },
    toConfirm: null,
  });
  expect(view.notes.map(({ lines }) => lines)).toEqual({ log: [[4, 5]], hours: [[2]] }[name] ?? []);
  expect(timesOf(model)).toEqual(times);
  expect(timesOf(model, 'Search shipped')).toEqual([]);
  expect([model.smallRequests.length, await alice.inbox()]).toEqual([1, []]);
});

test('only a section whose words changed is read again, and what asks for nothing is never read', async () => {
  const { alice, model, live } = await withFile(
    '# Heartbeat\n<!-- - x -->\n- [x] Old\n\ntasks:\n- name: a\n  interval: 6h\n',
    reading(),
  );
  const [home, work] = ['## Home\n- [ ] Boiler\n- Post\n', '## Work\n- Mail\n'];
  const readAfter = async (text) => {
    await live(2 * MINUTE);
    const before = model.smallRequests.length;
    await alice.write('HEARTBEAT.md', text);
    await live(2 * MINUTE);
    return model.smallRequests.slice(before).map((request) => lastMessageOf(request).split('\n').slice(2));
  };

  expect(await readAfter(home + work)).toEqual([
    ['1| # Home', '2| - [ ] Boiler', '3| - Post', '4| # Work', '5| - Mail'],
  ]);
  expect(
    await readAfter(`${work}\n${home.replace('[ ] Boiler', '[x] Boiler (done 2026-03-02 09:00)')}`),
  ).toEqual([]);
  expect(await readAfter(`${home + work}- Diary\n`)).toEqual([['4| # Work', '5| - Mail', '6| - Diary']]);
  expect(model.smallRequests).toHaveLength(2);
});

test('with no usable answer the prose is one standing item, the owner is told once, and the tries end', async () => {
  const { alice, model, live } = await withFile(
    '- Tide at 18:00\n- Mail hourly\n\nAnd the river.\n',
    say('No idea'),
  );

  await live(2 * DAY);

  expect(await alice.get(H)).toMatchObject({
    items: [
      { lines: [1], readBy: 'code', cadence: 'cron 0 18 * * *' },
      { lines: [2, 4], readBy: 'unread', kind: 'standing' },
    ],
    reading: { status: 'unread', unreadLines: [2, 4] },
  });
  expect(await alice.inbox()).toEqual([
    expect.stringContaining('lines 2 and 4 of HEARTBEAT.md (starting with “Mail hourly”)'),
  ]);
  expect(model.smallRequests).toHaveLength(3);

  model.small = reading({ Mail: every(60), Tide: { kind: 'routine', cron: ['0 18 * * *'] } });
  await alice.post(`${H}/reading`);
  expect((await alice.get(`${H}?wait=30`)).items.map(({ when }) => when)).toEqual([
    'every day at 18:00',
    'every hour',
    'at my regular checks',
  ]);
});

test('an item that fails its checks is unread, spoils no other, and can be corrected line by line', async () => {
  const meanings = {
    Invented: { lines: [1, 99] },
    Zone: { kind: 'routine', cron: ['0 9 * * *'], zone: 'BST' },
    Never: { kind: 'routine', cron: ['0 9 31 2 *'] },
    Past: { kind: 'once', at: '2020-01-01T09:00' },
    Hours: { hours: [{ days: WEEK, from: '8', until: 'late' }] },
    Good: { kind: 'routine', cron: ['0 9 * * *'], zone: 'EST' },
  };
  const { alice } = await withFile(`- ${Object.keys(meanings).join('\n- ')}`, reading(meanings));

  expect((await alice.get(`${H}?wait=30`)).items).toMatchObject([
    { lines: [1, 2, 3, 4, 5], readBy: 'unread' },
    { lines: [6], zone: 'America/New_York' },
  ]);

  const [{ id }] = (await alice.get(H)).items;
  const { reading: left } = await alice.patch(`${H}/items/${id}`, { lines: [2, 4], kind: 'note' });
  expect(left.unreadLines).toEqual([1, 3, 5]);
});

test('a box that was ticked before it was read is opened again if it proves to recur', async () => {
  const text = '- [ ] Ask the landlord\n- [ ] Water ferns every day\n';
  const { alice, model, live } = await withFile(text, httpError(500, 'api_error'));
  model.otherwise = (request) =>
    plan(
      {
        tools: ['landlord', 'ferns'].map((words) => ({
          name: 'settle',
          input: { id: idOf(request, words) },
        })),
      },
      say(''),
    )(request);
  await live(40 * MINUTE);
  expect((await alice.read('HEARTBEAT.md')).match(/\[x\]/g)).toHaveLength(2);

  model.small = reading({ landlord: { kind: 'once' }, ferns: every(1440) });
  await live(DAY);

  expect(await alice.read('HEARTBEAT.md')).toBe(
    '- [x] Ask the landlord (done 2026-03-02 09:30)\n- [ ] Water ferns every day\n',
  );
});

test('a one-off with no box ends when it is settled, or when its time has come', async () => {
  const meanings = { bank: { kind: 'once' }, Dentist: { kind: 'once', at: '2026-03-03T15:00' } };
  const { model, live, nextDue } = await withFile(
    '- Ring the bank\n- Dentist tomorrow at 3pm',
    reading(meanings),
  );
  model.otherwise = (request) => plan(use('settle', { id: idOf(request, 'bank') }), say(''))(request);

  await live(3 * DAY);

  expect(timesOf(model)).toEqual(['02 09:30', '03 15:00']);
  expect((await nextDue()) ?? Infinity).toBeGreaterThan(Date.parse('2026-03-20'));
});

test('a correction outlives other edits and new readings, and can be undone', async () => {
  const { alice, model, live } = await withFile(
    '## A\n- Backups\n- Old news\n',
    reading({ news: { kind: 'note' } }),
  );
  const { items, notes } = await alice.get(`${H}?wait=30`);
  const correct = (id, json) => alice.request('PATCH', `${H}/items/${id}`, { json });

  const refused = [
    await correct('nothing', { kind: 'note' }),
    await correct(items[0].id, { kind: 'routine' }),
    await correct(items[0].id, { timings: [{ kind: 'cron', expr: '* * * * *' }] }),
    await correct(items[0].id, { zone: 'Mars/Olympus' }),
  ];
  expect(refused.map(({ status }) => status)).toEqual([404, 400, 400, 400]);
  await correct(items[0].id, { timings: [{ kind: 'cron', expr: '0 20 * * *' }], zone: 'Asia/Tokyo' });
  await correct(notes[0].id, { kind: 'standing', hours: [{ days: WEEK, from: '14:00', until: '14:30' }] });
  await alice.write('HEARTBEAT.md', '## B\n- Old news\n- Backups\n');
  await live(DAY);
  expect([timesOf(model, 'Backups'), timesOf(model, 'news')]).toEqual([['02 11:00'], ['02 14:00']]);

  const [news] = (await alice.get(H)).items;
  expect((await alice.request('DELETE', `${H}/items/${news.id}/correction`)).body).toMatchObject({
    items: [{ text: 'Backups', readBy: 'owner', kind: 'routine' }],
    notes: [{ text: 'Old news', readBy: 'model' }],
  });
});

test('a line that looks like a log keeps running, but not through quiet hours, until the owner settles it', async () => {
  const { alice, model, live } = await withFile(
    '## Log\n- 10:15 shipped search\n- [2026-02-01 18:00] shipped sync\n- Pills at 10:45\n',
    reading({ '': { kind: 'note' } }),
  );
  await alice.patch('/v1/me', { quietHours: { start: '10:00', end: '11:00' } });
  model.otherwise = (request) =>
    plan(use('message', { message: askedIn(request).match(/search|sync|Pills/)[0] }), say(''))(request);
  await live(3 * HOUR);

  expect(await alice.delivered()).toEqual([
    expect.stringMatching(/2 lines of HEARTBEAT.md, starting with “10:15 shipped search”.*open Tasks/),
    '03-02T10:45 Pills',
    '03-02T11:00 search',
  ]);
  const { proposals } = await alice.get(H);
  expect(proposals).toMatchObject([
    { lines: [2, 3], when: 'every day at 10:15', proposed: 'a note that I don’t act on' },
    { lines: [4] },
  ]);

  const answer = ({ id }, decision) => alice.request('POST', `${H}/proposals/${id}`, { json: { decision } });
  await answer(proposals[0], 'accept');
  await answer(proposals[1], 'decline');
  await live(DAY);

  expect(timesOf(model)).toEqual(['02 10:15', '02 10:45', '03 10:45']);
  expect((await answer(proposals[1], 'accept')).status).toBe(404);
});

test('a long log pushes out no other item, and one answer settles all of it', async () => {
  const log = Array.from({ length: 210 }, (_, index) => `- ${clockOf(index * 6)} shipped`);
  const { alice, model, live } = await withFile(
    ['## Log', ...log, '## Do', '- Brief at half past nine', '- Pills at 09:20'].join('\n'),
    reading({ shipped: { kind: 'note' }, Brief: { kind: 'routine', cron: ['30 9 * * *'] } }),
  );
  await live(35 * MINUTE);
  expect([timesOf(model, 'Pills'), timesOf(model, 'Brief')]).toEqual([['02 09:20'], ['02 09:30']]);

  const [{ id }] = (await alice.get(H)).proposals;

  expect(await alice.post(`${H}/proposals/${id}`, { decision: 'accept' })).toMatchObject({
    items: [{ lines: [213] }, { lines: [214] }],
    problem: null,
  });
});

test('a log line that a beat adds is a note with no question, and an item that it rewrites is not', async () => {
  const { alice, model, live } = await withFile(
    '- Pills at 09:10\n## Log\n',
    reading({ ',': { kind: 'note' } }),
  );
  model.will({ tools: [editOf('HEARTBEAT.md', '09:10\n## Log', '09:10, taken\n## Log\n- 09:11, reminded')] });

  await live(DAY + HOUR);

  expect(timesOf(model)).toEqual(['02 09:10', '03 09:10']);
  expect(await alice.get(H)).toMatchObject({ notes: [{ lines: [3] }], proposals: [{ lines: [1] }] });
});

test('a one-off keeps its date, and does not run again, when its section is read again', async () => {
  const text = '- Dentist on 2 March at 15:00\n- Ring Bob tomorrow at 3pm\n';
  const at = (date) => ({ kind: 'once', at: `2026-03-${date}T15:00` });
  const { alice, model, live } = await withFile(text, reading({ Dentist: at('02'), Bob: at('03') }));
  await live(DAY);

  model.small = reading({ Dentist: { kind: 'once' }, Bob: at('04'), Thanks: { kind: 'note' } });
  await alice.write('HEARTBEAT.md', `${text}- Thanks\n`);
  await live(DAY);
  await alice.post(`${H}/reading`);
  await live(DAY);

  expect([timesOf(model, 'Dentist'), timesOf(model, 'Bob')]).toEqual([['02 15:00'], ['03 15:00']]);
});

test('confirming a higher rate accepts no proposal', async () => {
  const { alice } = await withFile('- Prices, often\n- Pills at 22:00\n', reading({ Prices: every(10) }));
  const { toConfirm: plan } = await alice.get(`${H}?wait=30`);

  expect(await alice.post(`${H}/confirmation`, { plan })).toMatchObject({
    toConfirm: null,
    day: { beats: 144 },
    items: [{}, { when: 'every day at 22:00' }],
    proposals: [{ lines: [2] }],
  });
});

test('items that fall due close together share a beat, and none runs twice', async () => {
  const meanings = {
    Tea: { kind: 'routine', cron: ['0 10 * * *'] },
    Cake: { kind: 'routine', cron: ['3 10 * * *'] },
  };
  const { model, live } = await withFile('- Tea at ten\n- Cake just after', reading(meanings));

  await live(2 * DAY);

  expect(beatsOf(model).map((beat) => askedIn(beat).match(/Tea|Cake/g))).toEqual(
    Array(2).fill(['Tea', 'Cake']),
  );
});

test('a file from before there were readings is read with no edit, and its items keep their turns', async () => {
  const world = await newWorld({ working: false });
  const { alice, model, clock } = world;
  const text = '## Brief (9 AM)\n- Weather\n- News\n## Other\n- Backups, every 6 hours\n';
  model.small = smallModel({
    checklist: [
      { lines: [2, 3], kind: 'routine', cron: ['0 9 * * *'] },
      { lines: [5], ...every(360) },
    ],
  });
  await alice.write('HEARTBEAT.md', text);
  const stateOf = ({ id, line }) => [
    id,
    { since: clock.now() - 9 * DAY, lastAt: clock.now(), line, silent: 3 },
  ];
  const released = {
    ...{ enabled: true, everyMinutes: 30, maxPerDay: 3, toldOf: [], followUps: { date: '', count: 0 } },
    ...{ activeAt: 0, running: null, failures: 0, stopped: false, signalsAt: 0 },
    ...{ lastBeat: null, lastLook: null, nextBeatAt: null },
    items: Object.fromEntries(blocksOf(text).map(stateOf)),
  };
  await world
    .scope()
    .records.commit([put(recordType('heartbeat', z.unknown(), BOOKKEEPING), heartbeatKey('main'), released)]);

  world.startWorking();
  await world.live(DAY);

  expect([timesOf(model, 'News'), timesOf(model, 'Backups')]).toEqual([
    ['03 09:00'],
    ['02 15:00', '02 21:00', '03 03:00', '03 09:00'],
  ]);
});
