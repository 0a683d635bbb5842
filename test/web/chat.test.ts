import { expect, test } from 'vitest';
import { MINUTE } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { attachedTo, picture } from '../support/documents.ts';
import { inspect, startApp, useBrowser } from '../support/phone.ts';
import { echo, latch, NEVER, say, use } from '../support/scripts.ts';

const openPage = useBrowser();
/** Finds and reads in one step: a live reply can give way to the stored one between a locator's two. */
const repliesOn = (page) =>
  // biome-ignore lint/performance/useDomNodeTextContent: the breaks between paragraphs are checked
  page.evaluate(() => [...document.querySelectorAll('.theirs .prose')].map((one) => one.innerText));

test("the printed link signs in, sets the device's zone, and leads to a first conversation", async () => {
  const { link, model, me } = await startApp();
  model.will(use('ls', {}), say('**Hello!** I am new here.'));
  const page = await openPage(link);
  await page.sees('Say hello');
  await inspect(page, 'chat-empty');

  await page.say('Hi');

  await page.locator('strong', { hasText: 'Hello!' }).waitFor();
  expect(page.url()).not.toContain('token');
  expect((await me.get('/v1/me')).timezone).toBe('Europe/Berlin');
  await page.reload();
  await page.sees('Took 1 step');
  expect(await repliesOn(page)).toEqual(['Hello! I am new here.']);
});

test('a reply streams across dropped connections with no text lost or doubled', async () => {
  const { link, model, network } = await startApp();
  const [first, second] = [latch(), latch()];
  model.will(
    use('ls', {}, { text: 'One 一.', hold: first.opened }),
    say('Withdrawn.', { breakWith: 'drop' }),
    say('Two 😀.', { hold: second.opened }),
  );
  const page = await openPage(link);
  await page.say('Count');
  await expect.poll(() => repliesOn(page)).toEqual(['One 一.']);

  network.isDown = true;
  network.cut();
  first.open();
  await expect.poll(() => model.requests).toHaveLength(3);
  network.isDown = false;

  await expect.poll(() => repliesOn(page)).toEqual(['One 一.\n\nTwo 😀.']);
  network.cut();
  second.open();
  await page.button('Stop').waitFor({ state: 'detached' });
  expect(await repliesOn(page)).toEqual(['One 一.\n\nTwo 😀.']);
});

test('Stop ends a reply, and a failure is shown', async () => {
  const { link, model } = await startApp();
  model.will(say('Thinking', { hold: NEVER }), { error: { status: 401, type: 'authentication_error' } });
  const page = await openPage(link);
  await page.say('Go');
  await page.sees('Thinking');

  await page.button('Stop').click();
  await page.sees('Stopped.');
  await page.say('Again');

  await page.getByRole('alert').getByText(/key/).waitFor();
  await inspect(page, 'chat-failed');
});

test('a reminder has a receipt, and arrives', async () => {
  const { link, model, pass } = await startApp();
  model.will(
    use('cron', { action: 'add', schedule: { kind: 'at', inMinutes: 5 }, reminder: 'Stretch' }),
    say('I will.'),
  );
  const page = await openPage(link);
  await page.say('Remind me to stretch');
  await page.getByRole('link', { name: /Stretch.*Once/ }).waitFor();

  await pass(5 * MINUTE);

  await page.locator('.unasked', { hasText: 'Stretch' }).waitFor();
  await page.open(/^Today/);
  await page.getByRole('region', { name: 'Inbox' }).getByText('Stretch').waitFor();
});

test('an approval is in the chat once, with its diff, and approving it brings the reply there', async () => {
  const { link, model, me } = await startApp();
  await me.patch(`${A}/trust`, { levels: { files: 'confirm' } });
  model.will(
    use('write', { path: 'list.md', content: '- Milk\u202e\n' }),
    say('I have asked.'),
    say('The list is made.'),
  );
  const page = await openPage(link);
  await page.say('Make a list');
  await page.button('Approve').waitFor();
  await page.getByText('Exact details').click();
  await page.sees('+- Milk\\u{202e}');
  expect(await page.getByText('May I do this?').count()).toBe(1);

  await page.button('Approve').click();

  await page.getByRole('log').getByText('The list is made.').waitFor();
  await page.sees('Asked for your approval');
  expect(await page.button('Approve').count()).toBe(0);
  expect(await me.read('list.md')).toBe('- Milk\u202e\n');
});

test('what is written offline is sent once, through a reload and a lost answer', async () => {
  const { link, model, me, network } = await startApp();
  model.otherwise = echo;
  const page = await openPage(link);
  await page.sees('Say hello');
  await page.evaluate(() => navigator.serviceWorker.ready);

  network.isDown = true;
  network.cut();
  await page.context().setOffline(true);
  await page.say('One');
  await page.reload();
  await page.say('Two');
  await page.sees('Waiting for the network');
  await inspect(page, 'chat-offline');
  Object.assign(network, { isDown: false, loses: 'HTTP/1.1 202' });
  await page.context().setOffline(false);
  await expect.poll(() => me.history()).toContain('assistant: Re: One');
  network.loses = undefined;

  await expect.poll(() => repliesOn(page)).toEqual(['Re: One', 'Re: Two']);
  expect(await page.locator('.mine').allInnerTexts()).toEqual(['One', 'Two']);
  expect(await me.history()).toEqual(['user: One', 'assistant: Re: One', 'user: Two', 'assistant: Re: Two']);
});

test('a photo is sent and shown, a damaged one is refused by name, and agents and sessions are apart', async () => {
  const { link, model, me } = await startApp();
  await me.post('/v1/agents', { id: 'finn', name: 'Finn' });
  const page = await openPage(link);
  const attach = async (name, buffer) => {
    await page.locator('input[type=file]').setInputFiles({ name, mimeType: 'image/png', buffer });
    await page.button(`Remove ${name}`).waitFor();
    await page.say('Look');
  };

  await attach('scan.png', (await picture().png().toBuffer()).subarray(0, 60));
  await page.sees('scan.png: the picture is damaged');
  await page.button('Discard').click();
  await attach('sea.png', await picture(600, 400).png().toBuffer());
  await expect.poll(() => repliesOn(page)).toEqual(['OK']);

  await expect.poll(() => page.locator('.mine img').evaluate((image) => image.naturalWidth)).toBe(600);
  expect(attachedTo(model.requests[0])).toHaveLength(1);
  await page.button('New conversation').click();
  await page.sees('Say hello');
  await page.open('Conversations');
  await page.open('Main conversation');
  await page.sees('Look');
  await page.getByLabel('Agent', { exact: true }).selectOption('finn');
  await page.sees('Say hello');
});
