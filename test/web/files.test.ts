import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { MINUTE } from '../../lib/platform/clock.ts';
import { picture } from '../support/documents.ts';
import { inspect, startApp, useBrowser } from '../support/phone.ts';
import { byKind, plan, say, use } from '../support/scripts.ts';

const openPage = useBrowser();
const attach = (path) => use('attach', { path });
const SHEET = 'Quarterly_sales_by_region_and_product_line_2026_final.xlsx';
const SVG = '<svg xmlns="http://www.w3.org/2000/svg" onload="document.title = 1"/>';

test('any file is sent, and what the agent sends shows in the chat and the inbox: pictures in place, the rest to download', async () => {
  const { link, model, me, pass } = await startApp();
  await me.write('chart.png', await picture(1050, 750).png().toBuffer());
  await me.write(SHEET, 'The sheet');
  await me.write('drawing.svg', SVG);
  model.otherwise = byKind({
    chat: plan(attach('chart.png'), attach(SHEET), attach('drawing.svg'), say('Sales rose by **12%**.')),
    wake: plan(
      attach('chart.png'),
      use('message', { message: 'Your daily chart.' }),
      attach(SHEET),
      say('Done.'),
    ),
  });
  const page = await openPage(link, { viewport: { width: 360, height: 800 } });
  const widthOf = (place) => page.locator(`${place} img`).evaluate((image) => image.naturalWidth);

  const buffer = Buffer.from('a,b\n');
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'März <b>.csv', mimeType: 'text/csv', buffer });
  await page.button('Remove März <b>.csv').waitFor();
  await page.say('Chart this');

  await expect.poll(() => widthOf('.theirs')).toBe(1050);
  await page.locator('.mine').getByText('März <b>.csv').waitFor();
  await inspect(page, 'chat-files');
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByText('drawing.svg', { exact: true }).click(),
  ]);
  expect([download.suggestedFilename(), readFileSync(await download.path(), 'utf8')]).toEqual([
    'drawing.svg',
    SVG,
  ]);

  await me.addSchedule({ schedule: { kind: 'every', everyMs: 60 * MINUTE }, message: 'Report' });
  await me.patch('/v1/me', { quietHours: null });
  await pass(60 * MINUTE);
  await page.open('Today');
  await expect.poll(() => widthOf('.card')).toBe(1050);
  await page.locator('.card').getByText(SHEET).waitFor();
  await inspect(page, 'inbox-files');
});
