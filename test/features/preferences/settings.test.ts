import { expect, test } from 'vitest';
import { askedAtTheGate, atTheGate } from '../../support/own-words.ts';
import { resultsOf, use } from '../../support/scripts.ts';
import { taintedChat } from '../../support/tainted-chat.ts';
import { newWorld } from '../../support/world.ts';

const settings = (input) => ({ name: 'settings', input });

test('the language is set in a chat, and only to a language tag', async () => {
  const { alice, model } = await newWorld();
  model.will(use('settings', { language: 'Chinese' }), use('settings', { language: 'zh-Hant' }));

  await alice.ask('請用中文');

  expect(resultsOf(model.requests[1])).toMatchObject([
    { is_error: true, content: expect.stringContaining('BCP 47') },
  ]);
  expect((await alice.get('/v1/me')).language).toBe('zh-Hant');
});

test("after a search, the owner's words set what the model picks, and the rest of the turn is in the new language", async () => {
  const { alice, model, turn } = await taintedChat();
  model.small = atTheGate({
    settings: {
      language: 'zh-Hans',
      quietHours: '22:00-07:00',
      maxMessagesPerDay: 5,
      timezone: 'Asia/Tokyo',
    },
  });
  const chosen = settings({
    language: 'fr',
    quietHours: '01:00-02:00',
    maxMessagesPerDay: 999,
    timezone: 'UTC',
  });

  const { run } = await turn('晚上十点到七点别打扰我，每天最多五条', [
    chosen,
    chosen,
    settings({ morningBrief: '07:30' }),
  ]);

  expect(await alice.get('/v1/me')).toMatchObject({
    language: 'zh-Hans',
    quietHours: { start: '22:00', end: '07:00' },
    maxMessagesPerDay: 5,
    timezone: 'UTC',
  });
  expect(run.notices[0]).toMatchObject({
    code: 'settings_changed',
    message: '设置已改好：\n22:00 至 07:00 不打扰你\n每天最多主动发 5 条消息\n用简体中文和你交流',
  });
  expect(await alice.approvals()).toMatchObject([{ summary: '每天 07:30 发送晨间简报' }]);
  expect(askedAtTheGate(model)).toHaveLength(2);
});

test('a tainted call that is invalid or changes nothing asks nobody, and a bad value from the small model asks', async () => {
  const { alice, model, turn } = await taintedChat();
  model.small = atTheGate({ settings: { timezone: 'Mars/Olympus', quietHours: 'off' } });

  await turn('I have moved', [
    settings({ quietHours: 'late' }),
    settings({ maxMessagesPerDay: 20 }),
    settings({ timezone: 'Asia/Tokyo', morningBrief: '08:00' }),
  ]);

  expect(askedAtTheGate(model)).toHaveLength(1);
  expect(await alice.approvals()).toMatchObject([
    {
      summary:
        'Change your settings\nSend the morning brief at 08:00\nSet your time zone to Japan Standard Time',
    },
  ]);
});
