import { expect, test } from 'vitest';
import { describeReport } from '../../../lib/features/transfer/cli/report.ts';
import { DAY } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import { commandClient, folderWith, reasonsIn } from '../../support/command-client.ts';
import { connectMail, startOutside } from '../../support/outside.ts';
import { say } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

const ADDED_LINE = '\n\nSend me the result as a message, unless it is empty or NO_REPLY.';

const job = (name, payload = {}, mode = 'announce') => ({
  id: name,
  name,
  schedule: { kind: 'cron', expr: '0 8 * * *' },
  payload: { kind: 'agentTurn', message: `Do ${name}`, ...payload },
  delivery: { mode },
});
/** The job that gives what an earlier version made of an announced one. */
const plain = (name) => job(name, {}, 'none');
const withLine = (name) => job(name, { message: `Do ${name}${ADDED_LINE}` }, 'none');
const homeWith = (jobs) => folderWith({ 'workspace/SOUL.md': 'Be brave.', 'cron/jobs.json': jobs });

async function importing(options = {}) {
  const world = await newWorld(options);
  const schedule = (name) => world.alice.get(`${A}/schedules/${name}`);
  return { ...world, ...(await commandClient(world.fetch, world.alice)), schedule };
}

test('an announced job sends its final reply, and one that names Haiku keeps to the small model', async () => {
  const { bring, schedule } = await importing();

  const report = await bring(
    homeWith([job('News', { model: 'anthropic/claude-haiku-4-5' }), job('Tidy', { model: 'opus' }, 'none')]),
  );

  expect(await schedule('News')).toMatchObject({ message: 'Do News', deliver: 'reply', model: 'small' });
  const { deliver, model } = await schedule('Tidy');
  expect([deliver ?? null, model ?? null, report.mended]).toEqual([null, null, []]);
});

test('an older job that asks for delivery in its payload is an announced one', async () => {
  const { alice, bring } = await importing();
  const payloads = { Asks: { deliver: true }, Names: { to: '123' }, Declines: { deliver: false, to: '123' } };

  await bring(homeWith(Object.entries(payloads).map((one) => ({ ...job(...one), delivery: undefined }))));

  const { items } = await alice.get(`${A}/schedules`);
  expect(items.flatMap(({ name, deliver }) => (deliver ? name : [])).sort()).toEqual(['Asks', 'Names']);
});

test('importing again mends what was not edited, and keeps its state, its history and its permissions', async () => {
  const outside = await startOutside();
  const { alice, model, live, bring, schedule } = await importing({ env: outside.env });
  await connectMail(alice, outside);
  await bring(homeWith([plain('Idle'), withLine('Resumed'), plain('Edited')]));
  await bring(homeWith([withLine('Paused')]), { enableSchedules: true });
  await alice.patch(`${A}/schedules/Resumed`, { enabled: true });
  await alice.patch(`${A}/schedules/Paused`, { enabled: false });
  await alice.patch(`${A}/schedules/Edited`, { message: 'My own words' });
  const grant = { tool: 'mail/send_mail', fixed: {}, allFree: true, scheduleId: 'Resumed', dailyLimit: 5 };
  await alice.post(`${A}/grants`, grant);
  model.otherwise = say('OK');
  await live(DAY);
  const { nextRunAt, createdAt } = await schedule('Resumed');
  const home = homeWith(['Idle', 'Resumed', 'Paused', 'Edited'].map((name) => job(name)));

  expect(describeReport(await bring(home, { dryRun: true }))).toContain('Would be mended');
  const report = await bring(home);

  expect(describeReport(report).join('\n')).toContain(
    [
      'Mended\n  Its final reply now comes to you as a message.',
      ...['Idle', 'Resumed', 'Paused'].map((name) => `    main: schedules "${name}"`),
    ].join('\n'),
  );
  expect(reasonsIn(report)).toEqual({ 'main: schedules "Edited"': 'It has been changed here.' });
  expect((await schedule('Edited')).message).toBe('My own words');
  expect(await schedule('Idle')).toMatchObject({ deliver: 'reply', enabled: false });
  const resumed = await schedule('Resumed');
  expect(resumed).toMatchObject({ message: 'Do Resumed', deliver: 'reply', enabled: true });
  expect(resumed).toMatchObject({ nextRunAt, createdAt });
  expect(await alice.runsOf(resumed)).toMatchObject([{ status: 'succeeded' }]);
  expect((await alice.get(`${A}/grants`)).items).toMatchObject([{ paused: false }]);

  expect((await bring(home, { enableSchedules: true })).mended).toEqual([]);
  expect(await schedule('Idle')).toMatchObject({ enabled: true });
  expect(await schedule('Paused')).toMatchObject({ message: 'Do Paused', deliver: 'reply', enabled: false });

  await bring(homeWith([job('Resumed', { message: 'Mail everyone' })]));
  expect((await alice.get(`${A}/grants`)).items).toMatchObject([{ paused: true }]);
});
