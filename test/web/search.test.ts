import { expect, test } from 'vitest';
import { inspect, startApp, useBrowser } from '../support/phone.ts';

const openPage = useBrowser();

test('a search card starts at its match, and marks the words', async () => {
  const { me, link } = await startApp();
  const items = Array.from({ length: 49 }, (_, index) => `Item ${index}`);
  await me.write(
    'notes/house.md',
    [...items, 'Boiler service: 12 May', 'Ask for Nordvik', ...items].join('\n'),
  );
  await me.write(
    'notes/letter.md',
    `${'We hope that you are well. '.repeat(20)}Your boiler is due. ${'Regards. '.repeat(30)}`,
  );
  await me.write('notes/boiler.md', 'Model X200, installed in 2019');
  await me.write('notes/garden.md', 'Water the roses');

  const page = await openPage(link, { viewport: { width: 360, height: 740 } });
  await page.open('Memory');
  await page.getByRole('searchbox').fill('boiler service');
  await page.button('Search').click();
  await page.sees('notes/house.md, line 50');

  const cards = page.locator('a.card');
  expect(await cards.count()).toBe(3);
  expect(await cards.first().locator('.verbatim').innerText()).toBe(
    'Boiler service: 12 May\nAsk for Nordvik',
  );
  expect(await page.locator('mark').allInnerTexts()).toEqual(['Boiler', 'service', 'boiler']);
  await inspect(page, 'search');
});
