import { expect, test } from 'vitest';
import { addSchedule } from '../../../lib/features/schedules/cli.ts';
import { DAY } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import { commandClient, folderWith } from '../../support/command-client.ts';
import { resultsOf, use } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

const IN_CHICAGO = { kind: 'at', at: '2027-02-10T10:00', tz: 'America/Chicago' };
const INSTANT = '2027-02-10T16:00:00.000Z';
const ELSEWHEN = { name: 'call', schedule: { kind: 'at', at: '2027-01-01' }, reminder: 'Call' };

async function inBerlin() {
  const world = await newWorld();
  await world.alice.patch('/v1/me', { timezone: 'Europe/Berlin' });
  const cron = async (input) => {
    world.model.will(use('cron', input));
    await world.alice.ask('Go');
    return resultsOf(world.model.requests.at(-1)).at(-1);
  };
  return { ...world, cron, schedules: async () => (await world.alice.get(`${A}/schedules`)).items };
}

const WAYS = {
  'the tool': ({ cron }) => cron({ action: 'add', schedule: IN_CHICAGO, reminder: 'Call' }),
  'the tool, as the start of a series': ({ cron }) =>
    cron({ action: 'add', schedule: { ...IN_CHICAGO, kind: 'every', everyMs: DAY }, reminder: 'Call' }),
  async "the tool's update"({ alice, cron }) {
    await alice.addSchedule(ELSEWHEN);
    await cron({ action: 'update', id: 'call', schedule: IN_CHICAGO });
  },
  'the API': ({ alice }) => alice.addSchedule({ schedule: IN_CHICAGO, reminder: 'Call' }),
  async "the API's update"({ alice }) {
    await alice.addSchedule(ELSEWHEN);
    await alice.patch(`${A}/schedules/call`, { schedule: IN_CHICAGO });
  },
  async 'the command'({ fetch, alice }) {
    const { env } = await commandClient(fetch, alice);
    await addSchedule(env, { at: IN_CHICAGO.at, tz: IN_CHICAGO.tz, reminder: 'Call' }, { agent: 'main' });
  },
  async 'an import'({ fetch, alice }) {
    const { bring } = await commandClient(fetch, alice);
    const jobs = [{ id: 'call', schedule: IN_CHICAGO, message: 'Call' }];
    const files = { 'openclaw.json': {}, 'workspace/SOUL.md': 'Be kind.', 'cron/jobs.json': { jobs } };
    await bring(folderWith(files), { enableSchedules: true });
  },
};

test.each(Object.keys(WAYS))('a time that is given with a zone through %s is in that zone', async (way) => {
  const world = await inBerlin();

  await WAYS[way](world);

  expect(await world.schedules()).toMatchObject([{ nextRunAt: INSTANT }]);
});

test('an offset in the time comes before the zone, and a zone that does not exist is refused', async () => {
  const { cron, schedules } = await inBerlin();
  const add = (changes) => cron({ action: 'add', schedule: { ...IN_CHICAGO, ...changes }, reminder: 'Call' });

  await add({ at: '2027-02-10T17:00+01:00' });
  const refused = await add({ tz: 'Chicago' });

  expect(refused).toMatchObject({ is_error: true, content: expect.stringContaining('IANA time zone') });
  expect(await schedules()).toMatchObject([{ nextRunAt: INSTANT }]);
});
