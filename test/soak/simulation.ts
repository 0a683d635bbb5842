import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { readSettings } from '../../lib/core/runs/settings.ts';
import { DAY, MINUTE } from '../../lib/platform/clock.ts';
import { newWorld } from '../support/world.ts';
import { Chats, startServices } from './chats.ts';
import { diceOf } from './dice.ts';
import { PRICE } from './forms.ts';
import { Hazards } from './hazards.ts';
import { scriptModel } from './model.ts';
import { startPages } from './pages.ts';
import { Person } from './person.ts';
import { planOf, profilesOf } from './plan.ts';
import { newRecord } from './record.ts';
import { Server } from './server.ts';

/** After this share of the days nothing is killed, so that a leak in one process has time to show. */
const MORTAL_SHARE = 0.8;

/** Lives through the form's days. Returns the users' record, and a client of the API for each. */
export async function simulate(form, seed) {
  const record = newRecord(profilesOf(form));
  const hazards = new Hazards(record, diceOf(seed, 1), form.hazard);
  const { world, server, chats, pages } = await startWorld(form, seed, record, hazards);
  const clients = await Promise.all(record.diaries.map(({ index }) => world.user(`user${index}`)));
  const people = record.diaries.map(
    (diary, index) =>
      new Person({
        diary,
        client: clients[index],
        server,
        record,
        dice: diceOf(seed, 6 + index),
        chats,
        pages,
      }),
  );
  const start = Date.parse(form.start);
  world.clock.moveTo(start);
  hazards.active = true;
  server.doom();
  for (const person of people) await person.setUp(form);

  for (const [at, visits] of planOf(form, seed)) {
    await server.liveUntil(at);
    if ((at - start) % DAY === 0) {
      await server.run(() => closeDay(world, hazards, record));
      server.mortal = at - start < form.days * DAY * MORTAL_SHARE;
      if (!server.mortal) server.doom();
    }
    await chats.repeatDeliveries();
    const visit = async ({ index, deeds }) => {
      for (const deed of deeds) await people[index][deed]();
    };
    if (visits.length > 0) await Promise.all([server.sweep(), ...visits.map(visit)]);
  }

  await server.settle();
  hazards.active = false;
  server.mortal = false;
  server.doom();
  // Seven minutes short, which is when no cron expression falls due.
  await server.liveUntil(start + form.days * DAY - 7 * MINUTE);
  await closeDay(world, hazards, record);
  record.endedAt = world.clock.now();
  return { record, clients };
}

/** The product, and the stand-ins for all that it talks to. */
async function startWorld(form, seed, record, hazards) {
  const services = await startServices();
  const endsAt = Date.parse(form.start) + form.days * DAY;
  const pages = await startPages({ record, dice: diceOf(seed, 4), now: () => world.clock.now(), endsAt });
  const prices = Object.fromEntries(Object.keys(readSettings({}).prices).map((model) => [model, PRICE]));
  const env = Object.assign(
    { WAKEFUL_PRICES: JSON.stringify(prices) },
    pages.env,
    ...services.map((one) => one.env),
  );
  const world = await newWorld({ around: hazards.around, env });
  const server = new Server(world, hazards, record, diceOf(seed, 2), form.hazard);
  scriptModel(world.model, record, diceOf(seed, 3), hazards);
  const chats = new Chats({ services, server, record, dice: diceOf(seed, 5), scale: form.hazard });
  return { world, server, chats, pages };
}

async function closeDay(world, hazards, record) {
  const { active } = hazards;
  hazards.active = false;
  await world.platform.table.removeExpired(world.clock.now());
  hazards.active = active;
  // What the test itself would hoard is not the product's memory.
  for (const list of [world.model.requests, world.model.smallRequests]) list.length = 0;
  for (const { level, event, error, cause } of world.logs.splice(0)) {
    if (level === 'error' && !/Storage (failed|did not)|process is dead/.test(`${error} ${cause}`))
      record.surprises.push(`${event}: ${error}`);
  }
  collectGarbage();
  const { heapUsed, rss } = process.memoryUsage();
  const { acknowledged = 0, modelCall = 0, repeatedTimer = 0 } = record.counts;
  record.samples.push({
    things: acknowledged + modelCall + repeatedTimer,
    diskBytes: bytesIn(world.home),
    heapBytes: heapUsed,
    residentBytes: rss,
  });
}

function collectGarbage() {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
}

/** Without SQLite's write-ahead log, which fills and empties by turns. */
function bytesIn(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((path) => !path.endsWith('-wal'))
    .map((path) => statSync(join(folder, path), { throwIfNoEntry: false }))
    .reduce((sum, stats) => sum + (stats?.isFile() ? stats.size : 0), 0);
}
