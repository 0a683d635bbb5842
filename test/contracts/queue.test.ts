import { expect, test } from 'vitest';
import { latch } from '../support/scripts.ts';
import { newStorage } from '../support/storage.ts';

const ring = (session) => ({ user: 'alice', agent: 'main', session, hops: 0 });

test("a session's rings come one at a time, and hold up no other session", async () => {
  const { platform, consume, idle } = await (await newStorage()).open();
  const slow = latch();
  const started = [];
  consume(async ({ session }) => {
    started.push(session);
    if (session === 'slow') await slow.opened;
  });

  await platform.queue.ring(ring('slow'));
  await expect.poll(() => started).toEqual(['slow']);
  await platform.queue.ring(ring('slow'));
  await platform.queue.ring(ring('quick'));
  await expect.poll(() => started).toEqual(['slow', 'quick']);
  slow.open();
  await idle();

  expect(started).toEqual(['slow', 'quick', 'slow']);
});

test('a ring waits for a consumer, and arrives as it was sent', async () => {
  const { platform, consume, idle } = await (await newStorage()).open();
  const sent = { user: 'auth0|杭州', agent: 'main', session: 'a:b', hops: 3 };
  const received = [];

  await platform.queue.ring(sent);
  consume(async (message) => void received.push(message));
  await idle();

  expect(received).toEqual([sent]);
});
