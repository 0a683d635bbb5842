import { expect, test } from 'vitest';
import { DAY, HOUR, iso, MINUTE } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { inspect, startApp, useBrowser } from '../support/phone.ts';
import { say } from '../support/scripts.ts';
import { smallModel } from '../support/small-model.ts';

const openPage = useBrowser();

test('a task is made and edited by form, links to its blocker, and its ending is undone', async () => {
  const { link, me } = await startApp();
  await me.addTask({ title: 'Renew the passport' });
  const page = await openPage(link);
  await page.open('Tasks');
  await page.open('New task with details');
  await page.getByLabel('Title').fill('Book the flight');
  await page.getByLabel('Deadline').fill('2031-03-02T17:00');
  await page.getByLabel('Waiting for').selectOption('Renew the passport');
  await inspect(page, 'task-form');
  await page.button('Save').click();

  await page.button('Edit').click();
  await page.getByLabel('Priority').selectOption('high');
  await me.editTask('Book the flight', { goal: 'Written meanwhile' });
  await page.button('Save').click();
  await page.locator('dd').getByRole('link', { name: 'Renew the passport' }).click();
  expect(await me.task('Book the flight')).toMatchObject({
    dueAt: '2031-03-02T16:00:00.000Z',
    priority: 'high',
    goal: 'Written meanwhile',
  });
  await page.getByRole('heading', { name: 'Renew the passport' }).waitFor();
  await page.button('Cancel task').click();
  await page.button('Undo').click();

  await expect.poll(async () => (await me.task('Renew the passport')).status).toBe('ready');
  expect((await me.task('Book the flight')).blockedBy).toMatchObject([{ state: 'waiting' }]);
});

test('finished tasks are paged and searched', async () => {
  const { link, me } = await startApp({ WAKEFUL_RATE_LIMIT: 'off' });
  for (let number = 1; number <= 35; number++)
    await me.addTask({ title: `Errand ${number}.`, status: 'succeeded' });
  const page = await openPage(link);
  await page.open('Tasks');
  await page.open('Finished');

  await page.button('Show more').click();
  await page.sees('Errand 1.');
  await page.getByRole('searchbox').fill('errand 2.');
  await page.button('Search').click();

  await expect
    .poll(() => page.locator('.list b').allInnerTexts())
    .toEqual([32, 22, 12, 2].map((number) => `Errand ${number}.`));
});

test('a schedule is made by form, keeps its timing through an edit, and shows its runs', async () => {
  const { link, me } = await startApp();
  const stored = async () => (await me.get(`${A}/schedules`)).items[0];
  const page = await openPage(link);
  await page.open('Tasks');
  await page.open('Schedules');
  await page.open('New schedule');
  await page.getByLabel('Remind me of').fill('Water the plants');
  await page.getByLabel('Date and time').fill('2020-01-01T09:00');
  await page.button('Save').click();
  await page.sees('That time has passed');
  await page.getByLabel('Repeat').selectOption('weekly');
  for (const day of ['Sat', 'Sun']) await page.getByLabel(day).uncheck();
  await page.getByLabel('Time', { exact: true }).fill('07:30');
  await inspect(page, 'schedule-form');
  await page.button('Save').click();

  await page.button('Edit').click();
  await page.getByLabel('Remind me of').fill('Water the roses');
  await page.button('Save').click();
  await page.button('Run now').click();

  await page.getByRole('region', { name: 'Last runs' }).getByText('Delivered').waitFor();
  expect(await stored()).toMatchObject({ reminder: 'Water the roses', schedule: { expr: '30 7 * * 1-5' } });
  await inspect(page, 'schedule');
});

test('overdue tasks leave room for another agent’s reminder, and a follow-up is snoozed from the inbox', async () => {
  const { link, me, model, pass } = await startApp({ WAKEFUL_DEV_CLOCK: iso(Date.now() - 3 * DAY) });
  const from = iso(Date.now() - 2 * DAY).slice(0, 16);
  const commitments = [
    {
      kind: 'open_loop',
      text: 'The interview',
      followUp: 'How did it go?',
      from,
      until: iso(Date.now()).slice(0, 16),
      confidence: 1,
    },
  ];
  model.small = smallModel({ facts: [], commitments });
  await me.ask('My interview is tomorrow.');
  model.otherwise = say('NO_REPLY');
  for (let number = 1; number <= 8; number++)
    await me.addTask({ title: `Late ${number}`, dueAt: iso(Date.now() - HOUR) });
  await pass(3 * DAY);
  await me.post('/v1/agents', { id: 'home', name: 'Home' });
  await me.post('/v1/agents/home/schedules', {
    schedule: { kind: 'at', at: iso(Date.now() + 15 * MINUTE) },
    reminder: 'Oven',
  });
  const page = await openPage(link);
  await page.open('Today');

  await page
    .getByRole('region', { name: 'Coming up' })
    .getByRole('link', { name: /Oven.*Home/ })
    .waitFor();
  await page.sees('Overdue (8)');
  await page.button('Snooze').click();
  await page.inSheet('In a week');

  await page.getByRole('region', { name: 'Coming up' }).getByText('The interview').waitFor();
  await page.open('Oven');
  await page.button('Run now').waitFor();
  expect(await page.getByLabel('Agent', { exact: true }).inputValue()).toBe('home');
});

test('agents whose names differ only in Chinese both exist, and one is renamed and deleted, and then the account', async () => {
  const { link, me } = await startApp();
  const names = async () => (await me.get('/v1/agents')).items.map(({ name }) => name);
  await me.write('mine.md', 'Mine');
  const page = await openPage(link);
  for (const name of ['工作AI', '生活AI']) {
    await page.open('Settings');
    await page.getByLabel('A new agent’s name').fill(name);
    await page.button('Create').click();
    await page.sees('Say hello');
  }
  await page.open('Settings');
  await page.button('More for “工作AI”').click();
  await page.inSheet('Rename');
  await page.getByRole('dialog').getByLabel('Name').fill('Work');
  await page.inSheet('Save');
  await page.button('More for “生活AI”').click();
  await page.inSheet('Delete');
  await page.inSheet('Delete');
  await expect.poll(names).toEqual(['Work', 'main']);

  await page.button('Delete account').click();
  await page.getByLabel('Type “delete”').fill('Delete');
  await inspect(page, 'delete-account');
  await page.inSheet('Delete account');

  await page.sees('An agent that remembers');
  expect([await names(), await me.read('mine.md')]).toEqual([['main'], undefined]);
});
