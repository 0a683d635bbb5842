import { expect, test } from 'vitest';
import { A } from '../../support/client.ts';
import { newWorld } from '../../support/world.ts';

test("a dream's report, an undo, a search and a forget speak the user's language", async () => {
  const { alice, idle } = await newWorld();
  await alice.patch('/v1/me', { language: 'zh-Hant' });
  await alice.write('memory/2026-03-02.md', '- Fact: 我對花生過敏。\n');
  await alice.write('密碼.csv', '門鎖,4711\n');
  await alice.post(`${A}/memory/dreams`);
  await idle();

  const { outcomes, changes } = await alice.post(`${A}/memory/dreams/1/undo`);
  const { unreached } = await alice.post(`${A}/memory/forget`, { text: '密碼', dryRun: true });

  expect(await alice.read('DREAMS.md')).toMatch(
    /^# 夢境\n\n## 2026-03-02，第 1 次夢境\n\n- 已記住 \[長期有效的事實\]：.*花生.*\n\n## 第 1 次夢境已復原\n$/,
  );
  expect([changes[0].why, outcomes[0].message]).toEqual(['長期有效的事實', '這一行已刪除。']);
  expect((await alice.search('花生')).notices).toContain('語意搜尋已關閉，這次只用了關鍵字。');
  expect(unreached).toMatchObject([{ reason: 'name', message: expect.stringContaining('的檔名裡有這些字') }]);
});
