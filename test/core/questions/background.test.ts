import { expect, test } from 'vitest';
import { DAY, MINUTE } from '../../../lib/platform/clock.ts';
import { newBrowser } from '../../support/browser.ts';
import { A } from '../../support/client.ts';
import { mail } from '../../support/outside.ts';
import { byKind, editOf, kindOf, messagesOf, say } from '../../support/scripts.ts';
import { sendTo, withMail } from './held-mails.ts';

test('a beat goes on in its own run', async () => {
  const world = await withMail();
  const { alice, model } = world;
  await alice.write('SOUL.md', 'Be kind.');
  const { path, secret } = await alice.post(`${A}/hooks`, { name: 'door' });
  model.will({ tools: [editOf('SOUL.md', 'kind', 'brief')] }, say(''));
  await world.fetch(path, { method: 'POST', body: 'The bell rang', headers: { 'x-wakeful-secret': secret } });
  await world.live(2 * MINUTE);

  model.will(say('I will be brief.'));
  await world.approve((await world.pending())[0]);

  expect(kindOf(model.requests.at(-1))).toBe('beat');
  expect(messagesOf(model.requests.at(-1))).toMatch(/The bell rang.*made below/s);
  expect(await alice.read('SOUL.md')).toBe('Be brief.');
  expect((await alice.inbox()).at(-1)).toBe('I will be brief.');
});

test('a sub-agent goes on when its call expires, and the owner is told of the expiry', async () => {
  const { alice, model, idle, pass, items, recipients } = await withMail();
  model.will({ tools: [mail('read_mail')] }, { tools: [sendTo('ada')] }, say('Waiting.'));
  await alice.addTask({ title: 'Invite', assignee: 'main' });
  await idle();

  model.otherwise = byKind({ task: say('Nobody was invited.') });
  await pass(3 * DAY);
  await pass(MINUTE);

  expect(await alice.task('invite')).toMatchObject({ status: 'succeeded', result: 'Nobody was invited.' });
  expect((await items()).filter(({ code }) => code === 'approval_expired')).toHaveLength(1);
  expect(recipients()).toEqual([]);
});

test('the reply after an approval is pushed once', async () => {
  const { alice, model, outside, hold, approve } = await withMail();
  const [ada] = await hold(sendTo('ada'));
  outside.pages['/push'] = (_, response) => response.end();
  await alice.post('/v1/devices', newBrowser(`${outside.url}/push`).device);

  model.will(say('It has gone.'));
  await approve(ada);

  expect(outside.fetched).toEqual(['/push']);
});
