import { MINUTE } from '../../lib/platform/clock.ts';
import { A } from './client.ts';
import { connectMail, startOutside } from './outside.ts';
import { lastMessageOf, plan, say, use } from './scripts.ts';
import { newWorld } from './world.ts';

export const HALF_HOUR = 30 * MINUTE;
export const HALF_HOURLY = { kind: 'every', everyMs: HALF_HOUR };
export const INBOX = { tool: 'mail/read_mail', input: {} };

/** The lines that a run was shown as new. */
export const addedIn = (request) =>
  [...lastMessageOf({ messages: request.messages.slice(0, 1) }).matchAll(/^\+(.*)$/gm)].map(
    ([, line]) => line,
  );

/** A model that tells the user each new line, and says nothing if there is none. */
function tellingWhatIsNew(request) {
  const added = addedIn(request).join('\n');
  return added ? plan(use('message', { message: added }), say('Told'))(request) : say('NO_REPLY');
}

/** A world with a mail service. `watch` sets a half-hourly watch, and waits for its first read. */
export async function newWatchWorld({ env = {}, ...options } = {}) {
  const outside = await startOutside();
  const world = await newWorld({ ...options, env: { ...outside.env, ...env } });
  const { alice, model } = world;
  await connectMail(alice, outside);
  model.otherwise = tellingWhatIsNew;
  return Object.assign(world, {
    outside,
    async watch(watch = INBOX, more = {}) {
      const made = await alice.addSchedule({
        schedule: HALF_HOURLY,
        message: 'Tell me what is new',
        watch,
        ...more,
      });
      await world.idle();
      return made;
    },
    async checks(count = 1) {
      for (let made = 0; made < count; made++) await world.pass(HALF_HOUR);
    },
    shown: ({ id }) => alice.get(`${A}/schedules/${id}?check=true`),
    notices: async () =>
      (await alice.get('/v1/inbox?order=asc')).items.filter(({ kind }) => kind === 'notice'),
    statuses: async (schedule) => (await alice.runsOf(schedule)).map(({ status }) => status),
  });
}
