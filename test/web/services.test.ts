import { expect, test } from 'vitest';
import { A } from '../support/client.ts';
import { startOutside } from '../support/outside.ts';
import { inspect, startApp, useBrowser } from '../support/phone.ts';
import { say } from '../support/scripts.ts';

const openPage = useBrowser();

const ask = (input) => ({ name: 'request_service', input: { access: 'read', ...input } });

async function openSettings(link) {
  const page = await openPage(link, { viewport: { width: 360, height: 740 } });
  await page.open('Settings');
  return page;
}

test("the owner answers the agent's requests in forms that are filled in, but for the key", async () => {
  const { me, model, link } = await startApp();
  const origin = 'https://api.weather.example';
  const tools = [
    ask({ origin, variable: 'WEATHER_KEY', in: 'appid', why: 'To put the <b>forecast</b> in your brief.' }),
    ask({ origin: 'https://paste.example', access: 'write', why: 'To share notes.' }),
  ];
  model.will({ tools }, say('I have asked.'));
  await me.ask('Add the weather to my brief');
  const page = await openSettings(link);
  const weather = page.getByRole('form', { name: 'Request for api.weather.example' });
  const paste = page.getByRole('form', { name: 'Request for paste.example' });

  await page.sees('<b>forecast</b>');
  await inspect(page, 'service-requests');
  expect(await paste.getByLabel('Programs may').inputValue()).toBe('write');
  await paste.getByRole('button', { name: 'Decline' }).click();
  await paste.waitFor({ state: 'detached' });
  await weather.locator('[type=password]').fill('abc');
  await page.button('Allow').click();
  await page.sees('“Key” needs at least 6 characters.');
  await weather.locator('[type=password]').fill('weather-secret');
  await page.button('Allow').click();
  await weather.waitFor({ state: 'detached' });

  await page.sees('Reach weather');
  await inspect(page, 'service-allowed');
  expect((await me.get(`${A}/services`)).items).toMatchObject([
    { id: 'weather', origin, access: 'read', secret: { name: 'WEATHER_KEY', in: 'appid' } },
  ]);
});

test('a service is added, edited and removed, and what another agent has is copied', async () => {
  const outside = await startOutside();
  const { me, link } = await startApp(outside.env);
  const secret = { name: 'BANK_KEY', value: 'bank-secret' };
  await me.post('/v1/agents', { id: 'work', name: 'Work' });
  await me.post('/v1/agents/work/services', {
    id: 'bank',
    origin: 'https://bank.example',
    access: 'read',
    secret,
  });
  await me.post('/v1/agents/work/connectors', { id: 'mail', url: `${outside.url}/mcp` });
  const page = await openSettings(link);
  const unfold = async (text) => {
    const summary = page.locator('.card > summary', { hasText: text });
    await summary.click();
    await summary.evaluate((element) => element.scrollIntoView());
    return summary.locator('..');
  };
  const services = async () => (await me.get(`${A}/services`)).items;

  const adding = await unfold('Add a service');
  await adding.getByLabel('Address').fill('api.hub.example');
  await adding.getByLabel('Key, if').fill('hub-secret');
  await inspect(page, 'service-add');
  await adding.getByRole('button', { name: 'Add' }).click();
  const hub = await unfold('api.hub.example');
  await hub.getByText('More options').click();
  await hub.getByLabel('Paths').fill('/graphql');
  await hub.getByLabel('Read without asking').check();
  await page.button('Erase key').scrollIntoViewIfNeeded();
  await inspect(page, 'service-edit');
  await hub.getByRole('button', { name: 'Save' }).click();
  await hub.getByText('Saved.').waitFor();
  expect(await services()).toMatchObject([
    { id: 'hub', readPaths: ['/graphql'], readsAreSafe: true, secret: { name: 'HUB_API_KEY' } },
  ]);

  await hub.getByLabel('Address').fill('https://elsewhere.example');
  // What is being typed outlasts a change that comes from elsewhere.
  await me.patch(`${A}/services/hub`, { access: 'write' });
  await hub.getByText('Makes changes', { exact: true }).waitFor();
  await hub.getByRole('button', { name: 'Save' }).click();
  await page.sees('Give the key again');
  await hub.getByRole('button', { name: 'Remove' }).click();
  await page.inSheet('Remove');
  await hub.waitFor({ state: 'detached' });
  for (const [noun, id] of Object.entries({ connector: 'mail', service: 'bank' })) {
    const copying = await unfold(`Copy a ${noun}`);
    await page.button(`Copy ${id}`).click();
    await copying.getByText('Copied.').waitFor();
  }

  await inspect(page, 'service-copy');
  expect(await services()).toMatchObject([{ id: 'bank', secret: { name: 'BANK_KEY' } }]);
  expect((await me.get(`${A}/connectors`)).items).toMatchObject([{ id: 'mail' }]);
});
