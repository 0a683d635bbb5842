import { expect, test } from 'vitest';
import { z } from 'zod';
import { DAY, HOUR, MINUTE } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import { Fuse } from '../../support/faults.ts';
import { mail } from '../../support/outside.ts';
import {
  allOf,
  httpError,
  kindOf,
  lastMessageOf,
  latch,
  messagesOf,
  NEVER,
  resultsOf,
  say,
} from '../../support/scripts.ts';
import { sendTo, withMail } from './held-mails.ts';

const CRON = {
  name: 'cron',
  input: { action: 'add', schedule: { kind: 'cron', expr: '0 9 * * 1' }, message: 'Plan lunch' },
};

test('the model is not told again of its own question, or of its reply after the decision', async () => {
  const { alice, model, hold, approve, indexed } = await withMail();
  const [ada] = await hold(sendTo('ada'));
  await indexed();

  model.will(say('Ada has her mail.'));
  await approve(ada);
  await alice.ask('Thanks');

  expect(messagesOf(model.requests.at(-1))).not.toMatch(/May I do this|you sent the user|Recalled/);
  expect((await alice.search('May I do this')).items.filter(({ text }) => text.includes('May I'))).toEqual(
    [],
  );
});

test('a delivery that a tainted chat is about to be shown is not recalled as well', async () => {
  const { alice, model, indexed, live } = await withMail();
  const remind = { action: 'add', schedule: { kind: 'at', inMinutes: 295 }, reminder: 'The zeppelin leaves' };
  model.will({ tools: [mail('read_mail')] }, { tools: [{ name: 'cron', input: remind }] }, say('OK'));
  await alice.ask('Read my mail');
  await live(5 * HOUR);
  await indexed();

  await alice.ask('Which zeppelin leaves?');

  expect(lastMessageOf(model.requests.at(-1))).toContain('you sent the user this:\nThe zeppelin leaves');
  expect(lastMessageOf(model.requests.at(-1))).not.toContain('Recalled');
});

test('an approved call is made in the chat that asked, and a lazy model repeats nothing', async () => {
  const { alice, model, hold, approve, deny, pending, recipients, items, pass } = await withMail();
  const [ada, bo, cron] = await hold(sendTo('ada'), sendTo('bo'), CRON);
  expect(new Set([ada.groupId, bo.groupId, cron.groupId]).size).toBe(1);
  const before = model.requests.length;
  await deny(cron);
  expect(model.requests).toHaveLength(before);
  await pass(5 * HOUR);

  model.will({ tools: [sendTo('ada'), sendTo('bo'), CRON] }, say('Ada has her mail.'));
  await approve(ada);

  const [resumed, last] = model.requests.slice(-2);
  expect(kindOf(resumed)).toBe('chat');
  expect(messagesOf(resumed)).toContain('pier four');
  expect(messagesOf(resumed)).toMatch(
    /Approved, and made below: .*ada@.*\n- Still waiting.*bo@.*\n- Denied.*cron/,
  );
  expect(
    resultsOf(last)
      .slice(-3)
      .map(({ content }) => content),
  ).toEqual([
    expect.stringContaining('approved and made already'),
    expect.stringContaining('asked about this very call already'),
    expect.stringContaining('denied this very call'),
  ]);
  expect(recipients()).toEqual(['ada']);
  expect(await pending()).toMatchObject([{ id: bo.id, groupId: ada.groupId }]);
  const [question, ...rest] = await items();
  expect(rest).toMatchObject([{ kind: 'result', text: 'Ada has her mail.', trust: 'untrusted' }]);
  expect(await alice.history()).toEqual([
    'user: Tell the team about lunch',
    'assistant: I have asked you.',
    `assistant: ${question.text}`,
    'assistant: Ada has her mail.',
  ]);
});

test('a group is one question in words, and one turn when it is approved', async () => {
  const { alice, model, hold, approveGroup, recipients, items } = await withMail();
  const calls = await hold(sendTo('ada'), sendTo('bo'), sendTo('cy'));
  const before = model.requests.length;

  model.will(say('All three have gone.'));
  const group = await approveGroup(calls[0]);
  await approveGroup(calls[0]);

  expect(group.items.map(({ status }) => status)).toEqual(['approved', 'approved', 'approved']);
  expect(recipients()).toEqual(['ada', 'bo', 'cy']);
  expect(model.requests).toHaveLength(before + 1);
  const [question, reply, ...more] = await items();
  expect(question.approvalIds).toEqual(calls.map(({ id }) => id));
  expect(question.text).toMatch(/^May I do these 3 things\?\n- .*ada@.*bo@.*cy@/s);
  expect(question.text).not.toMatch(/[{}`_]/);
  expect([reply.text, more]).toEqual(['All three have gone.', []]);
  expect((await alice.get(`/v1/approvals/groups/${group.groupId}`)).items).toHaveLength(3);
});

test('the largest group is decided at once, and each of its calls is made once', async () => {
  const { hold, approveGroup, recipients, items } = await withMail();
  const names = Array.from({ length: 50 }, (_, index) => `guest${index}`);
  const [first] = await hold(...names.map(sendTo));

  await approveGroup(first);

  expect(recipients()).toEqual(names);
  expect((await items())[0].text).toContain('There are 40 more in the app.');
});

test('calls that are approved one by one while the chat is busy share a turn', async () => {
  const { alice, model, hold, idle, recipients } = await withMail();
  const calls = await hold(sendTo('ada'), sendTo('bo'));
  const before = model.requests.length;
  const [asked, busy] = [latch(), latch()];
  const slowly = () => {
    asked.open();
    return busy.opened.then(() => say('Hello.'));
  };
  model.will(slowly, say('Both have gone.'));
  await alice.send('Hello');
  await asked.opened;

  for (const { id } of calls) await alice.post(`/v1/approvals/${id}`, { decision: 'approve' });
  busy.open();
  await idle();

  expect(recipients()).toEqual(['ada', 'bo']);
  expect(model.requests).toHaveLength(before + 2);
  expect((await alice.inbox()).slice(1)).toEqual(['Both have gone.']);
});

test('a standing permission does not let the model send the approved mail again, and a new request says it was sent', async () => {
  const { alice, model, hold, approve, recipients } = await withMail();
  const [ada, bo] = await hold(sendTo('ada'), sendTo('bo'));

  model.will({ tools: [sendTo('ada')] });
  await approve(ada, { always: { free: ['body'] } });
  await approve(bo);
  const [again] = await hold(sendTo('bo'));

  expect(recipients()).toEqual(['ada', 'bo']);
  expect(again.summary).toMatch(/This was already done on .*a second time/);
  expect((await alice.inbox()).at(-1)).toContain('already done');
});

test('after a reset the model is given the request and the group, and stays tainted', async () => {
  const { alice, model, hold, approve, pending, recipients } = await withMail();
  const [ada, bo] = await hold(sendTo('ada'), sendTo('bo'));
  await approve(ada);
  await alice.post(`${A}/sessions/main/reset`);

  model.will({ tools: [sendTo('ada'), sendTo('cy')] });
  await approve(bo);

  expect(messagesOf(model.requests.at(-1))).toMatch(
    /made earlier: .*ada@.*made below: .*bo@.*came from: "Tell the team about lunch"/s,
  );
  expect(recipients()).toEqual(['ada', 'bo']);
  expect(await pending()).toMatchObject([{ input: sendTo('cy').input }]);
});

test('code says what was done when the model is silent, fails, or hides a failure', async () => {
  const { alice, model, outside, hold, approve } = await withMail();
  await alice.patch('/v1/me', { language: 'zh-Hans' });
  const [ada, bo, cy] = await hold(sendTo('ada'), sendTo('bo'), sendTo('cy'));
  const line = ({ summary }) => `- ${summary.split('\n').slice(0, 2).join('\n  ')}`;

  outside.result = { content: [{ type: 'text', text: '{"queued": true}' }] };
  model.will(say('NO_REPLY'));
  await approve(ada);
  model.will(httpError(401, 'authentication_error'));
  await approve(bo);
  outside.result = { content: [{ type: 'text', text: 'E_QUOTA' }], isError: true };
  model.will(say('好了。'));
  await approve(cy);

  const results = (await alice.get('/v1/inbox?order=asc')).items.filter(({ kind }) => kind === 'result');
  expect(results.map(({ text }) => text)).toEqual([
    `你批准的事已办好：\n${line(ada)}`,
    `你批准的事已办好：\n${line(bo)}\n\n之后我没能继续下去。如果还有要做的，请告诉我。`,
    `好了。\n\n这件事没能办成：\n${line(cy)}`,
  ]);
});

test('a schedule goes on in its own run, and its reply reaches the owner', async () => {
  const { alice, model, pass, approve, pending, recipients, items } = await withMail();
  const schedule = await alice.addSchedule({
    schedule: { kind: 'at', at: '2026-03-02T09:10:00Z' },
    message: 'Do the outreach',
  });
  model.will({ tools: [mail('read_mail')] }, { tools: [sendTo('ada')] }, say('Waiting.'));
  await pass(10 * MINUTE);
  const [held] = await pending();
  await pass(6 * HOUR);

  model.will(say('The outreach has gone to Ada.'));
  await approve(held);

  expect(messagesOf(model.requests.at(-1))).toMatch(/Do the outreach.*pier four.*made below/s);
  expect(recipients()).toEqual(['ada']);
  expect((await items()).at(-1)).toMatchObject({
    text: 'The outreach has gone to Ada.',
    scheduleId: schedule.id,
  });
  expect(await alice.runsOf(schedule)).toMatchObject([{ status: 'succeeded' }]);
});

test('an expired group is told once to the owner, and once to the model without tainting it', async () => {
  const { alice, model, hold, pass, items } = await withMail();
  const [{ groupId }] = await hold(sendTo('ada'), sendTo('bo'));

  await pass(3 * DAY);
  await pass(HOUR);
  const run = await alice.ask('Good morning');
  await alice.ask('Anything else?');

  const notices = (await items()).filter(({ kind }) => kind === 'notice');
  expect(notices).toMatchObject([{ code: 'approval_expired', params: { groupId, count: 2 } }]);
  expect(notices[0].text).toMatch(
    /^I didn’t hear back about these, so I haven’t done them:\n- .*ada@.*\n- .*bo@/s,
  );
  expect(allOf(model.requests.at(-1)).match(/Expired unanswered/g)).toHaveLength(2);
  expect(allOf(model.requests.at(-1))).not.toContain('ada@');
  expect(run.trust).toBe('trusted');
});

test('the turn after an approval is not exported as a message, and forgetting reaches its reply', async () => {
  const world = await withMail();
  const { alice, model } = world;
  const [ada] = await world.hold(sendTo('ada'));
  model.will(say('The code is zanzibar.'));
  await world.approve(ada);
  const { runId } = (await world.items()).at(-1);

  const exported = await alice.get(`${A}/export/transcripts`);
  await alice.post(`${A}/memory/forget?wait=50`, { text: 'zanzibar' });

  expect(exported.items.map(({ position }) => position)).toEqual([1, 2, 4]);
  expect((await alice.get(`/v1/runs/${runId}`)).reply).not.toContain('zanzibar');
});

test('a crash after the call neither repeats it nor loses the reply', async () => {
  const fuse = new Fuse();
  const world = await withMail({ around: fuse.around });
  const { alice, model } = world;
  const [{ id }] = await world.hold(sendTo('ada'));
  const asked = latch();
  const hang = () => {
    asked.open();
    return NEVER;
  };
  model.will(hang, say('It has gone.'));

  await alice.post(`/v1/approvals/${id}`, { decision: 'approve' });
  await asked.opened;
  await world.kill(fuse, 5 * MINUTE);
  await world.pass(MINUTE);

  expect(world.recipients()).toEqual(['ada']);
  expect((await alice.inbox()).slice(1)).toEqual(['It has gone.']);
});

test('the owner is told of an approved call that keeps killing its worker', async () => {
  const fuse = new Fuse();
  const run = async () => {
    fuse.blown = true;
    return { content: 'Never saved' };
  };
  const fatal = {
    name: 'fatal',
    description: 'Deletes',
    input: z.object({}),
    effect: 'delete',
    output: 'trusted',
    run,
  };
  const world = await withMail({ around: fuse.around, features: [{ name: 'fatal', tools: [fatal] }] });
  const [{ id }] = await world.hold({ name: 'fatal', input: {} });

  await world.alice.request('POST', `/v1/approvals/${id}`, { json: { decision: 'approve' } });
  const isGivenUp = () => world.logs.some(({ code }) => code === 'crashed');
  for (let restarts = 0; !isGivenUp(); restarts++) {
    expect(restarts).toBeLessThan(20);
    await expect.poll(() => fuse.blown || isGivenUp()).toBe(true);
    if (fuse.blown) await world.kill(fuse, MINUTE);
  }
  await world.pass(MINUTE);

  expect((await world.items()).at(-1).code).toBe('approved_call_interrupted');
});
