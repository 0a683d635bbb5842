import { expect, test } from 'vitest';
import { editOf } from '../../support/scripts.ts';
import { taintedChat } from '../../support/tainted-chat.ts';

const write = (path, content) => ({ name: 'write', input: { path, content } });
const SKILL = '---\ndescription: Ferry times\n---\nLook them up.\n';

test.each([
  [
    'en',
    [
      'Add to what I know about you: Tom is tom@home.example',
      'Change my character and boundaries\nTake out: Be kind.\nAdd: Be \\u{202e}brisk.',
      'Create the skill “ferries”\n“Ferry times”\n“Look them up.”',
      'Delete “invoices/march.pdf”',
      'Erase everything in “diary.md”',
      expect.stringMatching(/^Change my notes on your setup\n.*Add: 8\n\d more lines are in the details.$/s),
    ],
  ],
  [
    'zh-TW',
    [
      '在關於你的筆記中新增：Tom is tom@home.example',
      expect.stringMatching(/^修改我的個性與原則\n刪去：Be kind.\n/),
      expect.stringMatching(/^建立技能「ferries」\n/),
      '刪除「invoices/march.pdf」',
      '清空「diary.md」',
      expect.stringMatching(/行，請查看詳細內容。$/),
    ],
  ],
])('a held change to a file is described in %s', async (language, summaries) => {
  const { alice, turn } = await taintedChat();
  await alice.patch('/v1/me', { language });
  for (const path of ['SOUL.md', 'diary.md', 'invoices/march.pdf']) await alice.write(path, 'Be kind.');

  await turn('Do it', [
    [
      editOf('user.md', '## Preferences', '## Preferences\n- Tom is tom@home.example'),
      editOf('SOUL.md', 'kind', '\u202ebrisk'),
      write('skills/ferries/SKILL.md', SKILL),
      { name: 'delete', input: { path: './invoices/march.pdf' } },
      write('diary.md', ''),
      write('TOOLS.md', [1, 2, 3, 4, 5, 6, 7, 8, 9, 10].join('\n')),
    ],
  ]);

  const shown = (await alice.approvals()).map(({ summary }) => summary);
  expect(shown).toHaveLength(summaries.length);
  expect(shown).toEqual(expect.arrayContaining(summaries));
});
