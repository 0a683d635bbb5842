import { expect, test } from 'vitest';
import { picture } from '../support/documents.ts';
import { inspect, startApp, useBrowser } from '../support/phone.ts';

const openPage = useBrowser();

test('a note is made in a folder, moved, deleted and restored', async () => {
  const { link, me } = await startApp();
  await me.write('trips/rome.md', 'Rome');
  const page = await openPage(link);
  await page.open('Memory');
  await page.open('trips');
  await page.button('New note').click();
  await page.getByRole('dialog').getByRole('textbox').fill('rome');
  await page.inSheet('Create');
  await page.sees('That name is already taken.');
  await page.getByRole('dialog').getByRole('textbox').fill('东京 v1.2');
  await page.inSheet('Create');
  await page.getByLabel('The text of').fill('Tokyo');
  await page.button('Save').click();

  await page.button('More for “东京 v1.2.md”').click();
  await page.inSheet('Rename or move');
  await page.getByLabel('Folder and name').fill('japan/tokyo');
  await page.inSheet('Save');
  await page.button('More for “tokyo.md”').click();
  await page.inSheet('Delete');
  await page.open('All notes');
  await page.open('Deleted notes');
  await page.getByRole('article', { name: 'japan/tokyo.md' }).waitFor();
  await inspect(page, 'memory-deleted');
  await page.button('Restore').click();

  await expect.poll(() => me.read('japan/tokyo.md')).toBe('Tokyo');
});

test('a result opens at its line, highlighted, and Back returns to the search', async () => {
  const { link, me } = await startApp();
  const items = Array.from({ length: 80 }, (_, index) => `- Item ${index}`);
  await me.write(
    'house.md',
    ['---', 'tags: home', '---', ...items, '- **Boiler** service: May', ...items].join('\n'),
  );
  const page = await openPage(link);
  await page.open('Memory');
  await page.getByRole('searchbox').fill('boiler');
  await page.button('Search').click();

  await page.open('house.md, line 84');

  await expect.poll(() => page.locator('.prose mark').allInnerTexts()).toEqual(['Boiler', ' service: May']);
  expect(await page.isInView(page.locator('.prose mark').first())).toBe(true);
  await page.open('Results');
  expect(await page.getByRole('searchbox').inputValue()).toBe('boiler');
  await page.getByRole('link', { name: 'house.md, line 84' }).waitFor();
});

test('a note shows its front matter, line breaks and pictures, and its links lead to other notes', async () => {
  const { link, me } = await startApp();
  await me.write('pictures/the sea.png', await picture(300, 200).png().toBuffer());
  await me.write('people/Ada Byron.md', 'She likes engines.');
  await me.write(
    'notes/trip.md',
    '---\ntitle: The trip\ntags:\n  - sea\n---\n# Trip\nOne\nTwo\n\n![sea](../pictures/the%20sea.png) ![[the sea.png]]\n\nWith [[ada byron|Ada]] and [nobody](nobody.md).',
  );
  const page = await openPage(link);
  await page.open('Memory');
  await page.open(/^notes$/);
  await page.open('trip.md');

  await expect
    .poll(() => page.locator('.prose img').evaluateAll((all) => all.map((one) => one.naturalWidth)))
    .toEqual([300, 300]);
  expect(await page.locator('.front-matter').innerText()).toMatch(/title\s+The trip\s+tags\s+- sea/);
  expect(await page.locator('.prose p').nth(1).innerText()).toBe('One\nTwo');
  await inspect(page, 'memory-note');
  await page.button('Enlarge sea').click();
  await inspect(page, 'picture');
  await page.inSheet('Close');
  await page.open('nobody');
  await page.sees('There is no such note');
  await page.goBack();
  await page.open('Ada');
  await page.sees('She likes engines.');
});

test('saving keeps a file’s encoding, byte-order mark and line ends', async () => {
  const { link, me } = await startApp();
  const encodings = {
    'utf8.md': (text) => Buffer.from(`\ufeff${text}`),
    'le.md': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
    'be.md': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  };
  for (const [path, encode] of Object.entries(encodings)) await me.write(path, encode('a\r\nb'));
  const page = await openPage(link);

  for (const [path, encode] of Object.entries(encodings)) {
    await page.open('Memory');
    await page.open(path);
    await page.button('Edit').click();
    expect(await page.getByRole('textbox').inputValue()).toBe('a\nb');
    await page.getByRole('textbox').fill('a\n茶😀');
    await page.button('Save').click();
    await page.button('Edit').waitFor();
    expect(Buffer.from(await me.bytes(path))).toEqual(encode('a\r\n茶😀'));
  }
});
