import { expect, test } from 'vitest';
import { A } from '../support/client.ts';
import { inspect, startApp, useBrowser } from '../support/phone.ts';

const openPage = useBrowser();

test('a key that was pasted in chat is stored with one tap in Settings', async () => {
  const { me, link } = await startApp();
  await me.ask('curl -H "X-API-Key: w3ath3rK3yQ7x9Lm2Np4Rs6Tv8" https://api.weather.example/v1/forecast');
  const page = await openPage(link, { viewport: { width: 360, height: 740 } });
  await page.open('Settings');
  const form = page.getByRole('form', { name: 'Store the key that ends in 6Tv8' });
  await form.waitFor();
  await inspect(page, 'pasted-key');

  await form.getByRole('button', { name: 'Store', exact: true }).click();
  await form.waitFor({ state: 'detached' });

  expect((await me.get(`${A}/services`)).items).toMatchObject([
    {
      origin: 'https://api.weather.example',
      access: 'read',
      secret: { name: 'WEATHER_API_KEY', in: 'X-API-Key' },
    },
  ]);
});
