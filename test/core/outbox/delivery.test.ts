import { buffer } from 'node:stream/consumers';
import { importJWK, jwtVerify } from 'jose';
import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lib/platform/clock.ts';
import { newBrowser } from '../../support/browser.ts';
import { A } from '../../support/client.ts';
import { serve } from '../../support/loopback.ts';
import { askedIn, byKind, lastMessageOf, plan, say, use } from '../../support/scripts.ts';
import { smallModel } from '../../support/small-model.ts';
import { newWorld } from '../../support/world.ts';

const at = (time) => ({ kind: 'at', at: `2026-03-${time}` });
const speaking = (request) =>
  plan(use('message', { message: askedIn(request).split('\n').at(-1) }), say(''))(request);

test('"don\'t ping me after 8" is stored and enforced, but a reminder for that time still comes', async () => {
  const { alice, model, live } = await newWorld();
  model.will(use('settings', { quietHours: '20:00-08:00', timezone: 'Europe/Berlin' }));
  model.otherwise = byKind({ wake: speaking });
  await alice.ask("Don't ping me after 8");
  await alice.addSchedule({ schedule: at('03T03:00'), message: 'URGENT!' });
  await alice.addSchedule({ schedule: at('02T22:00'), reminder: 'Pills' });

  await live(20 * HOUR);
  expect((await alice.get('/v1/inbox/held')).items).toMatchObject([{ text: 'URGENT!', why: 'quiet_hours' }]);
  await live(DAY);

  expect(await alice.delivered()).toEqual(['03-02T21:00 Pills', '03-03T07:00 URGENT!']);
});

test('quiet hours that the model only agreed to are set by the flush, and lifting them lets held messages go', async () => {
  const { alice, model, live } = await newWorld();
  model.small = smallModel({ facts: [], quietHours: [{ start: '20:00', end: '08:00' }] });
  model.otherwise = byKind({ wake: speaking });
  await alice.ask("Don't ping me after 8");
  await alice.addSchedule({ schedule: at('02T21:00'), message: 'Late' });
  await live(13 * HOUR);

  await alice.patch('/v1/me', { quietHours: null });
  await live(MINUTE);

  expect(await alice.delivered()).toEqual(['03-02T22:00 Late']);
});

test('what is over the daily cap comes the next day, as one message', async () => {
  const { alice, model, live } = await newWorld();
  await alice.patch('/v1/me', { maxMessagesPerDay: 2, quietHours: { start: '22:00', end: '07:00' } });
  model.otherwise = speaking;
  for (const time of ['02T10', '02T11', '02T12', '02T13', '03T10'])
    await alice.addSchedule({ schedule: at(`${time}:00`), message: time });

  await live(2 * DAY);

  expect(await alice.delivered()).toEqual([
    '03-02T10:00 02T10',
    '03-02T11:00 02T11',
    '03-03T07:00 02T12\n\n02T13',
    '03-03T10:00 03T10',
  ]);
});

test.each(['HEARTBEAT_OK', '**NO_REPLY**.\n'])('%s reaches the user by no route', async (text) => {
  const { alice, model, live } = await newWorld();
  const tools = [
    { name: 'message', input: { message: text } },
    { name: 'task', input: { action: 'update', task: 'check', progress: text, result: text } },
  ];
  model.otherwise = plan({ text, tools }, say(text));
  model.small = smallModel({
    facts: [],
    commitments: [
      {
        kind: 'promise',
        text: 'Garden',
        followUp: text,
        from: '2026-03-02T12:00',
        until: '',
        confidence: 1,
      },
    ],
  });
  await alice.write('HEARTBEAT.md', '- Look around');
  const { runId } = await alice.addTask({ title: 'Check', assignee: 'main' });
  const schedule = await alice.addSchedule({ schedule: at('02T10:00'), message: 'Look' });
  const run = await alice.ask('The garden');
  await live(5 * HOUR);

  const runs = [
    run.id,
    runId,
    (await alice.runsOf(schedule))[0].runId,
    (await alice.get(`${A}/heartbeat`)).lastBeat.runId,
  ];
  const paths = [
    '/v1/inbox',
    `${A}/tasks/check`,
    `${A}/commitments?all=true`,
    `${A}/sessions/main/messages`,
    `${A}/memory/search?q=calm+reply+heartbeat`,
  ];
  const seen = await Promise.all(
    [...paths, ...runs.flatMap((id) => [`/v1/runs/${id}`, `/v1/runs/${id}/events`])].map(alice.get),
  );
  expect(JSON.stringify(seen)).not.toMatch(/HEARTBEAT_OK|NO_REPLY/);
  expect(await alice.inbox()).toEqual([]);
});

test('a push is encrypted and signed, follows the inbox and replies, is retried, and removes a dead device', async () => {
  const received = [];
  const statuses = { '/gone': [410], '/flaky': [503] };
  const url = await serve(async (request, response) => {
    received.push({ path: request.url, headers: request.headers, body: await buffer(request) });
    response.writeHead(statuses[request.url]?.shift() ?? 201).end();
  });
  const { alice, model, live } = await newWorld({ env: { WAKEFUL_FETCH_ALLOW: new URL(url).host } });
  const [flaky, gone] = [newBrowser(`${url}/flaky`), newBrowser(`${url}/gone`)];
  for (const { device } of [flaky, gone, flaky]) await alice.post('/v1/devices', device);
  await alice.addSchedule({ schedule: at('02T10:00'), reminder: '吃药 '.repeat(2000) });

  await live(2 * HOUR);
  model.will(say('Hello there'));
  await alice.ask('Hi');
  await live(MINUTE);

  const pushes = received.filter(({ path }) => path === '/flaky');
  const [{ id }] = (await alice.get('/v1/inbox')).items;
  expect(pushes.map(({ body }) => flaky.read(body))).toMatchObject([
    { id },
    { id, data: { kind: 'reminder' } },
    { body: 'Hello there', data: { kind: 'reply' } },
  ]);
  expect(pushes[0].body.length).toBeLessThan(4096);
  const point = Buffer.from((await alice.get('/v1/push')).webPushKey, 'base64url');
  const key = await importJWK(
    { kty: 'EC', crv: 'P-256', x: point.toString('base64url', 1, 33), y: point.toString('base64url', 33) },
    'ES256',
  );
  await jwtVerify(pushes[0].headers.authorization.match(/t=([^,]+)/)[1], key, { audience: url });
  expect((await alice.get('/v1/devices')).items).toHaveLength(1);
  expect(lastMessageOf(model.requests[0])).toContain('吃药');
});

test('a device is refused if its address is private, its key is no key, or its platform is not set up', async () => {
  const { alice } = await newWorld();
  const refusal = async (json) => (await alice.request('POST', '/v1/devices', { json })).body.code;
  const { device } = newBrowser('https://push.example/a');
  const keys = { ...device.subscription.keys, p256dh: Buffer.alloc(65, 4).toString('base64url') };

  expect(await refusal(newBrowser('http://127.0.0.1:9/a').device)).toBe('address_refused');
  expect(await refusal({ ...device, subscription: { ...device.subscription, keys } })).toBe(
    'invalid_request',
  );
  expect(await refusal({ platform: 'apns', token: 'ab' })).toBe('switched_off');
});

test('a device that another user has registered since gets only theirs', async () => {
  const pushes = [];
  const url = await serve(async (request, response) =>
    response.end(String(pushes.push(await buffer(request)))),
  );
  const { alice, user, model, idle } = await newWorld({ env: { WAKEFUL_FETCH_ALLOW: new URL(url).host } });
  const [bob, browser] = [await user('bob'), newBrowser(`${url}/push`)];
  model.will(say('For Alice'), say('For Bob'));
  for (const one of [alice, bob]) await one.post('/v1/devices', browser.device);

  for (const one of [alice, bob]) await one.ask('Hello');
  await idle();

  expect(pushes.map((push) => browser.read(push).body)).toEqual(['For Bob']);
  expect((await alice.get('/v1/devices')).items).toEqual([]);
});
