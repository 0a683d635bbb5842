import { EventDispatcher } from '@larksuiteoapi/node-sdk';
import { expect, test } from 'vitest';
import { NO_LOG } from '../../lib/channels/feishu/app.ts';
import { DAY } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { attachedTo, picture } from '../support/documents.ts';
import { ENCRYPT_KEY, signedByFeishu } from '../support/feishu-api.ts';
import { say, use } from '../support/scripts.ts';
import { pairedOn } from './services.ts';

test('the stand-in signs and encrypts as the SDK expects', async () => {
  const { body, headers } = signedByFeishu(
    { schema: '2.0', header: { event_type: 'sample' }, event: { word: '你好' } },
    0,
  );
  const dispatcher = new EventDispatcher({ encryptKey: ENCRYPT_KEY, logger: NO_LOG }).register({
    sample: ({ word }) => word,
  });

  expect(await dispatcher.invoke(Object.assign(Object.create({ headers }), JSON.parse(body)))).toBe('你好');
});

test('the webhook answers the challenge, and refuses an old or unsigned event', async () => {
  const { chat, clock, fetch, alice } = await pairedOn('feishu');
  const unsigned = (payload) =>
    fetch('/channels/feishu/webhook', { ...chat.signed(payload, 0), headers: {} });

  expect(await (await unsigned({ type: 'url_verification', challenge: 'abc' })).json()).toEqual({
    challenge: 'abc',
  });
  expect((await unsigned(chat.said('Unsigned'))).status).toBe(401);
  expect((await chat.post(chat.said('Replayed'), { now: clock.now() - 2 * DAY })).status).toBe(401);
  expect(await alice.history()).toEqual([]);
});

test('a rich text comes with its links and pictures, and a sticker or a forwarded bundle is refused in words', async () => {
  const { chat, model, alice } = await pairedOn('feishu');
  chat.api.files.img_a = await picture().png().toBuffer();
  const content = [
    [
      { tag: 'text', text: '看' },
      { tag: 'a', text: '这里', href: 'https://example.com/' },
    ],
    [{ tag: 'img', image_key: 'img_a' }],
  ];

  await chat.say('', { message_type: 'post', content: JSON.stringify({ title: '周报', content }) });
  await chat.say('', { message_type: 'sticker', content: '{"file_key":"a"}' });
  await chat.say('', { message_type: 'merge_forward', content: 'Merged and Forwarded Message' });

  expect((await alice.history())[0]).toBe('user: 周报\n看[这里](https://example.com/)');
  expect(attachedTo(model.requests[0])).toHaveLength(1);
  expect(chat.news().slice(1)).toEqual(Array(2).fill(expect.stringContaining('can’t take that kind')));
});

test('a message that Feishu took before it failed is not doubled, and two equal replies both arrive', async () => {
  const { chat } = await pairedOn('feishu');
  chat.api.troubles.push('fails after');

  await chat.say('Hello');
  await chat.say('Hello');

  expect(chat.news()).toEqual(['Re: Hello', 'Re: Hello']);
});

test('a press is answered with a card that has lost its buttons', async () => {
  const { chat, model, alice } = await pairedOn('feishu');
  await alice.patch(`${A}/trust`, { levels: { files: 'confirm' } });
  model.will(use('write', { path: 'a.md', content: 'Text' }), say('Asked.'));
  await chat.say('Write it');
  const request = chat.messages().find(({ presses }) => presses);

  const answer = await (await chat.post(chat.pressed(request.presses[1], request))).json();

  expect(answer.card.data.elements).toEqual([
    { tag: 'div', text: { tag: 'plain_text', content: answer.toast.content } },
  ]);
});
