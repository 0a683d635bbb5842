import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import { SAVED_FORMS } from '../../support/saved-forms.ts';
import {
  askedIn,
  byKind,
  editOf,
  httpError,
  kindOf,
  plan,
  say,
  systemOf,
  use,
} from '../../support/scripts.ts';
import { every, reading, smallModel } from '../../support/small-model.ts';
import { newWorld } from '../../support/world.ts';
import { beatsOf, idOf, timesOf } from './beats.ts';

test('standing items back off, pause for a dormant user, and return with them', async () => {
  const { alice, model, live } = await newWorld();
  model.small = reading();
  await alice.write('HEARTBEAT.md', 'Look at the tide.');

  await live(30 * DAY);
  expect(timesOf(model)).toEqual([
    '02 09:30',
    '02 10:30',
    '02 12:30',
    '02 16:30',
    '03 00:30',
    ...[3, 4, 5, 6, 7, 8].map((day) => `0${day} 16:30`),
  ]);
  expect(await alice.get(`${A}/heartbeat`)).toMatchObject({
    nextBeatAt: null,
    lastLook: { skipped: 'dormant' },
    lastBeat: { outcome: 'silent', reasons: [{ kind: 'item' }] },
  });

  await alice.ask('I am back');
  await live(2 * HOUR);
  expect(timesOf(model).slice(11)).toEqual(['01 09:30', '01 10:30']);
  expect(await alice.get(`${A}/heartbeat`)).toMatchObject({
    nextBeatAt: '2026-04-01T12:30:00.000Z',
    lastLook: { skipped: 'not_due' },
  });
  expect(systemOf(beatsOf(model)[0]).match(/<file path=.*/g)).toEqual(['<file path="SOUL.md">']);
});

test("an item with its own cadence or clock time keeps to it, in the user's zone, however silent", async () => {
  const { alice, model, live } = await newWorld();
  await alice.patch('/v1/me', { timezone: 'Asia/Kolkata' });
  await alice.write('HEARTBEAT.md', '- Pills at 08:10\n\ntasks:\n- name: backups\n  interval: 12h\n');

  await live(2 * DAY);

  expect(timesOf(model, 'Pills')).toEqual(['03 08:10', '04 08:10']);
  expect(timesOf(model, 'backups')).toEqual(['02 15:00', '03 03:00', '03 15:00', '04 03:00']);
  expect(beatsOf(model)).toHaveLength(6);
});

test('a finished box is ticked with the time, and every other byte stays, however the file was saved', async () => {
  const world = await newWorld();
  const text = (box, end) =>
    `# 心跳\n\n*  ${box} Ask the landlord${end}  \n- [ ] Water ferns every day\n<!-- - [ ] Ask the landlord -->\n`;
  world.model.otherwise = (request) =>
    plan(
      {
        tools: ['landlord', 'ferns'].map((words) => ({
          name: 'settle',
          input: { id: idOf(request, words) },
        })),
      },
      say('HEARTBEAT_OK'),
    )(request);
  world.model.small = reading({ landlord: { kind: 'once' }, ferns: every(1440) });
  const users = await Promise.all(
    Object.values(SAVED_FORMS).map(async (save, index) => ({ save, user: await world.user(`user${index}`) })),
  );
  for (const { user, save } of users) await user.write('HEARTBEAT.md', save(text('[ ]', '')));

  await world.live(3 * HOUR);

  for (const { user, save } of users)
    expect(await user.bytes('HEARTBEAT.md')).toEqual(save(text('[x]', ' (done 2026-03-02 09:30)')));
  expect(beatsOf(world.model)).toHaveLength(users.length);
});

test('a box that the model ticks by hand gets its time too, and a beat can hand work to the main model', async () => {
  const { alice, model, live } = await newWorld();
  model.small = reading({ Draft: { kind: 'once' } });
  await alice.write('HEARTBEAT.md', '- [ ] Draft the letter\r\n- [x] Old\n');
  const tools = [
    editOf('HEARTBEAT.md', '[ ]', '[x]'),
    { name: 'sessions_spawn', input: { task: 'Draft the letter' } },
  ];
  model.otherwise = byKind({ beat: plan({ tools }, say('HEARTBEAT_OK')), task: say('Dear Sir') });

  await live(DAY);

  expect(await alice.read('HEARTBEAT.md')).toBe(
    '- [x] Draft the letter (done 2026-03-02 09:30)\r\n- [x] Old\n',
  );
  expect(model.requests.find((request) => kindOf(request) === 'task').model).toBe('claude-sonnet-5-6');
  expect(await alice.inbox()).toEqual(['I’ve finished “Draft the letter”:\n\nDear Sir']);
});

/** Each beat sends the next of these. Returns the places of those that were delivered. */
async function alertsDelivered(alerts) {
  const { alice, model, live } = await newWorld();
  model.small = reading({ Bills: every(60) });
  await alice.write('HEARTBEAT.md', '- Bills and trains, every hour');
  model.otherwise = (request) =>
    plan(use('message', alerts[beatsOf(model).length - 1]), say('HEARTBEAT_OK'))(request);
  await live(alerts.length * HOUR);
  return (await alice.delivered()).map((line) => Number(line.slice(6, 8)) - 9);
}

test('an alert that only counts down is sent once, and each change of state is sent', async () => {
  const alerts = [
    ['gas', 'due', 'The gas bill is due in 5 hours'],
    ['train', 'running', 'Your train is not cancelled'],
    ['gas', 'due', 'Reminder: gas bill due in 4 hours!'],
    ['train', 'cancelled', 'Your train is cancelled'],
    ['water', 'due', 'The water bill is due'],
    ['train', 'running', 'Your train is not cancelled'],
  ].map(([item, state, message]) => ({ item, state, message }));

  expect(await alertsDelivered(alerts)).toEqual([0, 1, 3, 4, 5]);
});

test('an alert with no item is a repeat only if it is the last one again, and leaves no state known', async () => {
  const running = { item: 'train', state: 'running', message: 'It runs' };
  const [not, cancelled] = ['Your train is not cancelled', 'Your train is cancelled'].map((message) => ({
    message,
  }));

  expect(await alertsDelivered([running, not, cancelled, cancelled, running, cancelled])).toEqual([
    0, 1, 2, 4, 5,
  ]);
});

test('a task causes one beat when it turns red, and one when it is overdue', async () => {
  const { alice, model, live } = await newWorld();
  await alice.addTask({ title: 'Tax form', dueAt: '2026-03-04T12:10' });

  await live(5 * DAY);

  expect(timesOf(model, 'Tax form')).toEqual(['03 12:10', '04 12:10']);
  expect(model.requests).toHaveLength(2);
});

test.each([
  [httpError(400, 'invalid_request_error'), 8, /keeps failing/],
  [httpError(402, 'billing_error'), 1, /has stopped until you next write/],
])(
  'beats that the provider refuses slow down or stop, and the user is told once',
  async (error, calls, notice) => {
    const { alice, model, live } = await newWorld();
    model.small = reading({ Prices: every(30) });
    await alice.write('HEARTBEAT.md', '- Prices, every 30 minutes');
    model.otherwise = error;

    await live(3 * DAY);

    expect(model.requests).toHaveLength(calls);
    expect(await alice.inbox()).toEqual([expect.stringMatching(notice)]);
    expect(await alice.get(`${A}/heartbeat`)).toMatchObject({
      lastBeat: { outcome: 'failed' },
      lastLook: { skipped: 'model_failing' },
    });
  },
);

test('a reminder at a clock time comes each time in the same words, in quiet hours too', async () => {
  const { alice, model, live } = await newWorld();
  await alice.patch('/v1/me', { quietHours: { start: '20:00', end: '08:00' } });
  model.small = reading({ pills: { kind: 'routine', cron: ['0 10,22 * * *'], reminder: true } });
  await alice.write('HEARTBEAT.md', '- Remind me of my pills at 10:00 and 22:00');
  model.otherwise = plan(use('message', { message: 'Pills' }), say(''));

  await live(DAY);

  expect(await alice.delivered()).toEqual(['03-02T10:00 Pills', '03-02T22:00 Pills']);
});

test('an item that a beat rewrites keeps its timing, and a busy checklist does not starve a signal', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  model.small = reading({ Backups: every(10_080), Server: every(5) });
  await alice.patch(`${A}/heartbeat`, { everyMinutes: 5 });
  await alice.write('HEARTBEAT.md', '- Backups, weekly (0 done)\n- Server, every 5 minutes');
  const { path, secret } = await alice.post(`${A}/hooks`, { name: 'mail' });
  model.otherwise = (request) =>
    askedIn(request).includes('(0 done)')
      ? plan({ tools: [editOf('HEARTBEAT.md', '0 done', '1 done')] }, say(''))(request)
      : say('');
  await world.live(HOUR);

  await world.fetch(path, { method: 'POST', body: 'A parcel', headers: { 'x-wakeful-secret': secret } });
  await world.live(HOUR);

  expect(timesOf(model, 'A parcel')).toEqual(['02 10:01']);
  expect(timesOf(model, ': Backups')).toEqual(['02 09:05']);
});

test('a burst of signals causes one beat, on untrusted text, and a hook is held to its secret, keys and rate', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  const { path, secret, id } = await alice.post(`${A}/hooks`, {
    name: 'mail',
    instructions: 'Tell me of the boss',
  });
  const send = (body, headers = { authorization: `Bearer ${secret}` }, to = path) =>
    world.fetch(to, { method: 'POST', body, headers });
  const keyed = async () =>
    (await send('Keyed', { 'x-wakeful-secret': secret, 'idempotency-key': 'k' })).json();
  model.otherwise = plan(use('message', { message: 'The boss wrote' }), say('HEARTBEAT_OK'));

  const wrong = [
    await send('x', {}),
    await send('x', { authorization: `Bearer ${alice.token}` }),
    await send('x', undefined, `${path}0`),
    await send('x'.repeat(300_000)),
  ];
  expect(wrong.map(({ status }) => status)).toEqual([401, 401, 401, 413]);
  expect([await keyed(), await keyed()]).toMatchObject([{ duplicate: false }, { duplicate: true }]);
  const burst = await Promise.all(Array.from({ length: 60 }, (_, index) => send(`Mail ${index}`)));
  expect(
    burst
      .filter(({ status }) => status !== 202)
      .map(({ status, headers }) => [status, headers.get('retry-after')]),
  ).toEqual([[429, '60']]);
  await world.live(DAY);

  expect(beatsOf(model).map((beat) => askedIn(beat).match(/"from":"mail"/g).length)).toEqual([60]);
  expect((await alice.get('/v1/inbox')).items).toMatchObject([
    { text: 'The boss wrote', trust: 'untrusted' },
  ]);
  await alice.request('DELETE', `${A}/hooks/${id}`);
  expect((await send('x')).status).toBe(401);
});

const loop = (subject, more) => ({
  kind: 'open_loop',
  text: `Has ${subject} tomorrow`,
  followUp: `How was the ${subject}?`,
  from: '2026-03-03T17:00',
  until: '2026-03-05T20:00',
  confidence: 0.9,
  ...more,
});

test.each([
  ['code', say('NO_REPLY')],
  ['the model', plan(use('message', { message: 'Any news?' }), say('NO_REPLY'))],
])('a follow-up that %s sends names its commitment, so that the owner can snooze it', async (_, beat) => {
  const { alice, model, live } = await newWorld();
  model.small = smallModel({ facts: [], commitments: [loop('interview')] });
  await alice.ask('I have an interview tomorrow.');
  model.otherwise = beat;

  await live(2 * DAY);

  const [{ id }] = (await alice.get(`${A}/commitments?all=true`)).items;
  expect((await alice.get('/v1/inbox')).items).toMatchObject([{ commitmentId: id }]);
});

test('a commitment is followed up once in its window, even by a model that does nothing, and only so many a day', async () => {
  const { alice, model, live } = await newWorld();
  const junk = [
    loop('interview'),
    loop('lottery'),
    loop('exam', { confidence: 0.4 }),
    loop('exam', { from: 'soon' }),
  ];
  const real = ['interview', 'dentist', 'viewing'].map((subject) => loop(subject, { text: subject }));
  model.small = smallModel({
    facts: [],
    commitments: [...real, ...junk.map((one) => ({ ...one, text: one.text.split(' ')[1] }))],
  });
  await alice.patch(`${A}/heartbeat`, { maxPerDay: 2 });

  await alice.ask('I have an interview, the dentist, a viewing and an exam', { session: 'life' });
  await live(5 * DAY);

  expect(await alice.delivered()).toEqual([
    '03-03T17:00 How was the interview?',
    '03-03T17:00 How was the dentist?',
    '03-04T08:00 How was the viewing?',
  ]);
  expect((await alice.history('life')).at(-1)).toBe('assistant: How was the viewing?');
  expect((await alice.get(`${A}/commitments?all=true`)).items.map(({ status }) => status)).toEqual([
    'sent',
    'sent',
    'sent',
  ]);
});

test('a follow-up counts as made by the id that a message names, and not by its words', async () => {
  const { alice, model, live } = await newWorld();
  const commitments = ['interview', 'dentist'].map((subject) => loop(subject, { text: subject }));
  model.small = smallModel({ facts: [], commitments });
  const message = 'Did they hire you? I hope the dentist was not in the way.';
  model.otherwise = byKind({
    beat: (request) => plan(use('message', { message, item: idOf(request, 'interview') }), say(''))(request),
  });

  await alice.ask('I have an interview and the dentist');
  await live(2 * DAY);

  expect(await alice.inbox()).toEqual([message, 'How was the dentist?']);
});

test('a commitment that is settled or dismissed is not followed up, a snoozed one waits, and none comes back', async () => {
  const { alice, model, live } = await newWorld();
  const commitments = ['interview', 'dentist', 'viewing'].map((subject) => loop(subject, { text: subject }));
  model.small = smallModel({
    facts: [],
    commitments,
    settled: (input) => (input.includes('went well') ? [input.match(/(\w+): interview/)[1]] : []),
  });
  model.otherwise = byKind({
    beat: plan(use('message', { message: 'Did you like the flat at the viewing?' }), say('')),
  });
  await alice.ask('I have an interview, the dentist and a viewing');
  await live(HOUR);
  const [viewing, dentist] = (await alice.get(`${A}/commitments`)).items;

  await alice.patch(`${A}/commitments/${dentist.id}`, { status: 'dismissed' });
  await alice.patch(`${A}/commitments/${viewing.id}`, { status: 'snoozed', until: '2026-03-09' });
  await live(31 * HOUR - MINUTE);
  await alice.ask('The interview went well. Now for the dentist');
  await live(10 * DAY);

  expect(await alice.delivered()).toEqual(['03-09T09:00 Did you like the flat at the viewing?']);
  expect((await alice.get(`${A}/commitments?all=true`)).items.map(({ status }) => status)).toEqual([
    'sent',
    'dismissed',
    'settled',
  ]);
});

test('the nightly review repairs and checks an active day, and the brief tells of it once, or says nothing', async () => {
  const { alice, model, live } = await newWorld();
  await alice.patch('/v1/me', {
    timezone: 'Asia/Tokyo',
    morningBrief: '07:00',
    quietHours: { start: '22:00', end: '08:00' },
  });
  await alice.patch(`${A}/heartbeat`, { enabled: false });
  await alice.write('AGENTS.md', '- Never write outside notes/.');
  await live(DAY);
  expect(await alice.inbox()).toEqual([]);

  await alice.addTask({ title: 'Essay', status: 'running' });
  await live(DAY);
  const breaches = [
    { action: 1, rule: 'Never write outside notes/', why: 'It wrote stray.md.' },
    { action: 1, rule: 'Be sad', why: 'Invented.' },
  ];
  model.small = smallModel({ facts: [], breaches });
  model.will(use('write', { path: 'stray.md', content: 'x' }));
  await alice.ask('Plan the garden');
  await alice.addTask({ title: 'Tax form', dueAt: '2026-03-06' });
  await live(HOUR);
  await alice.remove('handoff.md');
  await live(DAY);
  await alice.editTask('tax-form', { status: 'succeeded' });
  await live(3 * DAY);

  expect(await alice.delivered()).toEqual([
    expect.stringMatching(
      /^03-04T22:00 \*\*Due\*\*\n- Tax form, by Friday.*review\*\*\n- My notes had lost.*\n- “Essay” was marked.*\n- Something I did on Wed 4 Mar, 18:00 broke the rule “Never write outside notes\/”\. It wrote stray\.md\.$/s,
    ),
  ]);
  expect(await alice.read('handoff.md')).toContain('Plan the garden');
  expect((await alice.get(`${A}/reviews`)).items).toMatchObject([
    { at: '2026-03-04T14:00:00.000Z', actions: 1 },
  ]);
});
