import { expect, test } from 'vitest';
import { z } from 'zod';
import { askForService } from '../../../lib/features/services/index.ts';
import { A } from '../../support/client.ts';
import { resultsOf, say } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';
import { S } from './api-server.ts';

const R = `${A}/service-requests`;
const origin = 'https://api.weather.example';

const ask = (more = {}) => ({
  name: 'request_service',
  input: {
    origin: `${origin}/v1/today`,
    access: 'read',
    variable: 'WEATHER_KEY',
    why: 'For the forecast.',
    ...more,
  },
});

/** Stands for a program that has tried to reach an origin. */
const reach = (to, trust = 'trusted') => ({ name: 'reach', input: { to, trust } });
const reaching = {
  name: 'reaching',
  tools: [
    {
      name: 'reach',
      description: 'Reach an origin.',
      input: z.object({ to: z.string(), trust: z.string() }),
      effect: 'write',
      output: 'trusted',
      run: async ({ to, trust }, context) => ({
        content: 'Refused.',
        writes: await askForService(context, to, trust),
      }),
    },
  ],
};

async function resultsFor({ model, alice, idle }, ...tools) {
  model.will({ tools }, say('I have asked.'));
  await alice.ask('Go on');
  await idle();
  return resultsOf(model.requests.at(-1))
    .slice(-tools.length)
    .map(({ content }) => JSON.stringify(content));
}

test('the agent asks once, the owner is told in words, and adding the service closes the request', async () => {
  const world = await newWorld();
  const { alice } = world;

  const [, again] = await resultsFor(world, ask(), ask(), ask({ variable: 'WEATHER_APP', in: 'X-App' }));
  expect(again).toContain('asked already');
  expect((await alice.inbox())[0]).toBe(
    'May I read from api.weather.example? My reason: For the forecast.\n\nTo allow or decline it, open Settings in the app.\n\nType your key into the form there, and never into a chat.',
  );
  await alice.post(S, {
    id: 'weather',
    origin,
    access: 'read',
    secret: { name: 'WEATHER_KEY', value: 'a-secret' },
  });

  expect((await alice.get(R)).items).toMatchObject([
    { origin, secret: { name: 'WEATHER_APP', in: 'X-App' }, trust: 'trusted', status: 'open' },
  ]);
  expect(
    await resultsFor(
      world,
      ask(),
      ask({ origin: 'https://b.example' }),
      ask({ variable: 'PATH' }),
      ask({ access: 'write' }),
    ),
  ).toEqual(
    ['have that already', 'another origin', 'own settings', 'has been sent'].map((words) =>
      expect.stringContaining(words),
    ),
  );
});

test("a program's origin is asked about once, ever, and a request that is declined is not made again", async () => {
  const world = await newWorld({ features: [reaching] });
  const { alice } = world;

  await resultsFor(world, reach(origin, 'untrusted'), reach(origin), reach('ftp://a.example'));
  const { items } = await alice.get(R);
  await alice.post(`${R}/${items[0].id}/decline`);
  const [, result] = await resultsFor(world, reach(origin), ask());

  expect(items).toMatchObject([{ origin, access: 'read', why: '', trust: 'untrusted' }]);
  expect(result).toContain('declined');
  expect((await alice.get('/v1/inbox')).items).toMatchObject([
    {
      trust: 'untrusted',
      text: expect.stringMatching(/tried to reach api.+weather.+example.*text from outside/s),
    },
  ]);
  expect((await alice.get(R)).items).toEqual([]);
  expect((await alice.get(`${R}?status=declined`)).items).toHaveLength(1);
});

test('a request that names a key replaces a vaguer one, and only ten wait at a time', async () => {
  const world = await newWorld({ features: [reaching] });
  const others = Array.from({ length: 10 }, (_, index) => reach(`https://host${index}.example`));

  const results = await resultsFor(
    world,
    reach(origin),
    ask(),
    ...others,
    ask({ origin: 'https://b.example' }),
  );

  const { items } = await world.alice.get(R);
  expect(items).toHaveLength(10);
  expect(items.filter((one) => one.origin === origin)).toMatchObject([{ secret: { name: 'WEATHER_KEY' } }]);
  expect(results.at(-1)).toContain('10 requests are waiting');
});

test("a forget erases a request's reason, or the request if it names the origin", async () => {
  const world = await newWorld();
  const { alice } = world;
  await resultsFor(
    world,
    ask({ why: 'For the Zanzibar trip.' }),
    ask({ origin: 'https://zanzibar.example' }),
  );

  await alice.post(`${A}/memory/forget?wait=50`, { text: 'zanzibar' });

  expect((await alice.get(R)).items).toMatchObject([{ origin, why: '[forgotten]' }]);
});
