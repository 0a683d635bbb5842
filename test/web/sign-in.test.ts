import { expect, test } from 'vitest';
import { startIssuer } from '../support/issuer.ts';
import { inspect, startApp, useBrowser } from '../support/phone.ts';

const openPage = useBrowser();

test('with an issuer, the app signs in with PKCE, renews its token, and takes no token from a link', async () => {
  const issuer = await startIssuer();
  const { link } = await startApp({ WAKEFUL_OIDC_ISSUER: issuer.url, WAKEFUL_OIDC_AUDIENCE: 'app' });
  const page = await openPage(`${link}#token=${await issuer.token({ sub: 'stranger' })}`);
  await page.button('Sign in').waitFor();
  await inspect(page, 'sign-in');

  await page.button('Sign in').click();
  await page.say('Hello');

  await page.sees('OK');
  expect(issuer.grants).toEqual(['authorization_code', 'refresh_token']);
  expect(new URL(page.url()).search).toBe('');
  await page.open('Settings');
  await page.button('Sign out').click();
  await page.button('Sign in').waitFor();
  expect(issuer.grants).toEqual([]);
  expect(await page.evaluate(() => Object.keys(localStorage))).toEqual(['wakeful.ask-again']);
});

test('locally, a wrong token is explained and a right one signs in, by keyboard alone', async () => {
  const { link, me } = await startApp();
  const page = await openPage(link.replace(/=.*/, '=wrong'), {
    isMobile: false,
    hasTouch: false,
    viewport: { width: 1280, height: 800 },
  });
  await page.sees('The token is not valid');
  await page.getByLabel('Token').waitFor();

  await page.keyboard.press('Tab');
  await page.keyboard.type(`${me.token}\n`);
  await page.sees('Say hello');
  for (
    let stop = 0;
    stop < 10 && !(await page.evaluate(() => document.activeElement.matches('textarea')));
    stop++
  )
    await page.keyboard.press('Tab');
  await page.keyboard.type('Hello\n');

  await page.sees('OK');
});
