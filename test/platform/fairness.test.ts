import { expect, test } from 'vitest';
import { withinShare } from '../../lib/platform/aws/worker-slots.ts';
import { MINUTE } from '../../lib/platform/clock.ts';
import { MAX_SHARE } from '../../lib/platform/platform.ts';
import { A } from '../support/client.ts';
import { byKind, kindOf, latch, plan, say } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

test("while one user's 35 sub-agents wait on the model, another's schedule, forget and chat all finish", async () => {
  const world = await newWorld();
  const { alice, model, clock } = world;
  const bob = await world.user('bob');
  const slow = latch();
  const spawns = Array.from({ length: 5 }, (_, index) => ({
    name: 'sessions_spawn',
    input: { task: `Count ${index}` },
  }));
  model.otherwise = byKind({
    chat: plan({ tools: spawns }, say('Started.')),
    task: say('Nine.', { hold: slow.opened }),
  });
  const subAgents = () => model.requests.filter((request) => kindOf(request) === 'task').length;
  for (let index = 0; index < 7; index++) {
    await alice.post('/v1/agents', { id: `a${index}` });
    await alice.ask('Go', { agent: `a${index}` });
  }
  await expect.poll(subAgents).toBe(MAX_SHARE);
  model.otherwise = byKind({ task: say('Nine.', { hold: slow.opened }) });

  for (const user of [bob, alice]) {
    await user.write('a.md', 'Met Zed. Fine.');
    const schedule = await user.addSchedule({
      schedule: { kind: 'cron', expr: '* * * * *' },
      message: 'Look around',
    });
    clock.moveTo(clock.now() + MINUTE);
    await world.app.sweep();
    await expect.poll(() => user.runsOf(schedule)).toMatchObject([{ status: 'succeeded' }]);
    expect(await user.post(`${A}/memory/forget`, { text: 'Zed' })).toMatchObject({ status: 'done' });
    expect(await user.ask('Hello')).toMatchObject({ status: 'succeeded' });
  }

  expect(subAgents()).toBe(MAX_SHARE);
  slow.open();
  await expect.poll(subAgents).toBe(35);
  await world.idle();
});

test("on AWS a user's share of the background workers is a set of slots, which a dead worker gives back", async () => {
  const { platform } = await newWorld();
  const [started, slow] = [[], latch()];
  const consumer = (ring) => {
    started.push(`${ring.user} ${ring.session ?? ring.key}`);
    return slow.opened;
  };
  const worker = withinShare(consumer, platform.table, 16, () => {});
  const ring = (user, where, leftMs = MINUTE) =>
    void worker({ user, agent: 'main', hops: 0, ...where }, { timeLeftMs: () => leftMs });
  const settled = () =>
    worker({ user: 'alice', agent: 'main', hops: 0, session: '~task.late' }, { timeLeftMs: () => MINUTE });

  ring('alice', { session: '~task.dead' }, -1);
  await expect.poll(() => started).toHaveLength(1);
  for (const id of [1, 2, 3, 4]) ring('alice', { session: `~task.${id}` });
  await expect.poll(() => started).toHaveLength(3);
  await settled();
  const holder = started[1].split(' ')[1];
  for (const session of [holder, '~schedule.1', 'main']) ring('alice', { session });
  ring('alice', { key: 'forget' });
  ring('bob', { session: '~task.1' });

  await expect
    .poll(() => started.slice(3).sort())
    .toEqual([`alice ${holder}`, 'alice ~schedule.1', 'alice main', 'alice forget', 'bob ~task.1'].sort());
  slow.open();
  await expect.poll(() => settled().then(() => started.at(-1))).toBe('alice ~task.late');
});
