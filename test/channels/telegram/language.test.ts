import { expect, test } from 'vitest';
import { said } from '../../support/bot-api.ts';
import { say } from '../../support/scripts.ts';
import { OWNER, paired, STRANGER } from './paired.ts';

test("a chat is answered in its owner's language, and before pairing in the one that the service reports", async () => {
  const { alice, bot, deliver, model } = await paired();
  await alice.patch('/v1/me', { language: 'zh-Hans' });
  await alice.write('IDENTITY.md', '# 身份\n\n- **名字：** 小美\n- 角色：助手\n');
  const { code } = await alice.post('/v1/channels/telegram/pairings', {});
  const from = (id, language_code) => ({ from: { id, language_code } });
  model.will(say('NO_REPLY'));

  await deliver(said(STRANGER, '/start wrong', from(STRANGER, 'zh-hant')));
  await deliver(said(STRANGER, '/start wrong', from(STRANGER, 'not a tag')));
  await deliver(said(OWNER, `/start ${code}`, from(OWNER, 'en')));
  await deliver(said(OWNER, undefined, { sticker: {} }));
  await deliver(said(OWNER, '好'));

  expect(bot.texts()).toEqual([
    '配對碼不正確、已用過或已過期。請在應用程式中取得新的配對碼。',
    'That code is wrong, used or expired. Get a new one in the app.',
    '这个聊天已与小美配对。',
    '我收不了这种消息。请发送文字、语音、照片或文件。',
    '我处理完了，没有别的要补充。',
  ]);
});
