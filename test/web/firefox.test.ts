import { writeFileSync } from 'node:fs';
import puppeteer from 'puppeteer-core';
import { expect, onTestFinished, test } from 'vitest';
import { A } from '../support/client.ts';
import { picture } from '../support/documents.ts';
import { tempFolder } from '../support/folders.ts';
import { findProgram, startApp } from '../support/phone.ts';
import { say, use } from '../support/scripts.ts';

/** Playwright needs a Firefox of its own making, so Puppeteer drives the stock one. It can look up no name. */
async function openInFirefox(url) {
  const browser = await puppeteer.launch({
    browser: 'firefox',
    executablePath: findProgram('WAKEFUL_FIREFOX', ['firefox-esr', 'firefox']),
    extraPrefsFirefox: { 'network.dns.disabled': true },
    defaultViewport: { width: 1280, height: 800 },
  });
  const [page, faults] = [await browser.newPage(), []];
  page.on('pageerror', (error) => faults.push(error.message));
  onTestFinished(async () => {
    await browser.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  const named = (name) =>
    `::-p-xpath(//*[self::a or self::button][not(@aria-disabled="true")][@aria-label="${name}" or normalize-space()="${name}"])`;
  return Object.assign(page, {
    press: (name) => page.locator(named(name)).click(),
    write: (selector, text) => page.waitForSelector(selector).then((field) => field.type(text)),
    sees: (text) => page.waitForFunction((wanted) => document.body.textContent.includes(wanted), {}, text),
  });
}

test('in Firefox: a chat with a photo, an approval, a task with its undo, a note and a setting', async () => {
  const { link, me, model } = await startApp();
  await me.patch(`${A}/trust`, { levels: { files: 'confirm' } });
  model.will(
    use('write', { path: 'list.md', content: '- Milk\n' }),
    say('I have asked.'),
    say('It is made.'),
  );
  const photo = `${tempFolder()}/sea.png`;
  writeFileSync(photo, await picture(60, 40).png().toBuffer());
  const page = await openInFirefox(link);

  await (await page.waitForSelector('input[type=file]')).uploadFile(photo);
  await page.sees('sea.png');
  await page.write('textarea', 'Make a list');
  await page.press('Tasks');
  await page.sees('No tasks yet');
  await page.reload();
  await page.press('Chat');
  await page.press('Send');
  await page.waitForSelector('.mine img');
  await page.press('Approve');
  await page.sees('It is made.');
  expect((await me.history())[0]).toBe('user: Make a list');

  await page.press('Tasks');
  await page.write('[name=title]', 'Buy milk\n');
  await page.press('Mark “Buy milk” as done');
  await page.press('Undo');
  await expect.poll(async () => (await me.task('Buy milk')).history.at(-1).set.status).toBe('ready');

  await page.press('Memory');
  await page.press('list.md');
  await page.press('Edit');
  await page.write('.editor textarea', '- Tea\n');
  await page.press('Save');
  await expect.poll(() => me.read('list.md')).toMatch(/^(?=.*- Milk)(?=.*- Tea)/s);

  await page.press('Settings');
  await (await page.waitForSelector('::-p-xpath(//label[contains(., "Use the web")]/select)')).select('off');
  await expect.poll(async () => (await me.get(`${A}/trust`)).levels.web).toBe('off');
  await Promise.all([page.waitForNavigation(), page.press('Sign out')]);
  await page.waitForSelector('[name=token]');
});
