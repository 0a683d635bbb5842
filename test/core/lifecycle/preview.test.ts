import { expect, test } from 'vitest';
import { DAY } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import { say } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

const forget = (user, body) => user.post(`${A}/memory/forget`, body);
const preview = (user, body) => forget(user, { ...body, dryRun: true });
const listed = (matches) => matches.map(({ kind, where, text }) => `${kind} ${where}: ${text}`).sort();
const daily = (text) => ({
  schedule: { kind: 'cron', expr: '0 8 * * *' },
  reminder: text,
});

test('a preview changes nothing, and the forget then takes what it listed and names each place', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  await alice.write('health.md', 'Old dose of vitamin A.\n');
  await alice.write('health.md', 'Take vitamin A daily. Never mix vitamin K with warfarin.\n');
  await alice.write('vitamin-a.csv', 'vitamin A,900\nzinc,11\n');
  const kept = await alice.addSchedule(daily('Take your vitamin D'));
  const gone = await alice.addSchedule(daily('Take your vitamin A'));
  const cut = await alice.addSchedule(daily('Buy vitamin A. Feed the cat.'));
  const task = await alice.addTask({ title: 'Pharmacy', goal: 'Ask about vitamin A. Pay.' });
  model.will(say('Noted.'));
  await alice.ask('Hello. Is vitamin A safe?');

  const seen = await preview(alice, { text: 'vitamin A' });

  expect(seen).toMatchObject({ status: 'preview', removed: null, complete: true });
  expect(listed(seen.matches.filter(({ where }) => where !== 'handoff.md'))).toEqual(
    [
      'file health.md: Take vitamin A daily.',
      'file vitamin-a.csv: vitamin A,900',
      'message main: Is vitamin A safe?',
      `schedule ${gone.id}: Take your vitamin A`,
      `schedule ${cut.id}: Buy vitamin A.`,
      `task ${task.id}: Ask about vitamin A.`,
      'version health.md: Old dose of vitamin A.',
    ].sort(),
  );
  expect(listed(seen.nearMatches)).toEqual([
    'file health.md: Never mix vitamin K with warfarin.',
    `schedule ${kept.id}: Take your vitamin D`,
  ]);
  expect(await alice.read('health.md')).toContain('vitamin A');

  const { removed } = await forget(alice, { text: 'vitamin A' });
  await world.live(DAY);

  expect(await alice.read('health.md')).toBe('Never mix vitamin K with warfarin.\n');
  expect(await alice.read('vitamin-a.csv')).toBe('zinc,11\n');
  expect((await alice.inbox()).sort()).toEqual(['Feed the cat.', 'Take your vitamin D']);
  expect(removed).toMatchObject({
    files: 2,
    messages: 1,
    skipped: [],
    unreached: [{ where: 'vitamin-a.csv', reason: 'name' }],
  });
  expect(removed.touched).toEqual(
    expect.arrayContaining([
      { kind: 'task', where: task.id, title: 'Pharmacy', whole: false },
      { kind: 'schedule', where: gone.id, whole: true },
      { kind: 'schedule', where: cut.id, whole: false },
    ]),
  );
  expect(new Set(removed.touched.map(({ kind, where }) => kind + where))).toEqual(
    new Set(seen.matches.map(({ kind, where }) => kind + where)),
  );
  expect((await preview(alice, { text: 'vitamin A' })).matches).toEqual([]);
});

test('`only` erases just the chosen matches, near ones too, with the old versions that hold them', async () => {
  const { alice } = await newWorld();
  await alice.write('a.md', 'My locker code is 4471.\n');
  await alice.write(
    'a.md',
    'My locker code is 4471.\nA locker code has four digits.\nCode of the lockers: 4471\n',
  );
  await alice.write('b.md', 'My locker code is 4471.\n');
  const { matches, nearMatches } = await preview(alice, { text: 'locker code' });
  const only = [
    matches.find(({ where, text }) => where === 'a.md' && text.includes('4471')).id,
    nearMatches[0].id,
  ];

  expect((await preview(alice, { text: 'locker code', only })).matches.map(({ id }) => id)).toEqual(only);
  await forget(alice, { text: 'locker code', only });

  expect(await alice.read('a.md')).toBe('A locker code has four digits.\n');
  expect(await alice.versions('a.md')).toHaveLength(1);
  expect(await alice.read('b.md')).toBe('My locker code is 4471.\n');
});

test("a file's copy of a line leaves the owner's own, and their reminder, unless those are chosen", async () => {
  const { alice } = await newWorld();
  const line = 'Takes heart pills before breakfast.';
  for (const path of ['USER.md', 'USER copy.md', 'USER copy 2.md']) await alice.write(path, `- ${line}\n`);
  const { id } = await alice.addSchedule(daily(line));

  const { removed } = await forget(alice, { path: 'USER copy.md' });

  expect(removed.touched).toEqual([{ kind: 'file', where: 'USER copy.md', whole: true }]);
  expect(await alice.read('USER.md')).toBe(`- ${line}\n`);
  const { matches, nearMatches } = await preview(alice, { path: 'USER copy 2.md' });
  expect(listed(nearMatches)).toEqual([`file USER.md: ${line}`, `schedule ${id}: ${line}`]);

  await forget(alice, { path: 'USER copy 2.md', only: [...matches, ...nearMatches].map((one) => one.id) });
  expect(await alice.read('USER.md')).toBe('');
});

test('a name that is a common word is forgotten by way of its preview', async () => {
  const { alice } = await newWorld();
  await alice.write('a.md', 'Met Will. It will rain.\n');
  const { matches } = await preview(alice, { text: 'Will' });

  await forget(alice, { text: 'Will', only: [matches.find(({ text }) => text === 'Met Will.').id] });

  expect(await alice.read('a.md')).toBe('It will rain.\n');
});

test('a long history is read in a thread, and only the versions that hold the phrase go', async () => {
  const { alice } = await newWorld();
  const days = Array.from({ length: 3000 }, (_, day) => `Day ${day} was quiet.\r\n`).join('');
  for (const end of ['', 'Met Zed.\r\n', 'Met Zed.\r\nEnd.\n']) await alice.write('diary.md', days + end);

  await forget(alice, { text: 'zed' });

  expect(await alice.read('diary.md')).toBe(`${days}End.\n`);
  expect(await alice.versions('diary.md')).toHaveLength(2);
});

test("a webhook's instructions are reached, and a later forget clears what an earlier result named", async () => {
  const { alice } = await newWorld();
  await alice.post(`${A}/hooks`, { name: 'door', instructions: 'Tell Zed. Log it.' });

  const first = await forget(alice, { text: 'Zed' });

  expect(first.removed.touched).toMatchObject([{ kind: 'webhook', title: 'door' }]);
  expect((await alice.get(`${A}/hooks`)).items[0].instructions).toBe('[forgotten] Log it.');
  await forget(alice, { text: 'door' });
  expect((await alice.get(`${A}/memory/forget/${first.id}`)).removed.touched).toEqual([]);
});

test.each([
  [{ text: 'Zed', only: [] }, 'at least one'],
  [{ text: 'Zed', only: ['x'] }, 'not the id of a match'],
  [{ text: ' ', dryRun: true }, 'give the words'],
])('%j is refused by its cause', async (json, cause) => {
  const { alice } = await newWorld();
  expect((await alice.request('POST', `${A}/memory/forget`, { json })).body).toMatchObject({
    status: 400,
    detail: expect.stringContaining(cause),
  });
});
