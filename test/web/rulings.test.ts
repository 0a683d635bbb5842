import { expect, test } from 'vitest';
import { A } from '../support/client.ts';
import { inspect, startApp, useBrowser } from '../support/phone.ts';

const openPage = useBrowser();

test("Settings lists the owner's rulings, and one can be waived", async () => {
  const { link, me } = await startApp();
  await me.write('.memory/feedback.md', '- Invoices are in euros');
  const page = await openPage(link);
  await page.open('Settings');
  await page.getByText('Your decisions and corrections').click();
  await page.sees('Invoices are in euros');
  await inspect(page, 'settings-rulings');

  await page.button('Stop asking').click();

  await page.sees('It never asks because of this.');
  expect((await me.get(`${A}/trust`)).rulings).toMatchObject([{ waived: true }]);
});
