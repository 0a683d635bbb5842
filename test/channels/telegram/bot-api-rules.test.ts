import { expect, onTestFinished, test } from 'vitest';
import { pollTelegram } from '../../../lib/channels/telegram/polling.ts';
import { readSettings } from '../../../lib/core/runs/settings.ts';
import { said } from '../../support/bot-api.ts';
import { say } from '../../support/scripts.ts';
import { OWNER, paired } from './paired.ts';

const linksIn = ({ entities }) => entities.flatMap(({ url }) => url ?? []);

test.each([
  ['more than 100', 150, ''],
  ['long', 20, 'x'.repeat(500)],
])('a reply with %s links is cut so that it keeps them all', async (_, length, tail) => {
  const { bot, deliver, model } = await paired();
  const urls = Array.from({ length }, (_, index) => `https://example.com/${index}${tail}`);
  model.will(say(urls.map((url) => `[site](${url})`).join(' ')));

  await deliver(said(OWNER, 'Links'));

  expect(bot.sent).toHaveLength(2);
  expect(bot.sent.flatMap(linksIn)).toEqual(urls);
  expect(bot.texts().join('')).toBe(Array(length).fill('site').join(' '));
});

test('a reply that is refused for a link is sent without it', async () => {
  const { bot, deliver, model, alice } = await paired();
  model.will(say('**See** [this](https://example.com/)'));
  bot.troubles.push({ status: 400 });

  await deliver(said(OWNER, 'Link'));

  expect(bot.sent).toMatchObject([{ text: 'See this', entities: [{ type: 'bold' }] }]);
  expect((await alice.get('/v1/channels')).items[0]).toMatchObject({ problem: null });
});

test('a reply that is only markup is sent as it was written', async () => {
  const { bot, deliver, model } = await paired();
  model.will(say('#'));

  await deliver(said(OWNER, 'Which sign starts a heading?'));

  expect(bot.texts()).toEqual(['#']);
});

test.each(['dice', 'game', 'story', 'checklist', 'paid_media', 'rich_message'])(
  'a message that holds only %s is refused',
  async (field) => {
    const { bot, deliver } = await paired();

    await deliver(said(OWNER, undefined, { [field]: {} }));

    expect(bot.texts()).toEqual([expect.stringContaining('can’t take that kind of message')]);
  },
);

test('polling takes an update whose id is below the last one, as after a quiet week', async () => {
  const { bot, platform, alice, idle } = await paired();
  const stop = new AbortController();
  const polling = pollTelegram(platform, readSettings(bot.env), stop.signal);
  onTestFinished(() => {
    stop.abort();
    return polling;
  });
  const polls = () => bot.calls.filter(({ name }) => name === 'getUpdates').length;
  bot.waiting.push({ ...said(OWNER, 'Before'), update_id: 900_000 });
  await expect.poll(() => bot.waiting).toEqual([]);
  const confirmedAt = polls();
  await expect.poll(polls).toBeGreaterThan(confirmedAt);

  bot.waiting.push({ ...said(OWNER, 'After'), update_id: 7 });
  await expect.poll(() => bot.waiting).toEqual([]);
  await idle();

  expect((await alice.history()).filter((line) => line.startsWith('user'))).toEqual([
    'user: Before',
    'user: After',
  ]);
});
