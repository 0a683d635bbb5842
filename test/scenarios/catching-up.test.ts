import { expect, test } from 'vitest';
import { DAY, HOUR } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { use } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

test('one cursor tells what has changed, and nothing when nothing has', async () => {
  const { alice, model, idle, pass, user, clock } = await newWorld();
  await alice.post('/v1/agents', { id: 'finn' });
  let cursor = '';
  const after = async (work) => {
    await work;
    await idle();
    const { items, nextCursor } = await alice.get(`/v1/changes?cursor=${cursor}`);
    cursor = nextCursor;
    return items.map(({ what, agent }) => [agent, what].filter(Boolean).join(' '));
  };
  const everything = await after();

  expect(everything).toHaveLength(3 + 2 * 8);
  expect(await after((await user('bob')).ask('Hello'))).toEqual([]);
  expect(await after(alice.patch('/v1/me', { timezone: 'Asia/Tokyo' }))).toEqual(['me']);
  expect(await after(alice.write('photo.bin', 'x', 'finn'))).toEqual(['finn files']);
  expect(await after(alice.ask('Hello'))).toContain('main messages');
  expect(await after(alice.addTask({ title: 'Pack' }))).toEqual(['main tasks']);
  expect(
    await after(alice.addSchedule({ schedule: { kind: 'every', everyMs: HOUR }, reminder: 'Tea' })),
  ).toEqual(['main schedules']);
  expect(await after(pass(HOUR))).toEqual(
    expect.arrayContaining(['main inbox', 'main messages', 'main schedules']),
  );
  expect(await after(alice.patch(`${A}/trust`, { levels: { files: 'confirm' } }))).toEqual(['agents']);
  model.will(use('write', { path: 'a.md', content: 'A' }));
  expect(await after(alice.ask('Write'))).toContain('main approvals');
  expect(
    await after(alice.post(`/v1/approvals/${(await alice.approvals())[0].id}`, { decision: 'deny' })),
  ).toEqual(['main approvals']);
  expect(await after(alice.post(`${A}/memory/forget`, { text: 'Tea' }))).toEqual(
    expect.arrayContaining(['main inbox', 'main tasks']),
  );
  expect(await after(clock.moveTo(clock.now() + 31 * DAY))).toEqual(everything);
  expect((await alice.request('GET', '/v1/changes?cursor=nonsense')).body.code).toBe('invalid_cursor');
});
