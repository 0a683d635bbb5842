import { test } from 'vitest';
import { DAY, HOUR, iso } from '../../lib/platform/clock.ts';
import { startBotApi } from '../support/bot-api.ts';
import { A } from '../support/client.ts';
import { startOutside } from '../support/outside.ts';
import { inspect, startApp, useBrowser } from '../support/phone.ts';
import { byKind, say, use } from '../support/scripts.ts';
import { fact, smallModel } from '../support/small-model.ts';

const openPage = useBrowser();

const PLACES = [
  'chat',
  'today',
  'tasks',
  'tasks/plans',
  'memory',
  'memory/search/passport',
  'memory/file/MEMORY.md',
  'memory/dreams',
  'memory/forget',
  'settings',
];

async function visit(page, link, places, prefix) {
  for (const place of places) {
    await page.goto(link.replace(/#.*/, `#/${place}`));
    await page.reload({ waitUntil: 'networkidle' });
    await inspect(page, prefix + place.split('/').slice(0, 2).join('-'));
  }
}

/** Three days with an agent. */
async function furnish({ me, model, pass }, outside) {
  const inDays = (days) => iso(Date.now() + days * DAY);
  const followUp = {
    kind: 'open_loop',
    text: 'The interview on Friday',
    followUp: 'How did it go?',
    from: inDays(4).slice(0, 10),
    until: '',
    confidence: 1,
  };
  model.small = smallModel({
    facts: [fact('preference', 'seats', 'Prefers a window seat on trains.')],
    commitments: [followUp],
    actions: [{ candidate: 1, action: 'promote', line: 0, text: '' }],
    breaches: [],
  });
  model.otherwise = byKind({
    task: say('The night train leaves at 20:15 and costs €89.'),
    chat: say('Noted.'),
    wake: say('NO_REPLY'),
  });
  await me.patch('/v1/me', { timezone: 'Europe/Berlin' });
  await me.post(`${A}/connectors`, { id: 'mail', url: `${outside.url}/mcp` });
  await me.write('notes/travel.md', '- My passport expires in May. The Vienna trip is in June.');
  await me.ask('I like a window seat, and my interview is on Friday.', { session: 'earlier' });
  await me.addSchedule({
    schedule: { kind: 'cron', expr: '0 15 * * 1-5' },
    message: 'Ask who picks up the kids',
  });
  await me.addTask({ title: 'Find a train to Vienna', assignee: 'main' });
  await pass(47 * HOUR);
  await me.patch(`${A}/trust`, { levels: { instructions: 'confirm' } });
  model.will(
    use('write', {
      path: 'skills/trips/SKILL.md',
      content: '---\nname: trips\ndescription: Plan a trip\n---\nTake the train.\n',
    }),
    say('I have asked.'),
  );
  await me.ask('From now on, plan trips by train.', { session: 'earlier' });
  await me.addSchedule({
    schedule: { kind: 'at', at: inDays(2) },
    reminder: 'Take the bread out of the oven',
  });
  await pass(2 * HOUR);
  model.will(
    {
      tools: [
        { name: 'task', input: { action: 'create', title: 'Renew the passport', dueAt: inDays(30) } },
        {
          name: 'cron',
          input: {
            action: 'add',
            schedule: { kind: 'cron', expr: '0 9 * * 1' },
            reminder: 'Check on the passport',
          },
        },
      ],
    },
    say(
      'Your passport expires in **May**, before the Vienna trip. You will need:\n\n- a new photo\n- the old passport\n\nI will remind you each Monday until it is done.',
    ),
  );
  await me.ask('Is my passport good for Vienna?');
  return me.addTask({
    title: 'Book the hotel',
    priority: 'high',
    dueAt: inDays(2),
    blockedBy: { question: 'One room or two?' },
  });
}

test('axe finds nothing on any screen, empty or full, on a phone or a desktop', async () => {
  const [outside, bot] = [await startOutside(), await startBotApi()];
  const app = await startApp({ ...outside.env, ...bot.env, WAKEFUL_DEV_CLOCK: iso(Date.now() - 49 * HOUR) });
  const phone = await openPage(app.link);
  await phone.sees('Say hello');
  await visit(
    phone,
    app.link,
    ['today', 'tasks', 'tasks/plans', 'memory/dreams', 'memory/file/missing.md'],
    'empty-',
  );

  const card = await furnish(app, outside);

  await visit(phone, app.link, [...PLACES, `tasks/card/${card.id}`], '');
  await phone.setViewportSize({ width: 390, height: 2600 });
  await visit(phone, app.link, ['settings', 'today'], 'whole-');
  const desktop = await openPage(app.link, {
    isMobile: false,
    deviceScaleFactor: 1,
    viewport: { width: 1280, height: 800 },
  });
  await desktop.sees('passport');
  await visit(desktop, app.link, ['chat', 'tasks'], 'desktop-');
});
