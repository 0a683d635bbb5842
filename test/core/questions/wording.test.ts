import { expect, test } from 'vitest';
import { APPROVAL_MS } from '../../../lib/core/questions/approvals.ts';
import { mail } from '../../support/outside.ts';
import { withMail } from './held-mails.ts';

test('a long call is cut with no English word, in its question and in the news of its expiry', async () => {
  const { alice, hold, items, pass } = await withMail();
  await alice.patch('/v1/me', { language: 'zh-Hans' });

  await hold(mail('send_mail', { body: '一点吃午饭。'.repeat(400), to: 'team@example.com' }));
  await pass(APPROVAL_MS);

  const [question, expiry] = (await items()).map(({ text }) => text);
  expect(question).toContain('…\n  部分内容太长');
  expect(expiry).toContain('…\n');
  expect(question + expiry).not.toContain('characters');
});
