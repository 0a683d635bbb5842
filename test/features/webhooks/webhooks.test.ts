import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { expect, test } from 'vitest';
import { DAY, HOUR, iso, MINUTE } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import { Fuse } from '../../support/faults.ts';
import { serve } from '../../support/loopback.ts';
import { newWorld } from '../../support/world.ts';

const [KEY, NEXT_KEY] = ['a', 'b'].map(
  (letter) => `whsec_${Buffer.from(letter.repeat(32)).toString('base64')}`,
);

async function withBackend(options) {
  const backend = { events: [], ids: [], statuses: [] };
  const url = await serve(async (request, response) => {
    const [body, status] = [await text(request), backend.statuses.shift() ?? 204];
    const [event] = [KEY, NEXT_KEY].map((key) => new Webhook(key).verify(body, request.headers));
    backend.ids.push(request.headers['webhook-id']);
    if (status === 204) backend.events.push(event);
    response.writeHead(status).end();
  });
  const world = await newWorld({
    env: { WAKEFUL_WEBHOOK_URL: url, WAKEFUL_WEBHOOK_KEY: `${KEY},${NEXT_KEY}` },
    ...options,
  });
  return Object.assign(world, {
    backend,
    ofType: (wanted) => backend.events.flatMap(({ type, data }) => (type === wanted ? data : [])),
  });
}

test('usage, deliveries and deletions reach the backend as Standard Webhooks, with none of the words', async () => {
  const { alice, live, clock, backend, ofType } = await withBackend();
  const runs = [await alice.ask('zanzibar'), await alice.ask('Again')];
  await alice.post(`${A}/schedules`, {
    schedule: { kind: 'at', at: iso(clock.now() + MINUTE) },
    reminder: 'zanzibar',
  });
  await live(5 * MINUTE);
  expect(ofType('usage.updated')).toMatchObject([
    {
      user: 'alice',
      modelCalls: 2,
      costUsd: expect.closeTo(runs[0].usage.costUsd + runs[1].usage.costUsd, 8),
    },
  ]);

  await alice.ask('Last');
  await alice.request('DELETE', '/v1/me');
  await live(HOUR);

  expect(ofType('usage.updated').at(-1).modelCalls).toBe(3);
  expect(
    ofType('delivery.updated')
      .map(({ via, outcome }) => `${via} ${outcome}`)
      .sort(),
  ).toEqual(['inbox stored', 'push no_device']);
  expect([ofType('agent.deleted'), ofType('user.deleted')]).toEqual([
    [{ user: 'alice', agent: 'main' }],
    [{ user: 'alice' }],
  ]);
  expect(JSON.stringify(backend.events)).not.toContain('zanzibar');
});

test("a day's usage does not fall when a user deletes their account and comes back", async () => {
  const { alice, live, ofType } = await withBackend();

  for (const text of ['One', 'Two', 'Three']) {
    await alice.ask(text);
    if (text !== 'Three') await alice.request('DELETE', '/v1/me');
  }
  await live(5 * MINUTE);

  expect(ofType('usage.updated').at(-1).modelCalls).toBe(3);
});

test('an event is tried again under one id for three days, and then given up aloud', async () => {
  const { alice, live, backend, logs, nextDue } = await withBackend();
  backend.statuses.push(302, ...Array(20).fill(500));

  await alice.request('DELETE', '/v1/me');
  await live(4 * DAY);

  expect([backend.ids.length, new Set(backend.ids).size, await nextDue()]).toEqual([10, 1, undefined]);
  expect(logs.filter(({ level }) => level === 'error')).toMatchObject([
    { event: 'webhook.failed', type: 'user.deleted', status: 500 },
  ]);
});

test('after a kill at any write of a deletion, the backend hears of it under one id', async () => {
  const fuse = new Fuse();
  const world = await withBackend({ around: fuse.around });
  for (let write = 2, crashed = true; crashed; write++) {
    const user = await world.user(`user${write}`);
    fuse.blowAfter(write);
    await user.request('DELETE', '/v1/me');
    await Promise.race([fuse.blowing, world.idle()]);
    crashed = fuse.blown;
    await world.kill(fuse);
    await world.live(5 * MINUTE);

    expect(world.backend.events.splice(0).at(-1), `after write ${write}`).toMatchObject({
      type: 'user.deleted',
      data: { user: `user${write}` },
    });
    expect(new Set(world.backend.ids.splice(0)).size).toBe(1);
  }
});
