import { expect, test } from 'vitest';
import { DAY, SECOND } from '../../../lib/platform/clock.ts';
import { newWorld } from '../../support/world.ts';

/** Starts an upload of one byte, and sends that. */
async function upload(user) {
  const { id } = await user.post('/v1/uploads', { size: 1 });
  expect(await statusOf(user, id)).toBe(204);
  return id;
}

const statusOf = async (user, id) =>
  (await user.request('PUT', `/v1/uploads/${id}/parts/0`, { body: 'x' })).status;
const isStored = (world, id) => world.scope().blobs(`uploads/${id}/`).exists('0');

test("a user's fifty-first upload takes the place of their oldest", async () => {
  const world = await newWorld();
  const { alice, clock } = world;
  const bob = await world.user('bob');
  const bobs = await upload(bob);
  const ids = [];
  while (ids.length < 50) {
    clock.moveTo(clock.now() + SECOND);
    ids.push(await upload(alice));
  }
  const [oldest, ...rest] = ids;
  expect(await isStored(world, oldest)).toBe(true);

  rest.push(await upload(alice));

  expect([await statusOf(alice, oldest), await isStored(world, oldest)]).toEqual([404, false]);
  expect(await Promise.all(rest.map((id) => statusOf(alice, id)))).toEqual(Array(50).fill(204));
  expect(await statusOf(bob, bobs)).toBe(204);
});

test('an upload that is not used is erased after a day', async () => {
  const world = await newWorld();
  const id = await upload(world.alice);

  await world.pass(DAY - SECOND);
  expect(await isStored(world, id)).toBe(true);
  await world.pass(SECOND);

  expect([await statusOf(world.alice, id), await isStored(world, id)]).toEqual([404, false]);
});
