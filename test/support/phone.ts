import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { tempFolder } from './folders.ts';
import { startServer, usingModel } from './processes.ts';
import { startModel } from './scripts.ts';

const AXE = readFileSync('node_modules/axe-core/axe.min.js', 'utf8');
const PHONE = { viewport: { width: 360, height: 780 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };
export const DESKTOP = {
  viewport: { width: 1360, height: 850 },
  deviceScaleFactor: 1,
  isMobile: false,
  hasTouch: false,
};

export function findProgram(variable, names) {
  const places = process.env.PATH.split(delimiter).flatMap((folder) =>
    names.map((name) => join(folder, name)),
  );
  const found = process.env[variable] ?? places.find(existsSync);
  if (!found) throw new Error(`These tests need ${names[0]} on the PATH, or its path in ${variable}.`);
  return found;
}

/** Starts one browser for a test file. Returns a function that opens a page in a new profile. */
export function useBrowser(moreArgs = []) {
  let browser;
  beforeAll(async () => {
    // It can look up no name, so nothing leaves this machine.
    const args = ['--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
    const executablePath = findProgram('WAKEFUL_CHROMIUM', ['chromium', 'chromium-browser', 'google-chrome']);
    browser = await chromium.launch({ executablePath, args: [...args, ...moreArgs] });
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
    onTestFinished(() => context.close());
    return openTab(context, url);
  };
}

async function openTab(context, url) {
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'console',
    (line) => /Content Security Policy|Trusted/.test(line.text()) && faults.push(line.text()),
  );
  onTestFinished(async ({ task }) => {
    if (task.result.state === 'fail') console.log(await page.locator('body').ariaSnapshot());
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return Object.assign(page, {
    faults,
    /** Another tab of the same browser profile. */
    newTab: (at = page.url()) => openTab(context, at),
    /** Everything that the page's origin has stored, as text. */
    storage: () => page.evaluate(readStorage),
    button: (name) => page.getByRole('button', { name, exact: true }),
    open: (name) => page.getByRole('link', { name }).first().click(),
    sees: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    inSheet: (name) => page.getByRole('dialog').getByRole('button', { name, exact: true }).click(),
    isInView: (locator) =>
      locator.evaluate((one) => {
        const { top, bottom } = one.getBoundingClientRect();
        return top > 0 && bottom < innerHeight;
      }),
    async signIn(token) {
      await page.getByLabel('Token', { exact: true }).fill(token);
      await page.button('Sign in').click();
    },
    async say(text) {
      await page.getByRole('textbox', { name: 'Message' }).fill(text);
      await page.button('Send').click();
    },
  });
}

async function readStorage() {
  const done = (request) =>
    new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)));
  const db = await done(indexedDB.open('wakeful'));
  const rows = await done(db.transaction('kept').objectStore('kept').getAll());
  db.close();
  return JSON.stringify([{ ...localStorage }, { ...sessionStorage }, rows]);
}

/** The built server on simulated time, behind a network that can fail. */
export async function startApp(env = {}) {
  const model = await startModel();
  const home = tempFolder();
  const server = await startServer({
    WAKEFUL_HOME: home,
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
    home,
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
    /** Each answer is held up for this long. */
    latencyMs: 0,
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
      let line = Promise.resolve();
      const pass = (step) => {
        const delay = pause(one === far ? network.latencyMs : 0);
        line = line.then(() => delay).then(step);
      };
      sockets.add(one.on('error', () => undefined).on('close', () => pass(() => other.destroy())));
      one.on('data', (bytes) =>
        one === far && network.loses && bytes.includes(network.loses)
          ? near.destroy()
          : pass(() => other.write(bytes)),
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
  await page.locator('.skeleton:visible').first().waitFor({ state: 'detached' });
  await page.evaluate(AXE);
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    const folder = process.env.WAKEFUL_SCREENSHOTS;
    if (folder) mkdirSync(folder, { recursive: true });
    if (folder) await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`) });
    const found = await page.evaluate(async () => [
      ...(await axe.run({ preload: false })).violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
      ...[...document.querySelectorAll('html, main, .log, .pane, dialog')].flatMap((one) =>
        one.scrollWidth > one.clientWidth ? `${one.tagName} is too wide` : [],
      ),
    ]);
    expect.soft(found, `${name}, ${colorScheme}`).toEqual([]);
  }
}
