import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FEATURES } from '../lib/app.ts';
import { recordsIn } from '../lib/core/lifecycle/hooks.ts';
import { loadFeatures } from '../lib/core/load-features.ts';
import { withCore } from '../lib/core/parts.ts';
import { toolsIn } from '../lib/core/runs/behaviour.ts';
import { readSettings } from '../lib/core/runs/settings.ts';
import { DAY } from '../lib/platform/clock.ts';
import { A } from './support/client.ts';
import { say } from './support/scripts.ts';
import { newWorld } from './support/world.ts';

const NAMES = FEATURES.map(({ name }) => name);

const sources = readdirSync('lib', { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map((entry) => `${entry.parentPath}/${entry.name}`)
  .map((path) => ({ path, text: readFileSync(path, 'utf8') }));

function withDependents(name) {
  const direct = FEATURES.filter(({ dependsOn }) => dependsOn?.includes(name));
  return [...new Set([name, ...direct.flatMap((feature) => withDependents(feature.name))])];
}

async function livesWithout(without) {
  const world = await newWorld({ without });
  const { alice, model, logs } = world;
  model.will(say('Hello.'));
  await alice.write('notes.md', 'The locker code is 4471.');

  expect(await alice.ask('Hi')).toMatchObject({ status: 'succeeded', reply: 'Hello.', notices: [] });
  const offered = model.requests[0].tools.map(({ name }) => name);
  const removed = toolsIn(FEATURES.filter(({ name }) => without.includes(name)));
  expect(removed.filter(({ name }) => offered.includes(name))).toEqual([]);

  expect(await alice.post(`${A}/memory/forget`, { text: 'locker code' })).toMatchObject({
    removed: { files: 1 },
  });
  await world.pass(DAY);
  expect((await alice.request('GET', '/openapi.json')).status).toBe(200);
  expect((await alice.request('DELETE', '/v1/me')).status).toBe(204);
  expect(logs.filter(({ level }) => level === 'error')).toEqual([]);
}

test.each(NAMES)('without %s and what depends on it, a turn, a forget and a deletion still run', (name) =>
  livesWithout(withDependents(name)),
);

test('the core alone runs them too', () => livesWithout(NAMES));

test('a list that lacks what a feature depends on is refused by name', async () => {
  const modules = FEATURES.filter(({ name }) => name !== 'nightly').map(async (one) => ({ default: one }));

  await expect(loadFeatures(modules)).rejects.toThrow('The feature brief depends on nightly');
});

test('one refusal names the wrong variables of the core and of every feature', () => {
  const wrong = { WAKEFUL_MAX_STEPS: 'many', WAKEFUL_PUSH_CONTACT: 'me', WAKEFUL_SEARCH: 'bing' };

  expect(() => readSettings(wrong, FEATURES)).toThrow(new RegExp(Object.keys(wrong).join('.*')));
});

test("each feature's folder has one line in app.ts, and the feature's name", () => {
  const folders = sources.flatMap(
    ({ path }) => /^lib\/(?:features\/|channels\/)?([\w-]+)\/index\.ts$/.exec(path)?.[1] ?? [],
  );

  expect(NAMES.toSorted()).toEqual(folders.filter((name) => name !== 'client').toSorted());
});

test("every record type is in its feature's records, under a name of its own", () => {
  // The platform and the API keep the clock, the pause and a count of requests for themselves.
  const declared = sources
    .filter(({ path }) => !/^lib\/(platform|http)\//.test(path))
    .flatMap(({ text }) =>
      [...text.matchAll(/\b(?:recordType|quickJobType)\(\s*'([^']+)'/g)].map(([, name]) => name),
    );
  const listed = recordsIn(withCore(FEATURES)).map(({ name }) => name);

  expect(listed.toSorted()).toEqual([...new Set(declared)].toSorted());
  expect(listed).toHaveLength(declared.length);
});

test('a chat service is named only in its own folder, in app.ts and among the shapes of keys', () => {
  const services = FEATURES.filter(({ dependsOn }) => dependsOn?.includes('channels')).map(
    ({ name }) => name,
  );
  const strays = services.flatMap((name) =>
    sources.filter(
      ({ path, text }) =>
        new RegExp(`['/]${name}\\b`).test(text) && !path.startsWith(`lib/channels/${name}/`),
    ),
  );

  expect(services).toContain('telegram');
  expect(new Set(strays.map(({ path }) => path))).toEqual(
    new Set(['lib/app.ts', 'lib/text/credential-shapes.ts']),
  );
});
