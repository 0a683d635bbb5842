// The release does this half, and is killed. Today's code does the second half, on the data of every release. So add
// to this half, but never take from it.
import { expect } from 'vitest';
import { A } from '../../support/client.ts';
import { pdfOf } from '../../support/documents.ts';
import { MAIL_MARKS, mail } from '../../support/outside.ts';
import { byKind, editOf, say, use } from '../../support/scripts.ts';
import { smallModel } from '../../support/small-model.ts';
import { MAIL_TOKEN, OUTSIDE, RECORDED_AT, update } from './surroundings.ts';

const HOUR = 3_600_000;

export async function tellFirstHalf(story) {
  const { server, model } = story;
  model.otherwise = byKind({ task: say('Nine birds.'), wake: say('NO_REPLY'), beat: say('HEARTBEAT_OK') });
  model.small = smallModel({ facts: [], actions: [] });
  await server.me.patch('/v1/me', { timezone: 'Europe/Berlin' });
  for (const part of [keepFiles, pairChat, labelLines, askForApproval, leaveWorkWaiting]) {
    await part(story);
    await server.pass(0);
  }
  // Asking for the status wakes the indexer.
  const pending = async () => (await server.me.get(`${A}/memory/status`)).pending;
  await expect.poll(() => server.pass(0).then(pending)).toBe(0);
  await holdMessage(story);
  await dieInMidTool(story);
}

async function keepFiles({ server: { me } }) {
  await me.write('notes/travel.md', 'The lighthouse is plain.\n');
  await me.write('notes/travel.md', 'The lighthouse is striped.\n周五去杭州开会\n');
  await me.write('notes/old.md', 'Out of date.\n');
  await me.remove('notes/old.md');
  await me.write('tickets/ferry.pdf', pdfOf(1));
  await me.ask(`A long message. ${'x'.repeat(45_000)}`, { session: 'long' });
}

async function pairChat({ server, model, surroundings: { bot } }) {
  const { code } = await server.me.post('/v1/channels/telegram/pairings', {});
  await server.takeUpdate(update(1, `/start ${code}`));
  model.will(say('A window seat it is.'));
  await server.takeUpdate(update(2, 'I like a window seat'));
  await expect.poll(() => server.pass(0).then(bot.texts)).toContain('A window seat it is.');
}

async function labelLines({ server: { me }, model }) {
  await me.write('notes/tides.md', 'My own line.\nEND\n');
  model.will(
    use('web_fetch', { url: `${OUTSIDE}/tides` }),
    { tools: [editOf('notes/tides.md', 'END', 'High water is at noon.')] },
    say('Saved.'),
  );
  await me.ask(`Note the tides from ${OUTSIDE}/tides`, { session: 'web' });
  expect((await me.versions('notes/tides.md'))[0].untrustedLines).toEqual([[2, 2]]);
}

async function askForApproval({ server: { me }, model }) {
  const auth = { kind: 'bearer', token: MAIL_TOKEN };
  await me.post(`${A}/connectors`, { id: 'mail', url: `${OUTSIDE}/mcp`, auth });
  await me.patch(`${A}/connectors/mail`, MAIL_MARKS);
  model.will({ tools: [mail('send_mail', { to: 'ada@example.com', body: 'Hello' })] }, say('I have asked.'));
  await me.ask('Mail Ada', { session: 'mail' });
  expect(await me.approvals()).toMatchObject([{ status: 'pending' }]);
}

async function leaveWorkWaiting({ server: { me } }) {
  await me.addTask({ title: 'Confirm the hotel', name: 'hotel', blockedBy: [{ file: 'booking.md' }] });
  await me.addTask({ title: 'Pack', name: 'pack', blockedBy: ['hotel'] });
  const schedule = { kind: 'at', at: new Date(RECORDED_AT + 3 * HOUR).toISOString() };
  await me.addSchedule({ schedule, reminder: 'Stretch' });
}

/** It is 10:00 in Berlin. */
async function holdMessage({ server, model }) {
  await server.me.patch('/v1/me', { quietHours: { start: '09:00', end: '12:00' } });
  model.will(use('sessions_spawn', { task: 'Count the birds', taskName: 'birds' }));
  await server.me.ask('Count the birds');
  await server.pass(0);
  expect((await server.me.get('/v1/inbox/held')).items).toHaveLength(1);
}

async function dieInMidTool({ server, model, surroundings: { outside } }) {
  const write = (path) => ({ name: 'write', input: { path, content: 'Once.\n' } });
  const draft = mail('save_draft', { to: 'bo@example.com', body: 'Dear Bo' });
  model.will({ tools: [write('notes/before.md'), draft, write('notes/after.md')] });
  const message = { text: 'Draft a mail to Bo', session: 'draft' };
  await server.me.post(`${A}/messages`, message, { 'idempotency-key': 'draft' });
  await expect.poll(() => outside.calls).toMatchObject([{ name: 'save_draft' }]);
  await server.kill();
}
