import { expect, test } from 'vitest';
import { ScheduleRecord, schedulesOf } from '../../lib/features/schedules/schedule.ts';
import { HOUR, MINUTE } from '../../lib/platform/clock.ts';
import { put } from '../../lib/platform/record-type.ts';
import { A } from '../support/client.ts';
import { httpError, say } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

// Tests have only the simulated shell, which the doctor warns of.
const examine = async (user, fix = false) =>
  (await user.post(`${A}/doctor?wait=50`, { fix })).findings.filter(
    ({ check, status }) => status !== 'ok' && check !== 'sandbox',
  );

test('the doctor finds nothing wrong with a sound agent, and says what to do about a bad key, file or skill', async () => {
  const { alice, model } = await newWorld();
  model.small = say('OK');
  expect(await examine(alice)).toEqual([]);

  model.otherwise = httpError(401, 'authentication_error');
  model.small = model.otherwise;
  await alice.write('MEMORY.md', 'A line.\n'.repeat(3000));
  await alice.write('skills/a/SKILL.md', '');

  expect(await examine(alice)).toMatchObject([
    ...Array(2).fill({
      check: 'model',
      status: 'error',
      advice: expect.stringContaining('ANTHROPIC_API_KEY'),
    }),
    {
      check: 'prompt',
      status: 'warning',
      message: expect.stringContaining('MEMORY.md has 24000 characters'),
    },
    { check: 'skills', status: 'error', message: expect.stringContaining('skills/a/SKILL.md') },
  ]);
});

test('it mends an index that has drifted, a schedule that is not armed and a run that is stuck', async () => {
  let losing = false;
  const world = await newWorld({
    around: (name, call, [ring]) => (losing && name === 'ring' && ring.session ? undefined : call()),
  });
  const { alice, model, clock } = world;
  model.small = say('OK');
  const user = world.scope();
  await alice.write('memory/a.md', 'Tea');
  const schedule = await alice.addSchedule({
    schedule: { kind: 'every', everyMs: 2 * HOUR },
    reminder: 'Stretch',
  });
  await world.indexed();
  const [{ key, value }] = await user.records.list(ScheduleRecord, { prefix: schedulesOf('main') });
  await user.records.commit([put(ScheduleRecord, key, { ...value, nextRunAt: null })]);
  losing = true;
  const run = await alice.send('Hello');
  losing = false;
  clock.moveTo(clock.now() + 20 * MINUTE);
  expect((await examine(alice)).map(({ check, status }) => `${check} ${status}`)).toEqual([
    'schedules error',
    'runs error',
  ]);

  await user
    .blobs('agents/main/workspace/')
    .put('memory/b.md', Buffer.from('Quince'), { expect: 'absent', note: '' });
  const mended = (await examine(alice, true)).map(({ check, status }) => `${check} ${status}`);
  // On a laptop, any look at the index may notice such a change.
  if (!world.platform.editable) expect(mended[0]).toBe('index fixed');
  expect(mended.slice(-2)).toEqual(['schedules fixed', 'runs fixed']);

  expect(await alice.ended(run)).toMatchObject({ status: 'succeeded' });
  await world.live(2 * HOUR);
  expect(await alice.runsOf(schedule)).toMatchObject([{ status: 'delivered' }]);
  expect((await alice.search('quince')).items).toHaveLength(1);
  expect(await examine(alice)).toEqual([]);
});

test('the context is that of the request which follows', async () => {
  const { alice, model } = await newWorld();
  await alice.write('MEMORY.md', '记忆。\n'.repeat(6000));
  const { parts, opensEpoch } = await alice.get(`${A}/context`);
  const bytesOf = (...kinds) => parts.filter(({ kind }) => kinds.includes(kind)).map(({ bytes }) => bytes);

  await alice.ask('Hello');

  const [{ system, tools }] = model.requests;
  const files = bytesOf('file');
  expect(system.map(({ text }) => Buffer.byteLength(text))).toEqual([
    ...bytesOf('rules'),
    files.reduce((sum, bytes) => sum + bytes + 2),
    ...bytesOf('skills'),
  ]);
  expect(tools.map((tool) => Buffer.byteLength(JSON.stringify(tool)))).toEqual(bytesOf('tool'));
  expect(parts.filter(({ truncated }) => truncated).map(({ name }) => name)).toEqual(['MEMORY.md']);
  const next = await alice.get(`${A}/context`);
  expect([opensEpoch, next.opensEpoch, next.parts.at(-1).kind]).toEqual([true, false, 'conversation']);
});
