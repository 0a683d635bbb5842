import { test } from 'vitest';
import { DAY, HOUR, iso } from '../../lib/platform/clock.ts';
import { startBotApi } from '../support/bot-api.ts';
import { A } from '../support/client.ts';
import { startOutside } from '../support/outside.ts';
import { DESKTOP, inspect, startApp, useBrowser } from '../support/phone.ts';
import { byKind, say, use } from '../support/scripts.ts';
import { fact, smallModel } from '../support/small-model.ts';

const openPage = useBrowser();

const PLACES = [
  'chat',
  'chat/_',
  'today',
  'tasks',
  'tasks/finished',
  'tasks/plans',
  'tasks/heartbeat',
  'memory',
  'memory/folder/memory',
  'memory/search/passport',
  'memory/file/MEMORY.md',
  'memory/dreams',
  'memory/forget',
  'settings',
];

/** Screenshots are taken of a year's use. For axe alone, a little of each thing is enough. */
const AMOUNTS = process.env.WAKEFUL_SCREENSHOTS
  ? { notes: 1000, messages: 300, tasks: 200 }
  : { notes: 3, messages: 4, tasks: 6 };

async function visit(page, places, prefix) {
  for (const place of places) {
    await page.evaluate((hash) => location.assign(hash), `#/${place}`);
    await page.waitForFunction((screen) => document.querySelector(`main.${screen}`), place.split('/')[0]);
    await inspect(page, prefix + place.split('/').slice(0, 2).join('-'));
  }
}

async function fill({ me, model }) {
  const subjects = [
    'the quarterly tax return',
    '给妈妈买生日礼物',
    'the boiler service and the gutters, before the frost comes',
  ];
  const subjectOf = (number) => `${subjects[number % 3]} ${number}`;
  for (let day = 3; day < AMOUNTS.notes + 3; day++)
    await me.write(
      `memory/${iso(Date.now() - day * DAY).slice(0, 10)}.md`,
      `- Talked about ${subjectOf(day)}`,
    );
  for (let number = 0; number < AMOUNTS.tasks; number++) {
    const dueAt = number % 4 === 0 ? iso(Date.now() + (number - 20) * DAY) : null;
    await me.addTask({
      title: `See to ${subjectOf(number)}`,
      dueAt,
      status: number % 2 ? 'succeeded' : 'ready',
    });
  }
  for (let number = 0; number < AMOUNTS.messages / 2; number++) {
    model.will(say(`That is noted for **${subjectOf(number)}**.`));
    await me.ask(`What about ${subjectOf(number)}?`, {
      session: number % 10 === 1 ? `web-${number}` : 'main',
    });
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

test('axe finds nothing on any screen, empty or full, on a phone or a desktop, in English or Chinese', async () => {
  const [outside, bot] = [await startOutside(), await startBotApi()];
  const clock = { WAKEFUL_DEV_CLOCK: iso(Date.now() - 49 * HOUR), WAKEFUL_RATE_LIMIT: 'off' };
  const app = await startApp({ ...outside.env, ...bot.env, ...clock });
  const phone = await openPage(app.link);
  await phone.sees('Say hello');
  await visit(phone, ['today', 'tasks', 'tasks/plans', 'memory/dreams', 'memory/file/missing.md'], 'empty-');

  await fill(app);
  const card = await furnish(app, outside);
  const places = [...PLACES, `tasks/card/${card.id}`];

  await phone.reload();
  await visit(phone, places, '');
  const desktop = await openPage(app.link, DESKTOP);
  await desktop.sees('passport');
  const few = ['chat', 'today', `tasks/card/${card.id}`, 'memory/file/MEMORY.md', 'settings'];
  await visit(desktop, process.env.WAKEFUL_SCREENSHOTS ? places : few, 'desktop-');

  for (const [language, chat] of [
    ['zh-Hans', '输入消息'],
    ['zh-Hant', '輸入訊息'],
  ]) {
    await app.me.patch('/v1/me', { language });
    await phone.goto(app.link.replace(/#.*/, '#/chat'));
    await phone.reload();
    await phone.getByPlaceholder(chat).waitFor();
    await visit(phone, process.env.WAKEFUL_SCREENSHOTS ? places : ['tasks', 'settings'], `${language}-`);
  }
  await phone.setViewportSize({ width: 360, height: 3000 });
  await visit(phone, ['settings'], 'whole-');
});
