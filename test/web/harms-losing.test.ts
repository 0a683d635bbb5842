import { expect, test } from 'vitest';
import { signLocalToken } from '../../lib/platform/local/local-identity.ts';
import { picture } from '../support/documents.ts';
import { inspect, startApp, useBrowser } from '../support/phone.ts';
import { echo } from '../support/scripts.ts';

const openPage = useBrowser();
const boxOf = (page) => page.getByRole('textbox', { name: 'Message' });

async function attach(page, name, buffer) {
  await page.locator('input[type=file]').setInputFiles({ name, mimeType: 'image/png', buffer });
  await page.button(`Remove ${name}`).waitFor();
}

test('an expired sign-in says so and leaves nothing in storage, and its draft returns only for the same user', async () => {
  const { link, me, home } = await startApp();
  await me.ask('My history');
  const page = await openPage(link);
  const expire = async () => {
    await expect.poll(() => page.storage()).toContain('A private draft');
    const access = await signLocalToken(home, 'me', -1);
    await page.evaluate(
      (tokens) => localStorage.setItem('wakeful.tokens', tokens),
      JSON.stringify({ access }),
    );
    await page.sees('Your sign-in has expired');
    await expect.poll(() => page.storage()).not.toMatch(/A private draft|My history/);
  };
  await boxOf(page).fill('A private draft');

  await expire();
  await page.signIn(me.token);
  expect(await boxOf(page).inputValue()).toBe('A private draft');
  await page.button('More for “Main conversation”').click();
  await expire();
  await page.signIn(await signLocalToken(home, 'other', 1));

  await page.sees('Say hello');
  expect(await page.getByRole('dialog').count()).toBe(0);
  expect(await boxOf(page).inputValue()).toBe('');
  expect(await page.storage()).not.toContain('A private draft');
});

test('a draft, its photo and a note’s edit outlast a reload and a change of screen', async () => {
  const { link, me } = await startApp();
  await me.write('plan.md', 'Old');
  const page = await openPage(link);
  await boxOf(page).fill('Half a thought');
  await attach(page, 'sea.png', await picture(60, 40).png().toBuffer());
  await page.open('Memory');
  await page.open('plan.md');
  await page.button('Edit').click();
  await page.getByRole('textbox').fill('New and unsaved');
  await expect.poll(() => page.storage()).toContain('New and unsaved');

  await page.reload();

  expect(await page.getByRole('textbox').inputValue()).toBe('New and unsaved');
  await page.open('Chat');
  expect(await boxOf(page).inputValue()).toBe('Half a thought');
  await page.button('Send').click();
  await page.locator('.mine img').waitFor();
});

test('a refused attachment gives the typed text back', async () => {
  const { link, me } = await startApp();
  const page = await openPage(link);
  await attach(page, 'scan.png', (await picture().png().toBuffer()).subarray(0, 60));
  await page.say('A long explanation');
  await page.sees('scan.png: the picture is damaged');
  await inspect(page, 'chat-refused');

  await page.button('Edit').click();
  await page.button('Remove scan.png').click();
  await page.button('Send').click();

  await expect.poll(() => me.history()).toContain('user: A long explanation');
});

test('signing out asks while a message waits, and then erases it and the history', async () => {
  const { link, me, network } = await startApp();
  await me.ask('My history');
  const page = await openPage(link);
  await page.sees('My history');
  await page.evaluate(() => navigator.serviceWorker.ready);
  network.isDown = true;
  network.cut();
  await page.say('Still waiting');
  await page.open('Settings');

  await page.button('Sign out').click();
  await inspect(page, 'sign-out');
  await page.inSheet('Cancel');
  expect(await page.storage()).toContain('Still waiting');
  await page.button('Sign out').click();
  await page.inSheet('Erase and sign out');

  await page.sees('An agent that remembers');
  expect(await page.storage()).not.toMatch(/Still waiting|My history/);
});

test('a photo that one tab is sending on a slow network is not called unsent in another, and goes once', async () => {
  const { link, me, model, network } = await startApp();
  model.otherwise = echo;
  const page = await openPage(link);
  await attach(page, 'sea.png', await picture(60, 40).png().toBuffer());
  const other = await page.newTab();
  await other.button('Remove sea.png').waitFor();
  network.latencyMs = 700;

  await page.say('Look');
  await other.sees('Sending…');
  await other.evaluate(() => dispatchEvent(new Event('online')));

  await other.locator('.theirs .prose').waitFor();
  expect(await other.getByText('Not sent').count()).toBe(0);
  expect((await me.history()).filter((line) => line.startsWith('user'))).toEqual(['user: Look']);
});

test('“Keep both” ticks the day that was ticked, though the agent added a day above, and shows that first', async () => {
  const { link, me } = await startApp();
  const day = (name, tick = ' ') => `## ${name}\n- [ ] Stretch\n- [${tick}] Pills\n- [ ] Walk\n`;
  await me.write('days.md', [day('Tuesday'), day('Monday')].join('\n'));
  const page = await openPage(link);
  await page.open('Memory');
  await page.open('days.md');
  await page.button('Edit').click();
  await page.getByRole('textbox').fill([day('Tuesday', 'x'), day('Monday')].join('\n'));
  await me.write('days.md', [day('Wednesday'), day('Tuesday'), day('Monday')].join('\n'));

  await page.button('Save').click();
  await page.sees('## Wednesday');
  await page.sees('+- [x] Pills');
  await inspect(page, 'memory-conflict');
  await page.button('Keep both').click();

  await expect
    .poll(() => me.read('days.md'))
    .toBe([day('Wednesday'), day('Tuesday', 'x'), day('Monday')].join('\n'));
});

test('history opens offline, and a forget on another device takes it off this one', async () => {
  const { link, me, network } = await startApp();
  await me.ask('My locker code is Zanzibar', { session: 'gym' });
  const page = await openPage(link);
  await page.open('Conversations');
  await page.open('My locker code');
  await page.locator('.mine').waitFor();
  await page.evaluate(() => navigator.serviceWorker.ready);
  network.isDown = true;
  network.cut();

  await page.reload();
  await page.locator('.mine').getByText('Zanzibar').waitFor();
  await page.open('Tasks');
  await me.post('/v1/agents/main/memory/forget', { text: 'Zanzibar' });
  network.isDown = false;

  await expect.poll(() => page.storage()).not.toContain('Zanzibar');
});

test('a forget reaches an open edit, and a deleted agent leaves no draft for the next of its id', async () => {
  const { link, me } = await startApp();
  await me.write('gym.md', 'Mondays\n\nThe code is Zanzibar.\n\nBring a towel\n');
  await me.post('/v1/agents', { id: 'diary' });
  const page = await openPage(link);
  await page.getByLabel('Agent', { exact: true }).selectOption('diary');
  await boxOf(page).fill('Dear diary');
  await page.getByLabel('Agent', { exact: true }).selectOption('main');
  await page.open('Memory');
  await page.open('gym.md');
  await page.button('Edit').click();
  await page.getByRole('textbox').fill('Tuesdays\n\nThe code is Zanzibar.\n\nBring a towel\n');

  await me.post('/v1/agents/main/memory/forget', { text: 'Zanzibar' });
  await me.request('DELETE', '/v1/agents/diary');

  await expect.poll(() => page.storage()).not.toMatch(/Zanzibar|Dear diary/);
  await page.button('Save').click();
  await expect.poll(() => me.read('gym.md')).toMatch(/^Tuesdays\s+Bring a towel\n$/);
});
