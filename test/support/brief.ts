import { A } from './client.ts';
import { newWorld } from './world.ts';

/** A world in which the model's brief is an hour off, and the rent is due by then. */
export async function morningWorld(options = {}) {
  const world = await newWorld(options);
  await world.alice.patch('/v1/me', { morningBrief: '10:00', briefBy: 'model' });
  await world.alice.patch(`${A}/heartbeat`, { enabled: false });
  await world.alice.addTask({ title: 'Pay the rent', dueAt: '2026-03-02T09:30' });
  return world;
}

export async function briefsOf(user) {
  const { items } = await user.get('/v1/inbox?order=asc&limit=1000');
  return items.filter(({ kind }) => kind === 'brief').map(({ text }) => text);
}
