// Takes the pictures of docs/first-hour.md from the real app, with a scripted model: `npm run pictures`.
import { mkdirSync, statSync } from 'node:fs';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { MINUTE } from '../../lib/platform/clock.ts';
import { connectMail, mail, startOutside } from '../support/outside.ts';
import { startApp, useBrowser } from '../support/phone.ts';
import { editOf, say, use } from '../support/scripts.ts';

const FOLDER = 'docs/pictures';
const MAX_BYTES = 60_000;
const WIDTH_PX = 480;
const SCREEN = { viewport: { width: 360, height: 700 } };
const SPENDING = 'month,item,euros\nMay,rent,900\nMay,food,310\nJune,rent,900\nJune,food,355\n';

const openPage = useBrowser();

async function takePicture(page, name) {
  await page.button('Stop').waitFor({ state: 'hidden' });
  await page.locator('.skeleton:visible').first().waitFor({ state: 'detached' });
  const path = `${FOLDER}/${name}.png`;
  mkdirSync(FOLDER, { recursive: true });
  await sharp(await page.screenshot())
    .resize(WIDTH_PX)
    .png({ palette: true, colours: 64, dither: 0 })
    .toFile(path);
  expect(statSync(path).size).toBeLessThan(MAX_BYTES);
}

async function openApp(env = {}) {
  const app = await startApp({ WAKEFUL_RECALL_MS: '30000', ...env });
  const page = await openPage(app.link, SCREEN);
  await page.sees('Say hello');
  return { ...app, page };
}

test('a fact is remembered, and a reminder arrives', async () => {
  const { page, model, pass } = await openApp();
  model.will(
    { tools: [editOf('MEMORY.md', '## Durable Facts', '## Durable Facts\n- Likes tea')] },
    say('Noted: you like tea.'),
    use('cron', { action: 'add', schedule: { kind: 'at', inMinutes: 1 }, reminder: 'Time to stretch' }),
    say('I will remind you in a minute.'),
  );
  await page.say('remember that I like tea');
  await page.sees('Noted: you like tea.');
  await page.say('remind me in 1 minute to stretch');
  await page.sees('I will remind you');
  await takePicture(page, 'chat');

  await pass(2 * MINUTE);
  await page.evaluate(() => location.assign('#/today'));
  await page.locator('main.today .card').getByText('Time to stretch').waitFor();
  await takePicture(page, 'reminder');

  await page.evaluate(() => location.assign('#/memory/file/MEMORY.md'));
  await page.sees('Durable Facts');
  await takePicture(page, 'memory');
});

test('a file goes in, and another comes back', async () => {
  const { page, model } = await openApp();
  model.will(
    use('write', { path: 'totals.csv', content: 'month,euros\nMay,1210\nJune,1255\n' }),
    use('attach', { path: 'totals.csv' }),
    say('You spent **€1,210** in May and **€1,255** in June. The totals are attached.'),
  );
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'spending.csv', mimeType: 'text/csv', buffer: Buffer.from(SPENDING) });
  await page.button('Remove spending.csv').waitFor();
  await page.say('Add this up by month, and send me the totals as a file');
  await page.sees('The totals are attached');
  await takePicture(page, 'file');
});

test('a mail waits for approval', async () => {
  const outside = await startOutside();
  const { page, model, me } = await openApp(outside.env);
  await connectMail(me, outside);
  model.will(
    { tools: [mail('read_mail')] },
    { tools: [mail('send_mail', { to: 'plumber@example.com', body: 'Friday at 10:00 suits me.' })] },
    say('I have written the reply. It goes when you approve it.'),
  );
  await page.say('Tell the plumber that Friday is fine');
  await page.sees('It goes when you approve it');
  await page.evaluate(() => location.assign('#/today'));
  await expect.poll(() => page.button('Approve').isEnabled()).toBe(true);
  await takePicture(page, 'approval');
});
