import { expect, test } from 'vitest';
import { post } from '../../lib/core/outbox/outbox.ts';
import { DAY, HOUR } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { httpError, say, use } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

const inboxOf = async (user) => (await user.get('/v1/inbox?order=asc')).items;

test.each([
  [
    'en',
    'I can’t work, because this service’s account with the model’s provider is out of credit. Please tell whoever runs this service.',
    'Your schedule “News” failed. ',
    'I missed your reminder “Call”, set for Mon 2 Mar, 15:00, because this service wasn’t running then.',
    'I’ve reached your spending cap of $0.00 for the day, so I can’t work until tomorrow.',
  ],
  [
    'zh-Hans',
    '这项服务在模型提供方的账户额度已用完，我暂时无法工作。请联系这项服务的管理员。',
    '你的定时任务“News”失败了。',
    '我错过了你定在 3月2日周一 15:00 的提醒“Call”，因为当时这项服务没有运行。',
    '今天的花费已达到你的上限 $0.00，我要到明天才能继续工作。',
  ],
])(
  'in %s, failures are told in words, with a code and parameters',
  async (language, billing, failed, missed, capped) => {
    const { alice, model, pass } = await newWorld();
    await alice.patch('/v1/me', { language });
    model.otherwise = httpError(402, 'billing_error', { message: 'Pay at console.example' });
    await alice.addSchedule({
      name: 'News',
      schedule: { kind: 'at', at: '2026-03-02T10:00' },
      message: 'Go',
    });
    await alice.addSchedule({ schedule: { kind: 'at', at: '2026-03-02T15:00' }, reminder: 'Call' });

    const unpaid = await alice.ask('Hello');
    await pass(HOUR);
    await pass(DAY);
    await alice.patch('/v1/me', { dailyBudgetUsd: 0 });
    const overspent = await alice.ask('Hello');
    await pass(0);

    expect(unpaid.error).toMatchObject({
      code: 'model_billing',
      message: billing,
      detail: 'Pay at console.example',
    });
    const cap = { cap: 'own', span: 'day', usd: 0, stops: 'all' };
    expect(overspent.error).toEqual({ code: 'budget_reached', message: capped, params: cap });
    expect(await inboxOf(alice)).toMatchObject([
      { text: failed + billing, code: 'schedule_failed', params: { name: 'News', error: 'model_billing' } },
      { text: missed, code: 'schedule_missed', params: { name: 'Call', at: '2026-03-02T15:00:00.000Z' } },
      { text: capped, code: 'budget_reached', params: cap },
    ]);
  },
);

test('a forget takes the parameters of a notice that quotes the text, wherever it is kept', async () => {
  const { alice, model, pass, scope } = await newWorld();
  await alice.write(
    'skills/zanzibar/SKILL.md',
    '---\ndescription: Trips\nmetadata: {"openclaw":{"requires":{"bins":["nope"]}}}\n---\nGo',
  );
  model.will(
    use('request_service', { origin: 'https://a.example', access: 'read', why: 'For Zanzibar' }),
    say('OK'),
  );
  const run = await alice.ask('/zanzibar');
  await pass(0);
  await alice.patch('/v1/me', { quietHours: { start: '08:00', end: '12:00' } });
  const notice = (text, place) =>
    post(scope(), {
      agent: 'main',
      session: 'main',
      kind: 'notice',
      trust: 'trusted',
      text,
      code: 'trip',
      params: { place },
    });
  await scope().records.commit([notice('A trip is due.', 'Zanzibar'), notice('Oslo is due.', 'Oslo')]);
  await pass(0);
  const kept = async () => [
    ...(await alice.ended(run)).notices,
    ...(await inboxOf(alice)),
    ...(await alice.get('/v1/inbox/held')).items,
  ];
  expect((await kept()).filter(({ params }) => /zanzibar/i.test(JSON.stringify(params)))).toHaveLength(3);

  await alice.post(`${A}/memory/forget?wait=50`, { text: 'Zanzibar' });
  await pass(0);

  expect(JSON.stringify(await kept())).not.toMatch(/zanzibar/i);
  expect((await kept()).flatMap(({ params }) => params ?? [])).toEqual([{ place: 'Oslo' }]);
});

test('a digest of several messages has no single code', async () => {
  const { alice, pass, live, scope } = await newWorld();
  await alice.patch('/v1/me', { maxMessagesPerDay: 1 });
  for (const code of ['one', 'two', 'three']) {
    const draft = { agent: 'main', session: 'main', kind: 'message', trust: 'trusted', text: code, code };
    await scope().records.commit([post(scope(), draft)]);
    await pass(1);
  }

  await live(DAY);

  expect((await inboxOf(alice)).map(({ text, code }) => [text, code])).toEqual([
    ['one', 'one'],
    ['two\n\nthree', undefined],
  ]);
});
