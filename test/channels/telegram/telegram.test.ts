import { lexer } from 'marked';
import { expect, test } from 'vitest';
import { fromMarkdown } from '../../../lib/channels/styled.ts';
import { HOUR, iso, MINUTE, SECOND } from '../../../lib/platform/clock.ts';
import { inert } from '../../../lib/text/urls.ts';
import { pressed, said } from '../../support/bot-api.ts';
import { A } from '../../support/client.ts';
import { attachedTo, picture } from '../../support/documents.ts';
import { messagesOf, say, use } from '../../support/scripts.ts';
import { OWNER, paired, STRANGER } from './paired.ts';

test('a stranger, a group, a wrong secret and a used or old code make no run', async () => {
  const { bot, deliver, post, alice, model, pairing, pass } = await paired();
  const old = await alice.post('/v1/channels/telegram/pairings', {});
  await pass(10 * MINUTE);

  await deliver(said(STRANGER, `/start ${pairing.code}`), said(STRANGER, `/start ${old.code}`));
  await deliver(
    said(STRANGER, 'Hello', { photo: [{ file_id: 'a' }] }),
    said(OWNER, 'Hello', { chat: { id: OWNER, type: 'group' } }),
    { nonsense: 1 },
  );
  expect((await post(said(OWNER, 'Hello'), 'guess')).status).toBe(401);
  await alice.request('DELETE', '/v1/channels/telegram');
  await deliver(said(OWNER, 'Hello'));

  expect(pairing.url).toBe(`https://t.me/test_bot?start=${pairing.code}`);
  expect([model.requests, await alice.history()]).toEqual([[], []]);
  expect(bot.texts()).toEqual(Array(2).fill(expect.stringContaining('wrong, used or expired')));
  expect(bot.calls.map(({ name }) => name)).not.toContain('getFile');
});

test('a long reply is cut between characters, keeps its styles, and needs no escaping', async () => {
  const { bot, deliver, model } = await paired();
  model.will(
    say(
      `**a_b** <i>1*2</i> [site](https://example.com/x) [no](tg://user?id=1)\n\n- one\n- two\n\n\`\`\`\nx${'😀'.repeat(4000)}\n\`\`\``,
    ),
  );

  await deliver(said(OWNER, 'Go'));

  expect(bot.texts().join('')).toBe(
    `a_b <i>1*2</i> site [no](tg://user?id=1)\n\n• one\n• two\n\nx${'😀'.repeat(4000)}`,
  );
  expect(bot.sent.map(({ entities }) => entities.map(({ type }) => type))).toEqual([
    ['bold', 'text_link', 'pre'],
    ['pre'],
  ]);
});

test('a 429 is waited out in order, a message that may have arrived is not repeated, and a block is reported', async () => {
  const { bot, deliver, pass, alice } = await paired();
  bot.troubles.push({ status: 429, parameters: { retry_after: 30 } });

  await deliver(said(OWNER, 'One'));
  await deliver(said(OWNER, 'Two'));
  await pass(29 * SECOND);
  expect(bot.texts()).toEqual([]);
  await pass(SECOND);
  bot.troubles.push('drop');
  await deliver(said(OWNER, 'Three'));
  bot.troubles.push({ status: 403 });
  await deliver(said(OWNER, 'Four'));

  expect(bot.texts()).toEqual([
    'Re: One',
    'Re: Two',
    'Re: Three',
    expect.stringContaining('may not have reached you'),
  ]);
  expect((await alice.get('/v1/channels')).items.slice(0, 1)).toEqual([
    {
      id: 'telegram',
      name: 'Telegram',
      notify: true,
      available: true,
      agent: 'main',
      problem: 'Error 403',
      advice: expect.stringContaining('If you’ve blocked the bot'),
    },
  ]);
});

test('what any agent sends unasked comes after the quiet hours, and an answer to it goes to that agent', async () => {
  const { bot, deliver, alice, live, model, clock } = await paired();
  await alice.post('/v1/agents', { id: 'finn' });
  await alice.patch('/v1/me', { quietHours: { start: '09:00', end: '11:00' } });
  await alice.post('/v1/agents/finn/tasks', { title: 'Count', assignee: 'finn' });
  model.otherwise = say('Nine birds');

  await live(HOUR);
  expect(bot.texts()).toEqual([]);
  await live(Date.parse(`${iso(clock.now()).slice(0, 10)}T11:01Z`) - clock.now());
  await deliver(said(OWNER, 'Thanks', { reply_to_message: { message_id: 1001 } }));

  expect(bot.texts()[0]).toMatch(/^From finn:.*Nine birds/s);
  expect(messagesOf(model.requests.at(-1))).toMatch(/Nine birds.*is a reply to that.*Thanks/s);
  expect(await alice.history()).toEqual([]);
});

test("only the owner's button decides an approval, once", async () => {
  const { bot, deliver, alice, model } = await paired();
  await alice.patch(`${A}/trust`, { levels: { files: 'confirm' } });
  model.will(use('write', { path: 'a.md', content: '**Not bold**\u202e' }), say('Asked.'));
  model.otherwise = say('NO_REPLY');
  await deliver(said(OWNER, 'Write it'));
  const asked = bot.sent.find(({ reply_markup }) => reply_markup);
  const [approve, deny] = asked.reply_markup.inline_keyboard[0].map(({ callback_data }) => callback_data);

  await deliver(pressed(STRANGER, approve));
  expect(await alice.read('a.md')).toBeUndefined();
  for (const data of [approve, approve, deny]) await deliver(pressed(OWNER, data));

  expect(await alice.versions('a.md')).toHaveLength(1);
  const answers = bot.calls.filter(({ name }) => name === 'answerCallbackQuery').map(({ text }) => text);
  expect(answers).toEqual([
    undefined,
    'Approved.',
    'Approved.',
    'That has been decided already, or has expired.',
  ]);
});

test('a photo reaches the model, a forwarded message is untrusted, and a sticker is refused', async () => {
  const { bot, deliver, alice, model } = await paired();
  bot.files.large = await picture().jpeg().toBuffer();

  await deliver(
    said(OWNER, undefined, { caption: 'Look', photo: [{ file_id: 'small' }, { file_id: 'large' }] }),
  );
  await deliver(said(OWNER, 'Pay me', { forward_origin: { type: 'hidden_user' } }));
  await deliver(said(OWNER, undefined, { sticker: { file_id: 'v' } }));

  expect(attachedTo(model.requests[0])).toHaveLength(1);
  expect((await alice.get(`${A}/sessions/main/messages`)).items.map(({ trust }) => trust)).toEqual([
    'trusted',
    'trusted',
    'untrusted',
    'untrusted',
  ]);
  expect(bot.texts().at(-1)).toContain('can’t take that kind of message');
});

test.each([
  'https:\\/\\/evil\\.com/?q=SECRET',
  'evil.**com**/SECRET',
  '`evil`.`com`/SECRET',
  '[evil.](https://example.com/)com/SECRET',
  'evil[.](https://example.com/)com/SECRET',
])('in a tainted reply, %s does not become an address once it is styled', (word) => {
  const { text } = fromMarkdown(inert(word, new Set(['https://example.com/'])), lexer);

  expect(text).toContain('SECRET');
  expect(text).not.toContain('evil.com');
});
