import { expect, test } from 'vitest';
import { A } from '../support/client.ts';
import { picture } from '../support/documents.ts';
import { DESKTOP, startApp, useBrowser } from '../support/phone.ts';
import { say, use } from '../support/scripts.ts';

const openPage = useBrowser('firefox');

test('in Firefox: a chat with a photo, an approval, a task with its undo, a note and a setting', async () => {
  const { link, me, model } = await startApp();
  await me.patch(`${A}/trust`, { levels: { files: 'confirm' } });
  model.will(
    use('write', { path: 'list.md', content: '- Milk\n' }),
    say('I have **asked**.'),
    say('It is made.'),
  );
  const page = await openPage(link, DESKTOP);
  const buffer = await picture(60, 40).png().toBuffer();
  await page.locator('input[type=file]').setInputFiles({ name: 'sea.png', mimeType: 'image/png', buffer });
  await page.getByRole('textbox', { name: 'Message' }).fill('Make a list');
  await expect.poll(() => page.storage()).toContain('Make a list');
  await page.reload();
  await page.button('Send').click();
  await page.locator('.mine img').waitFor();
  await page.button('Approve').click();
  await page.sees('It is made.');

  await page.open('Tasks');
  await page.getByPlaceholder('New task').fill('Buy milk');
  await page.button('Add').click();
  await page.button('Mark “Buy milk” as done').click();
  await page.button('Undo').click();
  await page.button('Mark “Buy milk” as done').waitFor();

  await page.open('Memory');
  await page.open('list.md');
  await page.button('Edit').click();
  await page.getByLabel('The text of').fill('- Tea\n');
  await page.button('Save').click();
  await expect.poll(() => me.read('list.md')).toBe('- Tea\n');

  await page.open('Settings');
  await page.getByLabel('Use the web').selectOption('off');
  await page.sees('Saved.');
  await page.button('Sign out').click();
  await page.getByLabel('Token').waitFor();
});
