import { expect, test } from 'vitest';
import { HOUR, iso, MINUTE } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { say, use } from '../support/scripts.ts';
import { pairedOn } from './services.ts';

const ALL = ['telegram', 'slack', 'feishu'];

test('unasked messages go to the chat that was paired first, until another is chosen', async () => {
  const { chats, alice, live, clock } = await pairedOn(ALL);
  const remind = async () => {
    await alice.post(`${A}/schedules`, {
      schedule: { kind: 'at', at: iso(clock.now() + MINUTE) },
      reminder: 'Pills',
    });
    await live(2 * MINUTE);
    return chats.map((chat) => chat.news().filter((text) => text.includes('Pills')).length);
  };

  expect(await remind()).toEqual([1, 0, 0]);
  await alice.patch('/v1/channels/slack', { notify: true });
  expect(await remind()).toEqual([0, 1, 0]);
  await chats[2].say('/here');
  expect(await remind()).toEqual([0, 0, 1]);
  expect((await alice.get('/v1/channels')).items.map(({ notify }) => notify)).toEqual([false, false, true]);
  await alice.request('DELETE', '/v1/channels/feishu');
  expect(await remind()).toEqual([0, 1, 0]);
  expect((await alice.request('PATCH', '/v1/channels/feishu', { json: { notify: true } })).status).toBe(404);
});

test('a reply, its request for approval and its result go to the thread that asked', async () => {
  const { chats, alice, model } = await pairedOn(ALL);
  const [telegram, slack, feishu] = chats;
  await alice.patch(`${A}/trust`, { levels: { files: 'confirm' } });
  model.will(use('write', { path: 'a.md', content: 'Text' }), say('Asked.'), say('Written.'));

  await slack.say('Write it', { replyTo: '1700000000.000001' });
  const request = slack.messages().find(({ presses }) => presses);
  await slack.deliver(slack.pressed(request.presses[0], request));
  await feishu.say('Hello', { thread_id: 'omt_1', root_id: 'om_root' });

  expect(slack.news().at(-1)).toContain('Written.');
  expect(new Set(slack.api.sent.slice(1).map(({ thread_ts }) => thread_ts))).toEqual(
    new Set(['1700000000.000001']),
  );
  expect(slack.api.updates[0].blocks.map(({ type }) => type)).toEqual(['rich_text', 'context']);
  expect(feishu.api.sent.at(-1)).toMatchObject({ under: 'om_root', reply_in_thread: true });
  expect(telegram.news()).toEqual([]);
});

test("one service's outage holds up no other", async () => {
  const { chats } = await pairedOn(['slack', 'telegram']);
  chats[0].api.troubles.push(chats[0].rateLimit(HOUR / 1000));

  for (const chat of chats) await chat.say('Hello');

  expect(chats.map((chat) => chat.news())).toEqual([[], ['Re: Hello']]);
});
