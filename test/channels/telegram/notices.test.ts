import { expect, test } from 'vitest';
import { said } from '../../support/bot-api.ts';
import { startOutside } from '../../support/outside.ts';
import { adding, atTheGate } from '../../support/own-words.ts';
import { editOf, say, use } from '../../support/scripts.ts';
import { OWNER, paired } from './paired.ts';

test('a chat is told what was saved, apart from a tainted reply, and is spared a notice that comes with every turn', async () => {
  const outside = await startOutside();
  const { alice, bot, deliver, model } = await paired({}, outside.env);
  await alice.write('USER.md', '# User\n');
  await alice.write('TOOLS.md', 'A long file.\n'.repeat(10_000));
  model.small = atTheGate({ saves: adding('- Goes by *Sam*') });
  model.will(
    use('web_search', { query: 'ferries' }),
    { tools: [editOf('USER.md', '# User', '# User\n- Sam')] },
    say('Nothing was saved.'),
  );

  await deliver(said(OWNER, 'Find a ferry, and call me *Sam*'));

  const [{ runId }] = (await alice.get('/v1/agents/main/sessions/main/messages')).items;
  const { notices } = await alice.get(`/v1/runs/${runId}`);
  expect(notices.map(({ code }) => code)).toEqual(['prompt_truncated', 'own_words_saved']);
  expect(bot.texts()).toEqual([
    'Nothing was saved.',
    'I’ve added this to what I know about you: “Goes by *Sam*”',
  ]);
});

test('a message with only a file says so in the language of whoever reads it', async () => {
  const { alice, bot, deliver } = await paired();
  bot.files.list = 'Milk';
  await deliver(said(OWNER, undefined, { document: { file_id: 'list', file_name: 'list.txt' } }));
  const first = async () => (await alice.get('/v1/agents/main/sessions/main/messages')).items[0];

  expect(await first()).toMatchObject({ text: '(no text)', filesOnly: true });
  await alice.patch('/v1/me', { language: 'zh' });
  expect(await first()).toMatchObject({ text: '（没有文字）', filesOnly: true });
});
