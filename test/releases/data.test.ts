import { readdirSync } from 'node:fs';
import { extract } from 'tar';
import { expect, test } from 'vitest';
import { DAY } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { tempFolder } from '../support/folders.ts';
import { startServer, usingModel } from '../support/processes.ts';
import { allOf, byKind, say, startModel } from '../support/scripts.ts';

// Each is a data folder that was stopped in mid-turn. Never write one again: add another for a later release.
const RELEASES = readdirSync('test/releases').filter((name) => name.endsWith('.tar.gz'));

test.each(RELEASES)('the data folder in %s opens whole, and its work goes on', async (name) => {
  const [home, model] = [tempFolder(), await startModel()];
  await extract({ file: `test/releases/${name}`, cwd: home });
  model.otherwise = byKind({ chat: say('Still here.'), wake: say('NO_REPLY'), beat: say('HEARTBEAT_OK') });
  const server = await startServer({
    WAKEFUL_HOME: home,
    WAKEFUL_DEV_CLOCK: '2026-03-03T09:05:00Z',
    ...usingModel(model),
  });
  const { me } = server;
  const items = async (path) => (await me.get(path)).items;

  const resumed = await me.post(
    `${A}/messages?wait=30`,
    { text: 'Still there?' },
    { 'idempotency-key': 'last' },
  );

  expect(resumed).toMatchObject({ reply: 'Still here.', createdAt: '2026-03-03T09:00:10.000Z' });
  expect(allOf(model.requests[0])).toContain('I like a window seat');
  expect(await me.get('/v1/me')).toMatchObject({ timezone: 'Europe/Berlin', quietHours: { start: '22:00' } });
  expect(await items('/v1/agents')).toMatchObject([{ name: 'Finn' }, { id: 'main' }]);
  expect((await me.history('long'))[0]).toHaveLength('user: A long message. '.length + 45_000);
  expect((await me.history('secret'))[0]).toContain('[forgotten]');
  const [{ path }] = (await items(`${A}/sessions/main/messages`)).find(
    ({ attachments }) => attachments,
  ).attachments;
  expect((await me.bytes(path)).toString('latin1', 1, 4)).toBe('PNG');
  const [, first] = await me.versions('notes/travel.md');
  expect((await me.request('GET', `${A}/files/notes/travel.md?version=${first.id}`)).text).toBe(
    'The lighthouse is plain.\n',
  );
  expect((await me.versions('notes/tides.md'))[0].untrustedLines).toEqual([[1, 1]]);
  expect((await me.search('杭州')).items[0].path).toBe('notes/travel.md');
  expect(await me.task('Count the birds')).toMatchObject({ status: 'succeeded', result: 'Nine birds.' });
  expect(await items(`${A}/commitments`)).toMatchObject([{ text: 'The interview' }]);
  expect(await items(`${A}/memory/dreams`)).toMatchObject([{ status: 'applied' }]);
  expect(await items(`${A}/hooks`)).toMatchObject([{ name: 'doorbell' }]);
  expect(await items(`${A}/grants`)).toMatchObject([{ fixed: { path: 'log.md' } }]);
  expect(await items(`${A}/skills`)).toContainEqual(
    expect.objectContaining({ name: 'trips', source: 'personal' }),
  );
  expect((await items('/v1/usage')).at(-1).date).toBe('2026-03-02');

  await me.post(`/v1/approvals/${(await me.approvals())[0].id}`, { decision: 'approve' });
  await me.write('booking.md', 'Booked');
  await me.post('/dev/clock', { advanceMs: DAY });

  expect(await me.read('notes/tides.md')).toBeUndefined();
  expect((await me.task('hotel')).blockedBy).toEqual([]);
  expect((await me.inbox()).filter((text) => text === 'Stretch')).toHaveLength(2);
  expect(server.stderr).not.toMatch(/"level":"error"|index\.damaged/);
});
