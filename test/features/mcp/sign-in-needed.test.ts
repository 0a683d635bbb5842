import { expect, test } from 'vitest';
import { A } from '../../support/client.ts';
import { MAIL_MARKS, mail, startOutside } from '../../support/outside.ts';
import { newWorld } from '../../support/world.ts';
import { resultsFor } from './mcp-servers.ts';

test('the owner is told once, in their language, that a connector refuses its key, until it works again', async () => {
  const outside = Object.assign(await startOutside(), { token: 'first-secret' });
  const world = await newWorld({ env: outside.env });
  const { alice, idle } = world;
  const auth = { kind: 'bearer', token: outside.token };
  await alice.patch('/v1/me', { language: 'zh-Hans' });
  await alice.post(`${A}/connectors`, { id: 'mail', url: `${outside.url}/mcp`, auth });
  await alice.patch(`${A}/connectors/mail`, MAIL_MARKS);

  outside.token = 'another-secret';
  for (const _ of [1, 2]) await resultsFor(world, mail('read_mail'));
  await idle();

  expect((await alice.get('/v1/inbox')).items).toMatchObject([
    { code: 'connector_sign_in', text: '“mail”不再允许我访问。请到设置里移除它，再用新的密钥重新添加。' },
  ]);
  expect((await alice.get(`${A}/connectors`)).items).toMatchObject([
    { needsSignIn: true, advice: expect.stringContaining('不接受现在的密钥') },
  ]);

  outside.token = auth.token;
  await resultsFor(world, mail('read_mail'));

  expect(await alice.get(`${A}/connectors/mail`)).toMatchObject({ problem: null, advice: null });
});
