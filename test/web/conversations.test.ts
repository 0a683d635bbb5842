import { expect, test } from 'vitest';
import { DAY, MINUTE } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { inspect, startApp, useBrowser } from '../support/phone.ts';
import { echo, httpError, say, use } from '../support/scripts.ts';

const openPage = useBrowser();

test('an error and a receipt stay with their messages, and a failed message is tried again and copied', async () => {
  const { link, me, model } = await startApp();
  model.will(
    use('task', { action: 'create', title: 'Pack' }),
    say('Noted.'),
    httpError(401, 'authentication_error'),
  );
  for (const text of ['Add a task', 'This fails', 'One', 'Two', 'Three', 'Four']) await me.ask(text);
  model.otherwise = echo;
  const page = await openPage(link, { permissions: ['clipboard-read', 'clipboard-write'] });
  await page.getByRole('alert').getByText(/key/).waitFor();
  await page.getByRole('link', { name: /Pack.*To do/ }).waitFor();

  await page.button('Try again').dblclick();

  await page.sees('Re: This fails');
  await expect.poll(() => page.button('Copy').count()).toBe(13);
  expect(await page.button('Try again').count()).toBe(0);
  await page.button('Copy').last().click();
  await page.sees('Copied.');
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe('Re: This fails');
});

test('a toast gets its full time, even as the one before it is about to go', async () => {
  const { link, me } = await startApp();
  await me.ask('Hello');
  const page = await openPage('about:blank', { permissions: ['clipboard-write'] });
  await page.clock.install();
  await page.goto(link);
  await page.button('Copy').first().waitFor();
  // No answer may come, as drawing it would hide a timer that is cancelled too late.
  await page.route('**/v1/**', () => undefined);
  await page.clock.pauseAt(Date.now() + MINUTE);
  const copy = async () => {
    await page.button('Copy').first().click();
    // The clipboard answers in order, so the toast has been set once this has returned.
    await page.evaluate(() => navigator.clipboard.writeText(''));
  };
  await copy();
  await page.clock.runFor(3900);

  await copy();

  await page.clock.fastForward(3900);
  expect(await page.getByText('Copied.').count()).toBe(1);
  await page.clock.runFor(200);
  expect(await page.getByText('Copied.').count()).toBe(0);
});

test('earlier messages load without moving the view, and a search opens at its message', async () => {
  const { link, me, pass } = await startApp({
    WAKEFUL_RATE_LIMIT: 'off',
    WAKEFUL_DEV_CLOCK: new Date(Date.now() - DAY).toISOString(),
  });
  await me.ask('The ferry leaves from Portsmouth');
  await pass(DAY);
  for (let number = 1; number <= 30; number++) await me.ask(`Message ${number}.`);
  const page = await openPage(link);
  await page.button('Earlier messages').scrollIntoViewIfNeeded();
  const oldest = page.getByText('Message 6.');
  const before = await oldest.boundingBox();

  await page.button('Earlier messages').click();

  await page.sees('Portsmouth');
  expect((await oldest.boundingBox()).y).toBeCloseTo(before.y, -1);
  expect(await page.locator('.day').allInnerTexts()).toEqual(['Yesterday', 'Today']);
  await page.open('Conversations');
  await page.getByRole('searchbox').fill('Portsmouth');
  await page.button('Search').click();
  await page.open('Portsmouth');
  await expect.poll(() => page.isInView(page.locator('.mine.focused', { hasText: 'Portsmouth' }))).toBe(true);
  await page.button('Jump to the latest').click();
  await expect.poll(() => page.isInView(page.getByText('Message 30.'))).toBe(true);
});

test('a conversation is called by its first words, renamed and deleted', async () => {
  const { link, me } = await startApp();
  const page = await openPage(link);
  await page.button('New conversation').click();
  await page.say('Plan the trip to Łódź');
  await page.button('More for “Plan the trip to Łódź”').click();
  await page.inSheet('Rename');
  await page.getByLabel('Title').fill('x'.repeat(201));
  await page.inSheet('Save');
  await page.sees('“Title” is too long. It may have 200 characters.');
  await page.getByLabel('Title').fill('Poland');
  await page.inSheet('Save');

  await page.button('More for “Poland”').click();
  await inspect(page, 'chat-menu');
  await page.inSheet('Delete');
  await page.inSheet('Delete');

  await page.getByRole('list', { name: 'Conversations' }).waitFor();
  expect((await me.get(`${A}/sessions`)).items).toEqual([]);
});

test('a reminder is read on one device for all, and a reply quotes it', async () => {
  const { link, me, pass } = await startApp();
  const [phone, laptop] = [await openPage(link), await openPage(link)];
  for (const page of [phone, laptop]) await page.open('Tasks');
  await me.addSchedule({
    schedule: { kind: 'at', at: new Date(Date.now() + MINUTE).toISOString() },
    reminder: 'Stretch',
  });
  await pass(2 * MINUTE);
  await laptop.getByRole('link', { name: 'Today 1 new' }).waitFor();

  await phone.open('Today 1 new');
  await phone.open('Reply');
  await phone.say('Done');

  await phone.locator('.mine a.quote', { hasText: 'Stretch' }).waitFor();
  await laptop.getByRole('link', { name: 'Today', exact: true }).waitFor();
  await inspect(phone, 'chat-quote');
});

test('a table scrolls sideways, and bold and links end where a Chinese reader expects', async () => {
  const { link, me, model } = await startApp();
  const table = `| Model | Price | Weight | Battery | Warranty | Notes |\n|-|-:|-|-|-|-|\n| Featherlight | $1,299.00 | 1.1 kg | 18 hours | 3 years | ${'Fine for travel. '.repeat(5)} |`;
  model.will(
    say(
      `**注意：**请带护照\n\n详见https://example.com/trip。然后回家。\n\n${table}\n\n\`\`\`\n${'long '.repeat(40)}\n\`\`\``,
    ),
  );
  await me.ask('Compare');
  const page = await openPage(link);

  expect(await page.locator('.prose strong').innerText()).toBe('注意：');
  expect(await page.locator('.prose a').getAttribute('href')).toBe('https://example.com/trip');
  const linesOfPrice = await page.getByText('$1,299.00').evaluate((cell) => {
    const range = document.createRange();
    range.selectNodeContents(cell);
    return range.getClientRects().length;
  });
  expect(linesOfPrice).toBe(1);
  expect(
    await page.locator('.sideways').evaluateAll((all) => all.map((one) => one.scrollWidth > one.clientWidth)),
  ).toEqual([true, true]);
  await inspect(page, 'chat-table');
});
