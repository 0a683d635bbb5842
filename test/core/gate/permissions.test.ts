import { expect, test } from 'vitest';
import { addressingOf } from '../../../lib/core/gate/recipients.ts';
import { A } from '../../support/client.ts';
import { Fuse } from '../../support/faults.ts';
import { mail } from '../../support/outside.ts';
import { allOf, latch, resultsOf, say, systemOf, use } from '../../support/scripts.ts';
import { OUTREACH, outreachWorld, sendTo } from './outreach.ts';

test("a schedule's first request offers to stop asking, and one decision covers other people on other days", async () => {
  const { alice, idle, nextDay, pending, grants, recipients } = await outreachWorld();
  const schedule = await alice.addSchedule(OUTREACH);
  await nextDay(sendTo('ada'), sendTo('bo'));
  const [first] = await pending();
  expect(first.offers).toEqual([
    {
      id: 'recipient',
      label: 'Don’t ask again when this schedule sends this to ada@example.com',
      warning: expect.stringContaining('make sure that you trust them'),
    },
    {
      id: 'schedule',
      label: 'Let “Outreach” use “send mail” in “mail” without asking, up to 10 times a day',
      warning: expect.stringContaining('anything to anyone'),
    },
  ]);

  await alice.post(`/v1/approvals/groups/${first.groupId}`, {
    decision: 'approve',
    always: { offer: 'schedule' },
  });
  await idle();
  await nextDay(sendTo('cy', { subject: 'Hello' }), sendTo('di'));

  expect([recipients().sort(), await pending()]).toEqual([['ada', 'bo', 'cy', 'di'], []]);
  expect(await grants()).toMatchObject([
    {
      summary:
        'The schedule “Outreach” may use “send mail” in “mail” without asking\nThe recipient and the content can be anything.\nUp to 10 times a day.',
      dailyLimit: 10,
    },
  ]);
  await alice.request('DELETE', `${A}/schedules/${schedule.id}`);
  expect(await grants()).toEqual([]);
});

test('"don\'t ask me each time" in a tainted chat takes one approval, for the schedule and its permission', async () => {
  const { alice, model, idle, nextDay, pending, grants, recipients } = await outreachWorld();
  const add = (tool) => use('cron', { action: 'add', ...OUTREACH, allow: { tool, perDay: 5 } });
  model.will({ tools: [mail('read_mail')] }, add('mail/made_up'), add('write'), add('mail/send_mail'));
  await alice.ask("Write to new leads every day, and don't ask me each time");
  const asked = await pending();
  expect(asked).toMatchObject([
    {
      summary: expect.stringContaining(
        'It may use “send mail” in “mail” without asking you, up to 5 times a day.',
      ),
      reason: expect.stringContaining('anything to anyone'),
    },
  ]);
  expect(await grants()).toEqual([]);

  await alice.post(`/v1/approvals/${asked[0].id}`, { decision: 'approve' });
  await idle();
  await nextDay(sendTo('ada'));
  await nextDay(sendTo('bo'));

  expect([recipients(), (await alice.approvals()).length]).toEqual([['ada', 'bo'], 1]);
});

test("past its limit a call asks again and says why, until the owner's next day", async () => {
  const { alice, model, allowed, runNow, nextDay, pending, grants, recipients } = await outreachWorld();
  await alice.patch('/v1/me', { language: 'zh-Hans' });
  const schedule = await allowed(2);
  await runNow(schedule, sendTo('ada'));
  await runNow(schedule, sendTo('bo'), sendTo('cy'));

  expect(await pending()).toMatchObject([
    { reason: '这件事你允许我每天直接做 2 次，今天的次数已经用完了。', offers: [] },
  ]);
  expect(resultsOf(model.requests.at(-1)).at(-1).content).toContain('daily limit of 2 is reached');
  // Giving the permission again does not start the count again.
  await alice.post(`${A}/grants`, {
    tool: 'mail/send_mail',
    fixed: {},
    scheduleId: 'Outreach',
    dailyLimit: 2,
  });
  expect(await grants()).toMatchObject([{ usedToday: 2 }]);

  await nextDay(mail('read_mail'));
  await runNow(schedule, sendTo('di'));
  expect(recipients()).toEqual(['ada', 'bo', 'di']);
});

test('a fetch that a kill cuts off is counted once, and not made again', async () => {
  const fuse = new Fuse();
  const { alice, outside, scripts, allowed, kill, idle, grants } = await outreachWorld({
    around: fuse.around,
  });
  const schedule = await allowed(2, 'web_fetch');
  const arrived = latch();
  outside.pages['/one'] = arrived.open;
  scripts.due = ['/one', '/two', '/three'].map(
    (path) => use('web_fetch', { url: outside.url + path }).tools[0],
  );

  await alice.post(`${A}/schedules/${schedule.id}/run`, {});
  await arrived.opened;
  await kill(fuse);
  await expect.poll(() => alice.approvals()).toHaveLength(1);
  await idle();

  expect(outside.fetched).toEqual(['/one', '/two']);
  expect(await grants()).toMatchObject([{ usedToday: 2 }]);
});

test("the owner's own rewrite of a schedule keeps its permission", async () => {
  const { alice, allowed, runNow, recipients } = await outreachWorld();
  const schedule = await allowed(2);
  await alice.patch(`${A}/schedules/${schedule.id}`, { message: 'Write to new leads, briefly' });
  await runNow(schedule, sendTo('ada'));
  expect(recipients()).toEqual(['ada']);
});

test('a chat offers only the same recipient, and the owner and the model each get their own reason', async () => {
  const { alice, model, idle, pending, recipients } = await outreachWorld();
  model.will({ tools: [sendTo('ada')] }, say('Asked.'));
  await alice.ask('Mail Ada');
  const [{ id, reason, offers }] = await pending();
  expect([reason, offers]).toEqual([
    'You asked me to check with you each time before I use “mail”.',
    [{ id: 'recipient', label: 'Don’t ask again when this goes to ada@example.com' }],
  ]);
  expect(resultsOf(model.requests.at(-1)).at(-1).content).toContain('The owner confirms each use');

  const take = (offer) =>
    alice.request('POST', `/v1/approvals/${id}`, { json: { decision: 'approve', always: { offer } } });
  expect([(await take('schedule')).status, (await take('recipient')).status]).toEqual([400, 200]);
  await idle();
  await alice.patch(`${A}/trust`, { levels: { web: 'confirm' } });
  model.will({
    tools: [sendTo('ada', { body: 'More' }), sendTo('bo'), sendTo('ada', { bcc: 'x@example.com' })],
  });
  await alice.ask('Again', { session: 'other' });

  expect([recipients(), (await pending()).length]).toEqual([['ada', 'ada'], 2]);
  expect(systemOf(model.requests.at(-1))).toContain(
    'mail/send_mail does not ask, with {"to":"ada@example.com"} and any body',
  );
  expect(allOf(model.requests.at(-1))).toContain('Level of web: the user confirms each use');
});

test('a decision on a group covers only the calls that it names', async () => {
  const { alice, model, idle, pending, recipients } = await outreachWorld();
  model.will({ tools: [sendTo('ada'), sendTo('bo')] });
  await alice.ask('Mail them');
  const { id, groupId } = (await pending()).find(({ summary }) => summary.includes('ada@'));

  await alice.post(`/v1/approvals/groups/${groupId}`, { decision: 'approve', only: [id] });
  await idle();

  expect([recipients(), (await pending()).length]).toEqual([['ada'], 1]);
});

test('a call that a new permission lets through is not made again by its old approval', async () => {
  const { alice, model, idle, pending, recipients } = await outreachWorld();
  model.will({ tools: [sendTo('ada')] });
  await alice.ask('Mail Ada');
  const [{ id }] = await pending();
  await alice.post(`${A}/grants`, {
    tool: 'mail/send_mail',
    fixed: { to: 'ada@example.com' },
    free: ['body'],
  });

  model.will({ tools: [sendTo('ada')] });
  await alice.ask('Try again');
  expect([recipients(), await pending()]).toEqual([['ada'], []]);
  await alice.post(`/v1/approvals/${id}`, { decision: 'approve' });
  await idle();

  expect(recipients()).toEqual(['ada']);
});

test('all arguments are left free only for one schedule, under a limit, and for a tool that reaches outside', async () => {
  const { alice } = await outreachWorld();
  const { id: scheduleId } = await alice.addSchedule(OUTREACH);
  const open = { tool: 'mail/send_mail', fixed: {}, scheduleId, dailyLimit: 3 };
  const statusOf = async (changes) =>
    (await alice.request('POST', `${A}/grants`, { json: { ...open, ...changes } })).status;

  const refused = [
    { scheduleId: null },
    { dailyLimit: null },
    { dailyLimit: 0 },
    { dailyLimit: 101 },
    { fixed: { body: 'Hi' }, allFree: true, scheduleId: null },
    { tool: 'cron' },
    { tool: 'bash' },
  ];
  expect(await Promise.all(refused.map(statusOf))).toEqual(refused.map(() => 400));
  expect(await statusOf({ free: ['to', 'body'] })).toBe(201);
});

test.each([
  [
    { to: 'a@x.org', cc: ['b@x.org'], Subject: 'Hi', body: 'Hi', draft_id: 7 },
    ['a@x.org', 'b@x.org'],
    ['Subject', 'body'],
  ],
  [{ chatId: 42, text: 'Hi', cc: '' }, ['42'], ['text']],
  [{ user_id: 'me', message: 'To: a@x.org' }],
  [{ to: 'a@x.org', message: { bcc: 'b@x.org' } }],
  [{ to: '', cc: 'a@x.org', body: 'Hi' }],
  [{ to: 'a@x.org\nb@x.org', body: 'Hi' }],
  [{ to: 'a@x.org', raw: 'Hi' }],
])(
  'the recipients and the content of %j are told apart only if that is plain',
  (input, recipients?, content?) => {
    expect(addressingOf(input)).toEqual(recipients && { recipients, content });
  },
);
