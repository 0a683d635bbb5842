import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { A } from '../support/client.ts';
import { startOutside } from '../support/outside.ts';
import { startApp, useBrowser } from '../support/phone.ts';
import { say } from '../support/scripts.ts';

const openPage = useBrowser();

test('markup, script links and remote images stay inert in a reply, a note, a file name and a task title', async () => {
  const [{ link, model, me }, outside] = [await startApp(), await startOutside()];
  const tag = '<img src=x onerror=alert(1)>';
  const hostile = [
    `${tag} <script>alert(1)</script> <iframe src="${outside.url}/frame"></iframe> <style>*{display:none}</style>`,
    `![pixel](${outside.url}/pixel) [tap](javascript:alert(1)) [tap](JaVa&#9;script:alert(1)) [tap](data:text/html,x) <javascript:alert(1)>`,
    `[tap][ref] [tap](#token=stolen) [tap](//example.com)\n\n[ref]: javascript:alert(1)\n\n${'>'.repeat(20)} deep`,
  ].join('\n\n');
  model.will(say(hostile));
  await me.ask(tag);
  await me.write(`${tag}.md`, hostile);
  const task = await me.addTask({ title: tag, goal: hostile });
  const page = await openPage(link);
  await page.sees(tag);
  page.on('dialog', (dialog) => page.faults.push(dialog.message()));

  for (const place of [
    'chat',
    'tasks',
    `tasks/card/${task.id}`,
    'memory',
    'memory/search/onerror',
    `memory/file/${encodeURIComponent(tag)}.md`,
  ]) {
    await page.goto(link.replace(/#.*/, `#/${place}`));
    await page.reload();
    await page.sees(tag);
    expect(await page.locator('main :is(img, script, iframe, style, [onerror])').count(), place).toBe(0);
    const links = await page.locator('.prose a').evaluateAll((all) => all.map(({ href }) => href));
    expect(
      links.filter((href) => !href.startsWith(outside.url)),
      place,
    ).toEqual([]);
  }
  expect(outside.fetched).toEqual([]);
});

test('the policy stops what got past the app, and a workspace file is never a page', async () => {
  const [{ link, me }, outside] = [await startApp(), await startOutside()];
  await me.write('page.html', '<script>alert(1)</script>');
  const page = await openPage(link);
  await page.sees('Say hello');

  const outcomes = await page.evaluate(async (url) => {
    const image = Object.assign(new Image(), { src: `${url}/image` });
    const tries = [
      () => fetch(`${url}/fetch`, { mode: 'no-cors' }),
      () => image.decode(),
      () => document.body.insertAdjacentHTML('beforeend', '<b>x</b>'),
    ];
    return (await Promise.allSettled(tries.map(async (one) => one()))).map(({ status }) => status);
  }, outside.url);

  expect([outcomes, outside.fetched]).toEqual([['rejected', 'rejected', 'rejected'], []]);
  await expect.poll(() => page.faults.length).toBeGreaterThan(2);
  page.removeAllListeners('console').faults.length = 0;
  expect(Object.fromEntries((await me.request('GET', `${A}/files/page.html`)).headers)).toMatchObject({
    'content-type': 'application/octet-stream',
    'x-content-type-options': 'nosniff',
    'content-security-policy': 'sandbox',
    'cache-control': 'no-store',
  });
});

test('the app can be installed, and has under 150 KB of compressed script', async () => {
  const page = await openPage((await startApp()).link);
  await page.evaluate(() => navigator.serviceWorker.ready);
  const devTools = await page.context().newCDPSession(page);

  const { installabilityErrors } = await devTools.send('Page.getInstallabilityErrors');

  expect(installabilityErrors.filter(({ errorId }) => errorId !== 'in-incognito')).toEqual([]);
  expect(
    gzipSync(['app', 'service-worker'].map((name) => readFileSync(`dist/web/${name}.js`)).join()).length,
  ).toBeLessThan(150_000);
});
