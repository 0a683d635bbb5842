import { HOUR, iso, MINUTE } from '../../lib/platform/clock.ts';
import { setPaused } from '../../lib/platform/pausing.ts';
import { newBrowser } from './browser.ts';
import { A } from './client.ts';
import { serve } from './loopback.ts';
import { startOutside } from './outside.ts';
import { byKind, httpError, say, use } from './scripts.ts';
import { fact, smallModel } from './small-model.ts';
import { newWorld } from './world.ts';

/** It is in every message, file, tool input and secret of the story. */
export const PRIVATE = 'zanzibar';

/** A day on which a user does a little of everything, in the rehearsal. */
export async function tellTenantStory() {
  const outside = Object.assign(await startOutside(), { token: PRIVATE, pages: { '/a': PRIVATE } });
  const pushes = await serve(({ url }, response) => response.writeHead(Number(url.slice(1))).end());
  const WAKEFUL_FETCH_ALLOW = [outside.url, pushes].map((url) => new URL(url).host).join();
  const world = await newWorld({
    env: { ...outside.env, WAKEFUL_FETCH_ALLOW, WAKEFUL_EMBEDDINGS: 'bedrock' },
  });
  const { alice, model, clock, live } = world;
  model.otherwise = byKind({ chat: say(PRIVATE), task: say(PRIVATE), beat: say('HEARTBEAT_OK') });
  model.small = smallModel({ facts: [fact('fact', 'home', `Lives in ${PRIVATE}.`)], actions: [] });
  const soon = (minutes) => ({ kind: 'at', at: iso(clock.now() + minutes * MINUTE) });

  const bob = await world.user('bob');
  await bob.search(PRIVATE);
  await bob.addSchedule({ schedule: soon(5), reminder: PRIVATE });
  await bob.post('/v1/chat/completions', { model: 'main', messages: [{ role: 'user', content: PRIVATE }] });
  for (const status of [201, 410, 503])
    await alice.post('/v1/devices', newBrowser(`${pushes}/${status}`).device);
  await alice.post(`${A}/connectors`, {
    id: 'mail',
    url: `${outside.url}/mcp`,
    auth: { kind: 'bearer', token: PRIVATE },
  });
  await alice.write('HEARTBEAT.md', `- Check on ${PRIVATE}`);
  await alice.write('notes/long.md', `${PRIVATE} is an island.\n`.repeat(10));
  await alice.addSchedule({ schedule: { kind: 'every', everyMs: HOUR }, message: PRIVATE });
  const dropped = await alice.addSchedule({ schedule: soon(50), reminder: PRIVATE });
  await alice.request('DELETE', `${A}/schedules/${dropped.id}`);
  model.will(
    httpError(529, 'overloaded_error'),
    use('write', { path: 'a.md', content: PRIVATE }),
    use('delete', { path: 'a.md' }),
    use('cron', { action: 'add', schedule: soon(5), reminder: PRIVATE }),
    use('web_fetch', { url: `${outside.url}/a` }),
    use('write', { path: 'SOUL.md', content: PRIVATE }),
  );
  const run = await alice.ask(`${PRIVATE} `.repeat(6000));
  await alice.request('GET', `/v1/runs/${run.id}/events`, { headers: { accept: 'text/event-stream' } });
  await live(70 * MINUTE);
  await alice.search(PRIVATE);
  await alice.write('HEARTBEAT.md', '');
  await live(35 * MINUTE);

  world.stack.services.fault = ({ caller }) => (caller === 'api' ? 'fail' : undefined);
  await alice.request('GET', '/v1/me');
  world.stack.services.fault = () => undefined;
  await alice.post(`${A}/memory/forget?wait=20`, { text: PRIVATE });
  await live(5 * MINUTE);
  await alice.request('DELETE', A);
  await setPaused(world.platform, true);
  await world.pass(MINUTE);
  return { ...world, run };
}
