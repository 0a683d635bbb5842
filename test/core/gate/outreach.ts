import { DAY } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import { connectMail, mail, startOutside } from '../../support/outside.ts';
import { askedIn, byKind, plan, say } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

export const OUTREACH = {
  name: 'Outreach',
  schedule: { kind: 'cron', expr: '0 10 * * *' },
  message: 'Write to new leads',
};

export const sendTo = (name, more = {}) =>
  mail('send_mail', { to: `${name}@example.com`, body: 'Hi', ...more });

/** A world with a mail service, in which a schedule's run reads the mail and then makes the calls that it is given. */
export async function outreachWorld(options = {}) {
  const outside = await startOutside();
  const world = await newWorld({ env: outside.env, ...options });
  const { alice, model } = world;
  await connectMail(alice, outside);

  const scripts = { due: [], task: say('Done') };
  model.otherwise = byKind({
    wake: (request) =>
      askedIn(request).startsWith('Your schedule')
        ? plan({ tools: [mail('read_mail')] }, { tools: scripts.due }, say(''))(request)
        : say(''),
    task: (request) => byKind({ task: scripts.task })(request),
  });

  const grants = async () => (await alice.get(`${A}/grants`)).items;
  return {
    ...world,
    outside,
    scripts,
    grants,
    pending: async () => (await alice.get('/v1/approvals?status=pending')).items.reverse(),
    recipients: () => outside.sent().map(({ to }) => to.split('@')[0]),
    async nextDay(...calls) {
      scripts.due = calls;
      await world.live(DAY);
    },
    async runNow({ id }, ...calls) {
      scripts.due = calls;
      await alice.post(`${A}/schedules/${id}/run`, {});
      await world.idle();
    },
    /** Makes the schedule, and lets it send anything this many times a day. */
    async allowed(dailyLimit, tool = 'mail/send_mail') {
      const schedule = await alice.addSchedule(OUTREACH);
      await alice.post(`${A}/grants`, {
        tool,
        fixed: {},
        allFree: true,
        scheduleId: schedule.id,
        dailyLimit,
      });
      return schedule;
    },
  };
}
