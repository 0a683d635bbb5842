import { expect } from 'vitest';
import { A } from '../../support/client.ts';
import { pdfOf } from '../../support/documents.ts';
import { allOf, byKind, resultsOf, say, use } from '../../support/scripts.ts';
import { smallModel } from '../../support/small-model.ts';
import { CHAT, RECORDED_AT, update } from './surroundings.ts';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

/** The dead worker's lease has run out by then. */
export const RESUMED_AT = RECORDED_AT + 20 * MINUTE;

/** The cut-off turn goes on as soon as the server starts, so the model needs its script before that. */
export function scriptSecondHalf(model) {
  model.otherwise = byKind({ chat: say('Still here.'), wake: say('NO_REPLY'), beat: say('HEARTBEAT_OK') });
  model.small = smallModel({ facts: [], actions: [] });
}

export async function tellSecondHalf(story) {
  await story.server.pass(0);
  await cutOffTurnGoesOn(story);
  await filesAreWhole(story);
  await labelsHold(story);
  await approvalIsCarriedOut(story);
  await pairedChatGoesOn(story);
  await waitingWorkGoesOn(story);
  expect(story.server.errors()).toEqual([]);
}

async function cutOffTurnGoesOn({ server: { me }, model, surroundings: { outside } }) {
  const message = { text: 'Draft a mail to Bo', session: 'draft' };
  const run = await me.post(`${A}/messages?wait=30`, message, { 'idempotency-key': 'draft' });

  expect(run).toMatchObject({
    status: 'succeeded',
    reply: 'Still here.',
    createdAt: new Date(RECORDED_AT).toISOString(),
    notices: [{ code: 'outcome_unknown' }],
  });
  const request = model.requests.find(
    (one) => allOf(one).includes(message.text) && resultsOf(one).length > 0,
  );
  expect(resultsOf(request).map(({ is_error }) => Boolean(is_error))).toEqual([false, true, false]);
  expect(outside.calls).toEqual([]);
  expect(await me.versions('notes/before.md')).toHaveLength(1);
  expect(await me.versions('notes/after.md')).toHaveLength(1);
}

async function filesAreWhole({ server: { me } }) {
  const [, first] = await me.versions('notes/travel.md');
  const earlier = await me.request('GET', `${A}/files/notes/travel.md?version=${first.id}`);
  expect(earlier.text).toBe('The lighthouse is plain.\n');
  const [deletion, written] = await me.versions('notes/old.md');
  expect([deletion.deleted, deletion.author, written.deleted]).toEqual([true, written.author, false]);
  expect(await me.bytes('tickets/ferry.pdf')).toEqual(pdfOf(1));
  expect((await me.history('long'))[0]).toBe(`user: A long message. ${'x'.repeat(45_000)}`);
  expect((await me.search('杭州')).items[0].path).toBe('notes/travel.md');
}

async function labelsHold({ server: { me }, model }) {
  expect((await me.versions('notes/tides.md'))[0].untrustedLines).toEqual([[2, 2]]);
  const reading = (path, session) => {
    model.will(use('read', { path }));
    return me.ask('Read it', { session });
  };
  expect(await reading('notes/travel.md', 'clean')).toMatchObject({ trust: 'trusted' });
  expect(await reading('notes/tides.md', 'labelled')).toMatchObject({ trust: 'untrusted' });
}

/** The mail service takes only the token that the release sealed. */
async function approvalIsCarriedOut({ server: { me, pass }, surroundings: { outside } }) {
  expect((await me.get(`${A}/connectors`)).items).toMatchObject([{ id: 'mail' }]);
  const approvals = await me.approvals();
  expect(approvals).toMatchObject([{ status: 'pending' }]);

  await me.post(`/v1/approvals/${approvals[0].id}`, { decision: 'approve' });
  await pass(0);

  expect(outside.sent()).toEqual([{ to: 'ada@example.com', body: 'Hello' }]);
  expect(await me.approvals()).toMatchObject([{ status: 'approved', result: 'Done.' }]);
}

async function pairedChatGoesOn({ server, model, surroundings: { bot } }) {
  model.will(say('By the window.'));

  await server.takeUpdate(update(2, 'I like a window seat'));
  await server.takeUpdate(update(3, 'Where do I sit?'));

  await expect.poll(() => server.pass(0).then(bot.texts)).toContain('By the window.');
  expect(new Set(bot.sent.map(({ chat_id }) => Number(chat_id)))).toEqual(new Set([CHAT]));
  expect(allOf(model.requests.findLast((one) => allOf(one).includes('Where do I sit?')))).toContain(
    'A window seat it is.',
  );
  expect((await server.me.history()).filter((line) => line.startsWith('user'))).toEqual(
    ['I like a window seat', 'Count the birds', 'Where do I sit?'].map((text) => `user: ${text}`),
  );
}

async function waitingWorkGoesOn({ server: { me, pass }, surroundings: { bot } }) {
  const statuses = async () => [(await me.task('hotel')).status, (await me.task('pack')).status];
  const arrived = (texts) => texts.flatMap((text) => /Nine birds|Stretch/.exec(text) ?? []);
  expect(await statuses()).toEqual(['blocked', 'blocked']);
  expect(arrived((await me.get('/v1/inbox/held')).items.map(({ text }) => text))).toEqual(['Nine birds']);
  expect(arrived(await me.inbox())).toEqual([]);

  await me.write('booking.md', 'Booked');
  await pass(RECORDED_AT + 2 * HOUR - RESUMED_AT);
  expect(await statuses()).toEqual(['ready', 'blocked']);
  expect(arrived(await me.inbox())).toEqual(['Nine birds']);

  await me.editTask('hotel', { status: 'succeeded' });
  await pass(HOUR);
  expect(await statuses()).toEqual(['succeeded', 'ready']);
  expect(arrived(await me.inbox())).toEqual(['Nine birds', 'Stretch']);
  expect(arrived(bot.texts())).toEqual(['Nine birds', 'Stretch']);
}
