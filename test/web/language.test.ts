import { expect, test } from 'vitest';
import { startOutside } from '../support/outside.ts';
import { inspect, startApp, useBrowser } from '../support/phone.ts';
import { say, use } from '../support/scripts.ts';

const openPage = useBrowser();

test("the app sets the browser's language once, and Settings changes it", async () => {
  const { link, me } = await startApp();
  const language = async () => (await me.get('/v1/me')).language;
  const page = await openPage(link, { locale: 'zh-TW' });
  await expect.poll(language).toBe('zh-TW');
  await page.open('設定');
  const choice = page.locator('[name=language]');
  await expect.poll(() => choice.locator('option:checked').innerText()).toBe('繁體中文');
  await inspect(page, 'settings-language');

  await choice.selectOption({ label: '简体中文' });
  await page.button('儲存').click();
  await page.getByRole('heading', { name: '设置' }).waitFor();
  expect(await language()).toBe('zh-Hans');

  await me.patch('/v1/me', { language: 'de' });
  await page.reload();
  await expect.poll(() => choice.locator('option:checked').innerText()).toBe('Deutsch');
  await page.button('Save').click();
  await page.sees('Saved.');
  expect(await language()).toBe('de');
});

test("a turn's calls are shown in words, with their arguments one tap away", async () => {
  const outside = await startOutside();
  const { link, model } = await startApp(outside.env);
  model.will(
    use('web_search', { query: 'ferries to Sark' }),
    use('web_fetch', { url: `${outside.url}/hit1` }),
    use('ls', {}),
    say('It sails at ten.'),
  );
  const page = await openPage(link);
  await page.say('When is the ferry?');
  await page.sees('It sails at ten.');
  // The stored reply, which has a time, takes the live one's place.
  await page.locator('.theirs time').waitFor();

  await page.getByText('Took 3 steps').click();

  const activity = page.locator('.activity');
  expect((await activity.innerText()).split(/\n+/)).toEqual([
    'Took 3 steps',
    'Search the web for “ferries to Sark” (done)',
    `Read a page on ${new URL(outside.url).host} (done)`,
    'Look through my files (done)',
  ]);
  await page.getByText('Search the web for').click();
  expect(await activity.innerText()).toContain('web_search {"query":"ferries to Sark"}');
  await inspect(page, 'chat-activity');
});
