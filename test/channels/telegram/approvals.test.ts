import { expect, test } from 'vitest';
import { pressed, said } from '../../support/bot-api.ts';
import { A } from '../../support/client.ts';
import { connectMail, mail, startOutside } from '../../support/outside.ts';
import { say, use } from '../../support/scripts.ts';
import { OWNER, paired, STRANGER } from './paired.ts';

const sendTo = (name) => mail('send_mail', { to: `${name}@example.com`, body: 'Hi' });

async function withRequests() {
  const outside = await startOutside();
  const world = await paired({}, outside.env);
  const { bot, alice, model, deliver } = world;
  await connectMail(alice, outside);
  model.otherwise = say('NO_REPLY');

  const request = () => bot.sent.findLast(({ reply_markup }) => reply_markup);
  const labelsOf = (markup) => markup?.inline_keyboard.map((row) => row.map(({ text }) => text)) ?? [];
  const lastCall = (method) => bot.calls.findLast(({ name }) => name === method);
  /** Presses a button of the latest request, and returns the answer. */
  const press = async (label, chat = OWNER) => {
    const { reply_markup } = request();
    const { callback_data } = reply_markup.inline_keyboard.flat().find(({ text }) => text === label);
    await deliver(pressed(chat, callback_data, reply_markup));
    return lastCall('answerCallbackQuery').text;
  };
  return {
    ...world,
    request,
    press,
    buttons: () => labelsOf(request().reply_markup),
    buttonsLeft: () => labelsOf(lastCall('editMessageReplyMarkup').reply_markup),
    recipients: () =>
      outside
        .sent()
        .map(({ to }) => to.split('@')[0])
        .sort(),
  };
}

test("a turn's calls are one message in words, decided one by one or together, by the owner alone", async () => {
  const { bot, model, deliver, request, press, buttons, buttonsLeft, recipients } = await withRequests();
  model.will({ tools: ['ada', 'bo', 'cy'].map(sendTo) });
  await deliver(said(OWNER, 'Mail them'));

  expect(bot.sent).toHaveLength(1);
  expect(request().text).toMatch(
    /^May I do these 3 things\?\n\n1\. Use “send mail” in mail\n {4}to: ada@example.com/,
  );
  expect(request().text).toContain('[Always 2] Don’t ask again when this goes to bo@example.com');
  expect(buttons().slice(0, 2)).toEqual([
    ['Approve all', 'Deny all'],
    ['Approve 1', 'Deny 1', 'Always 1'],
  ]);

  expect([await press('Approve all', STRANGER), recipients()]).toEqual([undefined, []]);
  expect(await press('Deny 1')).toBe('Denied.');
  expect(buttonsLeft().map(([label]) => label)).toEqual([
    'Approve all',
    'Approve 2',
    'Approve 3',
    'Show the exact details',
  ]);
  expect(await press('Always 2')).toContain('I won’t ask again');
  expect([await press('Approve all'), await press('Approve all'), buttonsLeft()]).toEqual([
    'Approved.',
    'Approved.',
    [],
  ]);
  expect(await press('Always 3')).toContain('decided already');

  model.will({ tools: [mail('send_mail', { to: 'bo@example.com', body: 'More' })] });
  await deliver(said(OWNER, 'Mail Bo again'));
  expect(recipients()).toEqual(['bo', 'bo', 'cy']);
});

test("a schedule's request offers its permission with the warning, in the owner's language", async () => {
  const { alice, model, idle, request, press, buttons, recipients } = await withRequests();
  await alice.patch('/v1/me', { language: 'zh-Hant' });
  const { id } = await alice.addSchedule({
    name: '聯絡',
    schedule: { kind: 'cron', expr: '0 10 * * *' },
    message: '寫信',
  });
  const run = (name) => {
    model.will({ tools: [sendTo(name)] });
    return alice.post(`${A}/schedules/${id}/run`, {}).then(idle);
  };

  await run('ada');
  expect(buttons()).toEqual([
    ['核准', '拒絕'],
    ['一律允許這位收件者'],
    ['一律允許這個排程'],
    ['查看完整內容'],
  ]);
  expect(request().text).toMatch(
    /【一律允許這個排程】允許「聯絡」不經詢問.*每天最多 10 次\n⚠️ 這樣它就能把任何內容傳給任何人/,
  );
  expect(await press('一律允許這個排程')).toMatch(/^已核准，以後不再問你/);
  await run('bo');

  expect(recipients()).toEqual(['ada', 'bo']);
});

test('the exact arguments are one tap away, with nothing hidden and no live link', async () => {
  const { bot, alice, model, deliver, press } = await withRequests();
  await alice.patch(`${A}/trust`, { levels: { files: 'confirm' } });
  model.will(use('write', { path: 'a.md', content: '**Not bold**\u202e see evil.example/x' }));
  await deliver(said(OWNER, 'Write it'));

  await press('Show the exact details');

  const { text, entities } = bot.sent.at(-1);
  expect(text).toMatch(/"content": "\*\*Not bold\*\*\\u\{202e\}.*\+\+\+ a.md/s);
  const asCode = entities.map(({ type, offset, length }) => `${type} ${text.slice(offset, offset + length)}`);
  expect(asCode).toContain('code evil.example/x"');
});

test('a call that is too long to show cannot be approved in the chat, even with the rest', async () => {
  const { model, deliver, request, buttons } = await withRequests();
  model.will({ tools: [sendTo('ada'), mail('send_mail', { to: 'bo@example.com', body: 'x'.repeat(8000) })] });
  await deliver(said(OWNER, 'Mail them'));

  expect(request().text).toContain('Please decide it in the app:\n- Use “send mail” in mail');
  expect(buttons().flat()).toEqual(['Deny all', 'Approve 1', 'Deny 1', 'Always 1', 'Show the exact details']);
});
