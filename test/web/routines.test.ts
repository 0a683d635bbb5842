import { expect, test } from 'vitest';
import { A } from '../support/client.ts';
import { inspect, startApp, useBrowser } from '../support/phone.ts';
import { say } from '../support/scripts.ts';
import { every, reading } from '../support/small-model.ts';

const openPage = useBrowser();

test('the owner sees and corrects the heartbeat’s reading, sees what a schedule watches, and chooses the brief', async () => {
  const { link, me, model } = await startApp();
  model.small = reading({ dashboard: every(10), shipped: { kind: 'note' } });
  model.otherwise = say('HEARTBEAT_OK');
  await me.write(
    'HEARTBEAT.md',
    '- Check the dashboard every ten minutes\n- Look for urgent mail\n- Search shipped\n- Remind me of my pills at 22:00\n',
  );
  await me.write('fares.md', 'Lisbon: $640');
  await me.addSchedule({
    schedule: { kind: 'every', everyMs: 1_800_000 },
    message: 'Tell me if the fare is under $500',
    ...{ watch: { tool: 'read', input: { path: 'fares.md' } }, deliver: 'reply', model: 'small' },
  });
  await me.addSchedule({
    schedule: { kind: 'every', everyMs: 1_800_000 },
    message: 'Tell me when the report comes',
    watch: { tool: 'read', input: { path: 'report.md' } },
  });
  const page = await openPage(link, { viewport: { width: 360, height: 900 } });
  const heartbeat = () => me.get(`${A}/heartbeat`);

  await page.open('Tasks');
  await page.open('Heartbeat');
  await page.getByRole('region', { name: 'Not acted on' }).getByText('Search shipped').waitFor();
  await inspect(page, 'heartbeat');
  await page.getByRole('button', { name: /^Confirm \d+ a day/ }).click();
  await page.sees(/Up to 14\d checks a day/);
  await page.sees('For line 4, the model suggests');
  await page.button('Keep it as it is').click();
  await page.sees('Corrected by you');
  expect(await heartbeat()).toMatchObject({
    toConfirm: null,
    items: [{}, {}, { cadence: 'cron 0 22 * * *' }],
  });

  const card = page.getByRole('article').filter({ hasText: 'urgent mail' });
  await card.getByRole('button', { name: 'Correct' }).click();
  await card.getByLabel('When to do it').selectOption('At set times');
  await card.getByLabel('Times', { exact: true }).fill('7:30, 19:00');
  await card.getByLabel('Time zone').fill('Asia/Tokyo');
  await inspect(page, 'heartbeat-correction');
  await page.button('Save').click();
  await card.getByText('Corrected by you').waitFor();
  expect((await heartbeat()).items[1]).toMatchObject({
    cadence: 'cron 30 7 * * *, 0 19 * * *',
    zone: 'Asia/Tokyo',
  });
  await inspect(page, 'heartbeat-corrected');
  await card.getByRole('button', { name: 'Undo correction' }).click();
  await card.getByText('Read by the model').waitFor();

  await page.open('Schedules');
  await page.open(/report comes.*Not working/);
  await page.sees('No check has worked since today');
  await page.goBack();
  await page.open('the fare');
  for (const text of [
    'the file fares.md',
    'Last checked: today',
    'Sends you its reply · Small model · $0.00 in 30 days',
  ])
    await page.sees(text);
  await inspect(page, 'schedules-watch');

  await page.open('Settings');
  await page.getByLabel('Morning brief at').fill('07:30');
  await page.getByLabel('The brief has').selectOption('Full day');
  await page.getByLabel('Your wishes for it').fill('Add the weather.');
  await page.button('Save').first().click();
  await page.sees('Saved.');
  await inspect(page, 'settings-brief');
  expect(await me.get('/v1/me')).toMatchObject({
    morningBrief: '07:30',
    briefBy: 'model',
    briefWishes: 'Add the weather.',
  });
});
