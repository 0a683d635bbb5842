import { expect, test } from 'vitest';
import { A } from '../support/client.ts';
import { connectMail, mail, startOutside } from '../support/outside.ts';
import { startApp, useBrowser } from '../support/phone.ts';
import { say, use } from '../support/scripts.ts';

const openPage = useBrowser();

async function withDeletions() {
  const app = await startApp();
  await app.me.patch(`${A}/trust`, { levels: { delete: 'confirm' } });
  const askToDelete = async (name) => {
    await app.me.write(`${name}.md`, 'Kept');
    app.model.will(use('delete', { path: `${name}.md` }), say('I have asked.'));
    await app.me.ask(`Delete ${name}`, { session: name });
  };
  const statuses = async () => (await app.me.approvals()).map(({ status }) => status).sort();
  return { ...app, askToDelete, statuses };
}

/** Taps a place as soon as a button other than the one first there has come under it, as a finger on its way does. */
const tapWhatSlidesUnder = (button) =>
  button.evaluate(
    (first) =>
      new Promise((resolve) => {
        const { x, y, width, height } = first.getBoundingClientRect();
        const observer = new MutationObserver(() => {
          const under = document.elementFromPoint(x + width / 2, y + height / 2);
          if (under === first || under.tagName !== 'BUTTON') return;
          observer.disconnect();
          under.click();
          resolve(under.textContent);
        });
        observer.observe(document.body, { childList: true, subtree: true });
      }),
  );

test('a second tap does not approve the card that slides under the finger', async () => {
  const { link, me, askToDelete, statuses } = await withDeletions();
  await askToDelete('one');
  await askToDelete('two');
  const page = await openPage(link);
  await page.open('Today');
  await expect.poll(() => page.button('Approve').count()).toBe(2);

  const second = tapWhatSlidesUnder(page.button('Approve').first());
  await page.button('Approve').first().tap();

  expect(await second).toBe('Approve');
  await page.button('Deny').tap();
  await expect.poll(statuses).toEqual(['approved', 'denied']);
  expect(await me.read('two.md')).toBe('Kept');
});

test('a request that arrives moves no other, and takes no tap until it has lain still', async () => {
  const { link, askToDelete, statuses } = await withDeletions();
  await askToDelete('one');
  const page = await openPage(link, { viewport: { width: 360, height: 1200 } });
  await page.open('Today');
  const before = await page.button('Approve').boundingBox();
  const tapped = page.waitForFunction(() => {
    const button = document.querySelectorAll('.approval .primary')[1];
    button?.click();
    return button !== undefined;
  });

  await askToDelete('two');
  await tapped;

  expect(await page.button('Approve').first().boundingBox()).toEqual(before);
  await page.button('Deny').last().tap();
  await expect.poll(statuses).toEqual(['denied', 'pending']);
});

test('“Approve all” shows a call that has never been on the screen, and approves only after that', async () => {
  const outside = await startOutside();
  const { link, me, model } = await startApp(outside.env);
  await connectMail(me, outside, 'confirm');
  const sendTo = (name) =>
    mail('send_mail', { to: `${name}@example.com`, body: 'Shall we talk? '.repeat(8) });
  model.will({ tools: ['ada', 'bo', 'cy', 'di'].map(sendTo) }, say('I have asked.'));
  await me.ask('Write to them');
  const page = await openPage(link);
  const first = page.locator('.to-see').first();
  const isFirstShown = async () => (await first.boundingBox()).y > 0;

  await page.button('Approve all').tap();

  expect([await isFirstShown(), outside.sent()]).toEqual([true, []]);
  await expect
    .poll(() =>
      page
        .button('Approve all')
        .tap({ timeout: 1500 })
        .catch(() => undefined)
        .then(() => outside.sent().length),
    )
    .toBe(4);
});

test('two trust levels that are changed in a row on a slow network are both saved', async () => {
  const { link, me, network } = await startApp();
  const page = await openPage(link);
  await page.open('Settings');
  await page.getByLabel('Use the web').waitFor();
  network.latencyMs = 700;

  await page.getByLabel('Use the web').selectOption('off');
  await page.getByLabel('Write files').selectOption('confirm');

  expect(await page.getByLabel('Use the web').inputValue()).toBe('off');
  await page.sees('Saved.');
  expect((await me.get(`${A}/trust`)).levels).toMatchObject({ web: 'off', files: 'confirm' });
});

test('Check on a connector that refuses us says so, and a new token mends it', async () => {
  const outside = await startOutside();
  const { link, me } = await startApp(outside.env);
  await connectMail(me, outside);
  outside.token = 'a-new-token';
  const page = await openPage(link);
  await page.open('Settings');
  await page.locator('summary', { hasText: 'mail' }).click();
  await page.sees('Read the latest mail');

  await page.button('Check').click();

  await page.locator('.outcome.problem').waitFor();
  expect(await page.getByText('It answers.').count()).toBe(0);
  await page.button('Change token').click();
  await page.getByLabel('New token').fill('a-new-token');
  await page.inSheet('Save');
  await page.getByText('Not working').waitFor({ state: 'detached' });
  await page.button('Check').click();
  await page.sees('It answers.');
});

test('a chosen zone stays through a new sign-in, until the user takes the device’s', async () => {
  const { link, me } = await startApp();
  const zone = async () => (await me.get('/v1/me')).timezone;
  const page = await openPage(link, { timezoneId: 'Europe/London' });
  await expect.poll(zone).toBe('Europe/London');
  await me.patch('/v1/me', { timezone: 'Asia/Tokyo' });
  await page.button('Keep Japan Standard Time').click();
  await page.open('Settings');
  await page.button('Sign out').click();

  await page.signIn(me.token);

  await page.sees('Your reminders follow Japan Standard Time');
  expect(await zone()).toBe('Asia/Tokyo');
  await page.button('Use United Kingdom Time').click();
  await expect.poll(zone).toBe('Europe/London');
});

test('offline, Tasks promises nothing and keeps the text, and a task added again after a lost answer is one', async () => {
  const { link, me, network } = await startApp();
  const page = await openPage(link);
  await page.open('Tasks');
  await page.sees('No tasks yet');
  await page.context().setOffline(true);
  await page.sees('Changes cannot be saved until you are back');
  await page.getByPlaceholder('New task').fill('Buy milk');
  await page.button('Add').click();
  await page.sees('You are offline. Try again');

  network.loses = 'HTTP/1.1 201';
  await page.context().setOffline(false);
  await page.button('Add').click();
  await page.sees('The server cannot be reached');
  network.loses = undefined;
  await page.reload();
  await page.button('Add').click();

  await expect.poll(() => page.getByPlaceholder('New task').inputValue()).toBe('');
  expect((await me.tasks()).map(({ title }) => title)).toEqual(['Buy milk']);
});
