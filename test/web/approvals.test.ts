import { expect, test } from 'vitest';
import { A } from '../support/client.ts';
import { connectMail, mail, startOutside } from '../support/outside.ts';
import { inspect, startApp, useBrowser } from '../support/phone.ts';
import { say } from '../support/scripts.ts';

const openPage = useBrowser();

test("a turn's calls are one card, whose standing offer is taken after its warning and revoked in Settings", async () => {
  const outside = await startOutside();
  const { me, model, link } = await startApp(outside.env);
  await connectMail(me, outside);
  const schedule = {
    name: 'Outreach',
    schedule: { kind: 'cron', expr: '0 10 1 1 *' },
    message: 'Write to leads',
  };
  const sendTo = (name) =>
    mail('send_mail', { to: `${name}@example.com`, body: 'Shall we talk on <b>Friday</b>?' });
  model.otherwise = say('NO_REPLY');
  model.will({ tools: [mail('read_mail')] }, { tools: ['ada', 'bo', 'cy'].map(sendTo) });
  await me.post(`${A}/schedules/${(await me.addSchedule(schedule)).id}/run`, {});
  const page = await openPage(link);
  await page.open('Today');
  await page.sees('May I do these 3 things?');
  await page.sees('body: Shall we talk on <b>Friday</b>?');
  await inspect(page, 'approval-group');

  const toAda = page.locator('.call', { hasText: 'ada@' });
  await toAda.getByText('decide just this').click();
  await inspect(page, 'approval-details');
  await toAda.getByRole('button', { name: 'Deny' }).click();
  await page.sees('May I do these 2 things?');
  // The card takes a tap only once each of its calls has lain still on the screen.
  for (const call of await page.locator('.to-see').all()) {
    await call.scrollIntoViewIfNeeded();
    await page.waitForTimeout(1200);
  }
  await page.getByText('Don’t ask me each time').last().click();
  await page.sees('It could then send anything to anyone');
  await page.button('Approve all, and allow this schedule').scrollIntoViewIfNeeded();
  await inspect(page, 'approval-offer');
  await page.button('Approve all, and allow this schedule').click();
  await expect.poll(() => outside.sent().map(({ to }) => to)).toEqual(['bo@example.com', 'cy@example.com']);

  await page.open('Settings');
  await page.sees('The schedule “Outreach” may use “send mail” in “mail” without asking');
  await page.button('Revoke').scrollIntoViewIfNeeded();
  await inspect(page, 'permissions');
  await page.button('Revoke').click();
  await expect.poll(async () => (await me.get(`${A}/grants`)).items).toEqual([]);
});
