import { expect, test } from 'vitest';
import { A } from '../support/client.ts';
import { commandClient } from '../support/command-client.ts';
import { tempFolder } from '../support/folders.ts';
import { inspect, startApp, useBrowser } from '../support/phone.ts';

const openPage = useBrowser();

test('a note is found, edited across a conflict, restored and forgotten', async () => {
  const { link, me } = await startApp();
  const note = (first, last) => `${first}\r\nb\r\nc\r\nd\r\n${last}\r\n`;
  await me.write('notes/drinks.md', note('Likes tea', 'No sugar'));
  const page = await openPage(link);
  await page.open('Memory');
  await page.getByRole('searchbox').fill('tea');
  await page.button('Search').click();
  await page.open('notes/drinks.md');
  await page.button('Edit').click();
  await page.getByRole('textbox').fill(note('Likes coffee', 'No sugar'));
  await me.write('notes/drinks.md', note('Likes tea', 'One sugar'));

  await page.button('Save').click();
  await page.sees('One sugar');
  await page.button('Keep both').click();

  await page.button('Edit').waitFor();
  expect(await me.read('notes/drinks.md')).toBe(note('Likes coffee', 'One sugar'));
  await page.button('More for “drinks.md”').click();
  await page.inSheet('History');
  await page.locator('summary').nth(2).click();
  await inspect(page, 'memory-history');
  await page.button('Restore this version').last().click();
  await page.button('Edit').waitFor();
  expect(await me.read('notes/drinks.md')).toBe(note('Likes tea', 'No sugar'));
  await page.button('More for “drinks.md”').click();
  await page.inSheet('Forget for good');
  await page.sees('notes/drinks.md (all of it)');
  await page.button('Forget for good').click();
  await page.sees('Erased from');
  expect((await me.request('GET', `${A}/versions/notes/drinks.md`)).status).toBe(404);
});

test('a forget shows what would go, and erases only what is ticked', async () => {
  const { link, me } = await startApp();
  await me.write(
    'health.md',
    'Take vitamin A daily.\nVitamin A is in carrots.\nNever mix vitamin K with warfarin.\n',
  );
  const page = await openPage(link);
  await page.open('Memory');
  await page.getByRole('link', { name: 'Forget' }).click();
  await page.getByLabel('Words to forget').fill('vitamin A');
  await page.button('Show what would go').click();

  await page.getByLabel('Vitamin A is in carrots.').uncheck();
  expect(await page.getByLabel('Never mix vitamin K').isChecked()).toBe(false);
  await page.button('Forget for good').click();

  await page.sees('Erased from');
  expect(await me.read('health.md')).toBe('Vitamin A is in carrots.\nNever mix vitamin K with warfarin.\n');
});

test('settings are saved, and the export is one that an import reads', async () => {
  const { link, me, url } = await startApp();
  await me.write('notes/ü.md', 'Kept');
  await me.addTask({ title: 'Pack' });
  const page = await openPage(link);
  await page.open('Settings');
  await expect.poll(() => page.getByLabel('Time zone').inputValue()).toBe('Europe/Berlin');
  await page.getByLabel('Quiet from').fill('21:00');
  await page.getByLabel('Quiet until').fill('07:30');
  await page.button('Save').click();
  await page.getByLabel('Use the web').selectOption('off');

  const [download] = await Promise.all([page.waitForEvent('download'), page.button('Export').click()]);

  const file = `${tempFolder()}/main.zip`;
  await download.saveAs(file);
  await (await commandClient((path, init) => fetch(url + path, init), me)).bring(file, { agent: 'copy' });
  expect([
    await me.read('notes/ü.md', 'copy'),
    (await me.get('/v1/agents/copy/tasks')).items[0].title,
  ]).toEqual(['Kept', 'Pack']);
  expect((await me.get('/v1/me')).quietHours).toEqual({ start: '21:00', end: '07:30' });
  expect((await me.get(`${A}/trust`)).levels.web).toBe('off');
});
