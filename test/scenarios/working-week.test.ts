import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { connectMail, mail } from '../support/outside.ts';
import { adding, atTheGate } from '../support/own-words.ts';
import { fetching, linksFor, research, withPages } from '../support/reader.ts';
import { askedIn, byKind, editOf, plan, say, use } from '../support/scripts.ts';
import { smallModel } from '../support/small-model.ts';
import { CHINESE, ENGLISH } from './working-week-texts.ts';

const PAGES = ['/1', '/2', '/3', '/4', '/5'];

const ID = /\b[a-z]+_[0-9a-z]{6,}|\b[0-9a-f]{12,}\b/;
const JSON_OR_COMMAND = /[{}`]|\b[A-Z]+_[A-Z_]+\b|wakeful /;

/** Addresses, and the names that the mail service and the skill's folder have. No catalogue translates those. */
const OUTSIDE_NAMES = /\w+@[\w.]+|send mail|mail|packing/g;

const send = (name, body) => mail('send_mail', { to: `${name}@example.com`, body });

async function startWeek(t) {
  const links = PAGES.map((path, at) => [
    path,
    PAGES[at + 1] ? `<a href="${PAGES[at + 1]}">${t.next}</a>` : t.fare,
  ]);
  const world = await withPages({ ...Object.fromEntries(links), '/guide': t.packing });
  const { alice, model, outside, clock } = world;
  await alice.patch('/v1/me', { language: t.language, morningBrief: '08:00' });
  await connectMail(alice, outside);

  const [runs, toCome] = [[], []];
  model.otherwise = byKind({
    chat: () => toCome.shift(),
    reader: (request) => (linksFor(request)[0] ? fetching(linksFor(request)[0]) : say(t.fare)),
    beat: say(''),
    wake(request) {
      const lead = send(`lead${new Date(clock.now()).getUTCDate()}`, t.greeting);
      const booked = use('task', { action: 'update', task: 'hotel', status: 'succeeded', result: t.booked });
      return askedIn(request).includes(t.leads)
        ? plan({ tools: [mail('read_mail')] }, { tools: [lead] }, say(''))(request)
        : plan(booked, use('message', { message: t.booked }), say(''))(request);
    },
  });

  // The small model is lazy: it takes every request that made the agent act for one that is still to do.
  const requests = [t.research, t.search, t.mails, t.outreach, t.skill, t.trip];
  const tasks = (input) =>
    requests.filter((one) => input.includes(one)).map((title) => ({ title, goal: title, deadline: '' }));
  model.small = atTheGate(
    { saves: ({ typed }) => adding(`- ${typed}`), settings: { quietHours: '22:00-07:00' } },
    smallModel({ facts: [], tasks, actions: [], breaches: [] }),
  );

  return Object.assign(world, {
    runs,
    items: async () => (await alice.get('/v1/inbox?order=asc&limit=1000')).items,
    pending: async () => (await alice.get('/v1/approvals?status=pending')).items.reverse(),
    /** The owner writes, the model takes these steps, and a minute passes. */
    async chat(text, steps, more) {
      toCome.push(...steps);
      runs.push(await alice.ask(text, more));
      await world.live(MINUTE);
    },
    async approve(path, ...steps) {
      toCome.push(...steps);
      await alice.post(`/v1/approvals/${path}`, { decision: 'approve' });
      await world.live(MINUTE);
    },
  });
}

async function monday({ chat, at, alice, outside }, t) {
  const start = `${t.research} ${at('/1')}`;
  await chat(t.search, [use('web_search', { query: t.search }), say(t.rain)]);
  await chat(start, [research(start), say(t.fare)]);
  expect([outside.searches, outside.fetched]).toEqual([[t.search], PAGES]);

  for (const [path, words] of t.preferences) {
    const [heading] = (await alice.read(path)).split('\n');
    await chat(words, [{ tools: [editOf(path, heading, `${heading}\n- ${words}`)] }, say(t.noted)]);
    expect(await alice.read(path)).toContain(words);
  }
  await chat(t.quiet, [use('settings', { quietHours: '22:00-07:00' }), say(t.noted)]);
  expect(await alice.get('/v1/me')).toMatchObject({ quietHours: { start: '22:00', end: '07:00' } });
  expect(await alice.approvals()).toEqual([]);
}

async function tuesday({ chat, approve, pending }, t) {
  const three = { tools: ['ada', 'bo', 'cy'].map((name) => send(name, t.launch)) };
  await chat(t.mails, [{ tools: [mail('read_mail')] }, three, say(t.waiting)]);
  const [first] = await pending();
  // After each decision, the model makes all three calls again.
  await approve(first.id, three, say(t.waiting));
  await approve(`groups/${first.groupId}`, three, say(t.done));
}

async function wednesday({ chat, approve, pending }, t) {
  const schedule = { name: t.schedule, schedule: { kind: 'cron', expr: '0 10 * * *' }, message: t.leads };
  const allow = { tool: 'mail/send_mail', perDay: 5 };
  await chat(t.outreach, [use('cron', { action: 'add', ...schedule, allow }), say(t.waiting)]);
  await approve((await pending())[0].id, say(t.done));
}

async function thursday({ chat, approve, pending, at, alice, items }, t) {
  const path = 'skills/packing/SKILL.md';
  const content = `---\nname: packing\ndescription: ${t.packing}\n---\n${t.packing}\n`;
  await chat(`${t.skill} ${at('/guide')}`, [
    fetching(at('/guide')),
    use('write', { path, content }),
    say(t.waiting),
  ]);
  await approve((await pending())[0].id, say(t.done));
  expect(await alice.read(path)).toBe(content);

  const blockedBy = [{ task: 'dates' }, { question: t.question }];
  await chat(t.trip, [
    use('task', { action: 'create', name: 'dates', title: t.dates, dueAt: '2026-03-06' }),
    use('task', { action: 'create', name: 'hotel', title: t.hotel, blockedBy }),
    say(t.noted),
  ]);
  await chat(t.aside, [say(t.noted)]);
  expect((await alice.task('hotel')).blockedBy).toHaveLength(2);
  await chat(t.answer, [say(t.noted)], {
    replyTo: (await items()).findLast(({ kind }) => kind === 'question').id,
  });
  expect(await alice.task('hotel')).toMatchObject({ status: 'blocked' });
}

async function friday({ chat }, t) {
  await chat(t.fixed, [use('task', { action: 'update', task: 'dates', status: 'succeeded' }), say(t.noted)]);
}

test.each([ENGLISH, CHINESE])('a working week in $language asks rarely, and in words', async (t) => {
  const week = await startWeek(t);
  const { alice, outside, model, live, runs } = week;
  for (const day of [monday, tuesday, wednesday, thursday]) {
    await day(week, t);
    await live(DAY);
  }
  await friday(week, t);
  await live(8 * HOUR);

  const items = await week.items();
  const approvals = await alice.approvals();
  const asks = items.filter(({ kind }) => kind === 'approval' || kind === 'question');
  expect(asks.map(({ kind }) => kind)).toEqual(['approval', 'approval', 'approval', 'question']);
  expect(approvals.map(({ status }) => status)).toEqual(Array(5).fill('approved'));
  expect(outside.sent().map(({ to }) => to.split('@')[0])).toEqual([
    'ada',
    'bo',
    'cy',
    'lead4',
    'lead5',
    'lead6',
  ]);

  expect(model.smallRequests.filter((one) => JSON.stringify(one).includes(t.mails))).not.toEqual([]);
  const cards = [...(await alice.tasks()), ...(await alice.tasks({ status: 'succeeded' }))];
  expect(new Set(cards.map(({ title, status }) => `${title} ${status}`))).toEqual(
    new Set([`${t.dates} succeeded`, `${t.hotel} succeeded`]),
  );
  expect(items.map(({ text }) => text)).toContain(t.booked);
  expect(items.findLast(({ kind }) => kind === 'brief').text).toContain(t.dates);

  const shown = [
    ...items.map(({ text }) => text),
    ...runs.flatMap(({ reply, notices }) => [reply, ...notices.map(({ message }) => message)]),
    ...approvals.flatMap(({ summary, reason }) => [summary, reason]),
    ...(await alice.get(`${A}/grants`)).items.map(({ summary }) => summary),
  ];
  expect(shown.filter((text) => ID.test(text) || JSON_OR_COMMAND.test(text))).toEqual([]);
  if (t === CHINESE)
    expect(shown.filter((text) => /[a-z]/i.test(text.replace(OUTSIDE_NAMES, '')))).toEqual([]);
});
