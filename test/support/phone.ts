import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { tempFolder } from './folders.ts';
import { startServer, usingModel } from './processes.ts';
import { startModel } from './scripts.ts';

const AXE = readFileSync('node_modules/axe-core/axe.min.js', 'utf8');
const PHONE = { viewport: { width: 390, height: 844 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };

function findChromium() {
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const places = process.env.PATH.split(delimiter).flatMap((folder) =>
    names.map((name) => join(folder, name)),
  );
  const found = process.env.WAKEFUL_CHROMIUM ?? places.find(existsSync);
  if (!found) throw new Error('These tests need Chromium on the PATH, or its path in WAKEFUL_CHROMIUM.');
  return found;
}

/** Starts one browser for a test file. Returns a function that opens a page in a new profile. */
export function useBrowser() {
  let browser;
  beforeAll(async () => {
    // It can look up no name, so nothing leaves this machine.
    const args = ['--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
    browser = await chromium.launch({ executablePath: findChromium(), args });
  });
  afterAll(() => browser.close());

  return async (url, options = {}) => {
    const context = await browser.newContext({
      ...PHONE,
      locale: 'en-GB',
      timezoneId: 'Europe/Berlin',
      reducedMotion: 'reduce',
      ...options,
    });
    const page = await context.newPage();
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on(
      'console',
      (line) => /Content Security Policy|Trusted/.test(line.text()) && faults.push(line.text()),
    );
    onTestFinished(async ({ task }) => {
      if (task.result.state === 'fail') console.log(await page.locator('body').ariaSnapshot());
      await context.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    return Object.assign(page, {
      faults,
      button: (name) => page.getByRole('button', { name, exact: true }),
      open: (name) => page.getByRole('link', { name }).first().click(),
      sees: (text) => page.getByText(text).first().waitFor(),
      async say(text) {
        await page.getByRole('textbox', { name: 'Message' }).fill(text);
        await page.button('Send').click();
      },
    });
  };
}

/** The built server on simulated time, behind a network that can fail. */
export async function startApp(env = {}) {
  const model = await startModel();
  const server = await startServer({
    WAKEFUL_HOME: tempFolder(),
    WAKEFUL_DEV_CLOCK: new Date().toISOString(),
    ...usingModel(model),
    ...env,
  });
  const network = await startNetwork(new URL(server.url).port);
  const link = /Open +(\S+)/.exec(server.stdout)[1].replace(server.url, network.url);
  return {
    model,
    me: server.me,
    url: server.url,
    network,
    link,
    pass: (advanceMs) => server.me.post('/dev/clock', { advanceMs }),
  };
}

async function startNetwork(port) {
  const sockets = new Set();
  const network = {
    isDown: false,
    /** An answer that holds this is lost, with its connection. */
    loses: undefined,
    cut() {
      for (const socket of sockets) socket.destroy();
    },
  };
  const proxy = createServer((near) => {
    if (network.isDown) return near.destroy();
    const far = connect(port, '127.0.0.1');
    for (const [one, other] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(one.on('error', () => undefined).on('close', () => other.destroy()));
      one.on('data', (bytes) =>
        one === far && network.loses && bytes.includes(network.loses) ? near.destroy() : other.write(bytes),
      );
    }
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    proxy.close();
    network.cut();
  });
  return Object.assign(network, { url: `http://127.0.0.1:${proxy.address().port}` });
}

/** In both themes: axe finds nothing, and nothing is wider than the screen. With `WAKEFUL_SCREENSHOTS`, pictures go to that folder. */
export async function inspect(page, name) {
  await page.locator('.skeleton').first().waitFor({ state: 'detached' });
  await page.evaluate(AXE);
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    const folder = process.env.WAKEFUL_SCREENSHOTS;
    if (folder) mkdirSync(folder, { recursive: true });
    if (folder) await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`) });
    const found = await page.evaluate(async () => [
      ...(await axe.run({ preload: false })).violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
      ...[...document.querySelectorAll('html, main, .log')].flatMap((one) =>
        one.scrollWidth > one.clientWidth ? `${one.tagName} is too wide` : [],
      ),
    ]);
    expect.soft(found, `${name}, ${colorScheme}`).toEqual([]);
  }
}
