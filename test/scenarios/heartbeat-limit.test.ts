import { expect, test } from 'vitest';
import { HEARTBEAT_FILES } from '../../eval/heartbeat-files.ts';
import { DAY, MINUTE } from '../../lib/platform/clock.ts';
import { beatsOf, timesOf } from '../features/heartbeat/beats.ts';
import { A } from '../support/client.ts';
import { askedIn, editOf, plan, say, use } from '../support/scripts.ts';
import { every, readAs, reading, smallModel } from '../support/small-model.ts';
import { newWorld } from '../support/world.ts';

const H = `${A}/heartbeat`;
const PILLS = '- Remind me of my pills at 22:00\n';
const FILE = [
  PILLS,
  ...Object.values(HEARTBEAT_FILES).map(({ text }, index) => `# Part ${index}\n${text}`),
].join('\n');

const each = (meaning) => (input) => readAs()(input).map((item, index) => ({ ...item, ...meaning(index) }));
const NIGHT = [{ days: ['Sunday'], from: '03:00', until: '03:01' }];
const READINGS = {
  empty: [],
  invented: [
    { lines: [900], ...every(5) },
    { lines: [-1, 1], kind: 'note' },
  ],
  'absurd, with intervals': each((index) => every(index + 1)),
  'absurd, with clock times': each((index) => ({
    kind: 'routine',
    cron: [`${index * 5} ${index % 2}-23/2 * * *`],
  })),
  'absurd, with notes and hours': each((index) =>
    index % 2 ? { kind: 'note' } : { kind: 'hours', hours: NIGHT, wholeFile: true },
  ),
};

const callsOf = (model) => model.requests.length + model.smallRequests.length;

test.each(Object.keys(READINGS))(
  'a reading that is %s makes at most 48 calls a day, and the pills come at 22:00',
  async (name) => {
    const { alice, model, live } = await newWorld();
    await alice.patch('/v1/me', { quietHours: { start: '21:00', end: '23:00' } });
    model.small = smallModel({ checklist: READINGS[name] });
    model.otherwise = (request) =>
      askedIn(request).includes('pills')
        ? plan(use('message', { message: 'Pills' }), say(''))(request)
        : say('HEARTBEAT_OK');
    await alice.write('HEARTBEAT.md', FILE);

    await live(DAY - 1);

    expect(beatsOf(model).length + model.smallRequests.length).toBeLessThanOrEqual(48);
    expect((await alice.delivered()).filter((line) => line.endsWith(' Pills'))).toEqual([
      '03-02T22:00 Pills',
    ]);
    expect((await alice.get(H)).day.beats).toBeLessThanOrEqual(48);
  },
);

test('over the limit, beats are spread and clock times kept, and a confirmation covers only the plan that was seen', async () => {
  const { alice, model, live } = await newWorld();
  model.otherwise = say('HEARTBEAT_OK');
  model.small = reading({
    Prices: every(20),
    Faster: every(5),
    Brief: { kind: 'routine', cron: ['40 7 * * *'] },
  });
  await alice.write('HEARTBEAT.md', '- Prices, every 20 minutes\n- Brief at 7.40am\n');

  await live(DAY - 1);
  expect(callsOf(model)).toBe(48);
  expect(timesOf(model, 'Brief')).toEqual(['03 07:40']);
  expect(timesOf(model).at(-1) > '03 08:00').toBe(true);
  expect(await alice.inbox()).toEqual([expect.stringContaining('asks for 72 checks a day')]);

  const { toConfirm: plan, day } = await alice.get(H);
  expect(day).toMatchObject({ beats: 48, wantedBeats: 72 });
  expect(day.wantedCostUsd / day.costUsd).toBeCloseTo(1.5);
  await alice.post(`${H}/confirmation`, { plan });
  const before = callsOf(model);
  await live(110 * MINUTE);
  expect(callsOf(model) - before).toBe(6);

  await alice.write('HEARTBEAT.md', '- Faster, every 5 minutes\n');
  expect((await alice.get(`${H}?wait=30`)).day).toMatchObject({ beats: 72, wantedBeats: 288 });
  expect((await alice.request('POST', `${H}/confirmation`, { json: { plan } })).status).toBe(412);
});

test('a beat that keeps writing itself a new time is held to the limit, with its readings', async () => {
  const { alice, model, live, clock } = await newWorld();
  let time = '09:05';
  model.small = reading({ Next: { kind: 'note' } });
  model.otherwise = (request) => {
    if (request.messages.length > 1) return say('');
    const old = time;
    time = new Date(clock.now() + 300_000).toISOString().slice(11, 16);
    return { tools: [editOf('HEARTBEAT.md', old, time)] };
  };
  await alice.write('HEARTBEAT.md', `- Next check at ${time}\n`);

  await live(DAY - 1);

  expect(beatsOf(model).length).toBeGreaterThan(20);
  expect(beatsOf(model).length + model.smallRequests.length).toBeLessThanOrEqual(48);
});
