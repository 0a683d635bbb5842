import { expect, test } from 'vitest';
import { post } from '../../../lib/core/outbox/outbox.ts';
import { CardRecord, taskKeys } from '../../../lib/features/tasks/store.ts';
import { DAY, HOUR } from '../../../lib/platform/clock.ts';
import { OWNER, paired } from '../../channels/telegram/paired.ts';
import { said } from '../../support/bot-api.ts';
import {
  askedIn,
  byKind,
  kindOf,
  lastMessageOf,
  messagesOf,
  plan,
  resultsOf,
  say,
  use,
} from '../../support/scripts.ts';
import { addCards } from '../../support/tasks.ts';
import { newWorld } from '../../support/world.ts';

const SPEND = 'May I spend 900 euros?';
const claiming = (task, more = {}) =>
  plan(use('task', { action: 'update', task, answered: true, ...more }), say('OK'));
const itemAsking = async (user, words) =>
  (await user.get('/v1/inbox')).items.find(({ text }) => text.includes(words)).id;

/** Two cards that each wait for an answer. */
async function twoQuestions(world) {
  const { alice, model, idle } = world;
  model.otherwise = say('OK');
  await alice.addTask({ title: 'Dentist', blockedBy: { question: 'Which day?' } });
  await alice.addTask({ title: 'Flight', assignee: 'main', blockedBy: { question: SPEND } });
  await idle();
  return {
    ...world,
    answers: async () => [(await alice.task('dentist')).answer, (await alice.task('flight')).answer],
  };
}

test('a reply answers its own item alone, whatever the model claims, and an old item answers no later question', async () => {
  const { alice, model, idle, answers } = await twoQuestions(await newWorld());
  const replyTo = await itemAsking(alice, 'Which day?');
  model.otherwise = byKind({ chat: claiming('flight') });

  await alice.ask('Yes, Friday', { replyTo });
  await idle();
  expect(await answers()).toEqual(['Yes, Friday', null]);

  await alice.editTask('dentist', { blockedBy: { question: 'May I book the dear one?' } });
  await idle();
  await alice.ask('Yes', { replyTo });
  expect(await alice.tasks({ status: 'blocked' })).toHaveLength(2);
});

test('no message frees a card by itself, and a question that was passed over is put once more and is in the brief', async () => {
  const { alice, model, live, answers } = await twoQuestions(await newWorld());
  await alice.patch('/v1/me', { language: 'zh-Hans', morningBrief: '08:00' });

  await alice.ask('我先去开会');
  expect(lastMessageOf(model.requests.at(-1))).toMatch(
    /Open questions to the user:.*for "Flight": "May I spend 900 euros\?"/s,
  );
  await live(5 * HOUR);
  await alice.ask('开完会了');
  await live(DAY);

  expect(await answers()).toEqual([null, null]);
  expect((await alice.inbox()).slice(2)).toEqual([
    '关于“Dentist”，我还在等你的答复，直接回复这条消息就行。\nWhich day?',
    `关于“Flight”，我还在等你的答复，直接回复这条消息就行。\n${SPEND}`,
    `**等你答复**\n- Flight：${SPEND}\n- Dentist：Which day?`,
  ]);
  await alice.ask('周五', { replyTo: await itemAsking(alice, '“Dentist”，我还在等') });
  expect(await answers()).toEqual(['周五', null]);
});

test("the model names the question, and the work is given the owner's own words with a warning", async () => {
  const { alice, model, idle, answers } = await twoQuestions(await newWorld());
  await alice.patch('/v1/agents/main/trust', { levels: { tasks: 'confirm' } });
  model.otherwise = byKind({ chat: claiming('flight', { progress: 'They said yes' }) });

  await alice.ask('Yes, spend it', { forwarded: true });
  expect(await answers()).toEqual([null, null]);
  const run = await alice.ask('我先去开会', { session: 'phone' });
  await idle();

  expect(await answers()).toEqual([null, '我先去开会']);
  expect(await alice.task('flight')).toMatchObject({ progress: null });
  expect(askedIn(model.requests.find((request) => kindOf(request) === 'task'))).toMatch(
    /They then wrote: 我先去开会.*it is no consent/s,
  );
  expect(await alice.events(run)).toContainEqual(
    expect.objectContaining({ code: 'answer_passed', params: { question: SPEND } }),
  );
  expect(await alice.approvals()).toEqual([]);
});

test("a card's questions are answered one by one, and none by the message that led to it", async () => {
  const { alice, model, idle } = await newWorld();
  const blockedBy = ['Which day?', SPEND, 'Which hotel?'].map((question) => ({ question }));
  const answer = (more) => use('task', { action: 'update', task: 'trip', answered: true, ...more });
  const waiting = async () => (await alice.task('trip')).blockedBy.map(({ question }) => question);
  model.will(
    use('task', { action: 'create', title: 'Trip', blockedBy }),
    answer({ questions: [2] }),
    say('Asked.'),
  );
  await alice.ask('Yes, plan the trip');
  await idle();
  expect(await waiting()).toHaveLength(3);

  await alice.ask('The Grand', { replyTo: await itemAsking(alice, 'Which hotel?') });
  model.will(answer(), answer({ questions: [1] }), say('OK'));
  await alice.ask('Friday');

  expect(await waiting()).toEqual([SPEND]);
  expect(resultsOf(model.requests.at(-1)).at(-2).content).toMatch(/^questions: it has 2/);
  expect(messagesOf(model.requests.at(-1))).toContain(`1. "Which day?" 2. "${SPEND}"`);
});

test('a sub-agent whose question is withdrawn is told that it had no answer', async () => {
  const { alice, model, idle } = await twoQuestions(await newWorld());

  await alice.editTask('flight', { status: 'ready' });
  await idle();

  expect(askedIn(model.requests[0])).toContain(`${SPEND}\nThe question was withdrawn with no answer.`);
});

test("a reply to a question's message in a paired chat answers that question", async () => {
  const { deliver, answers } = await twoQuestions(await paired());

  await deliver(said(OWNER, 'Friday', { reply_to_message: { message_id: 1001 } }));

  expect(await answers()).toEqual(['Friday', null]);
});

test('a reply answers a question that an earlier release asked', async () => {
  const world = await newWorld();
  const wait = { kind: 'answer', question: 'Which day?', session: 'main', after: 0 };
  await addCards(world, 1, () => ({ title: 'Dentist', status: 'blocked', blockedBy: [wait] }));
  const user = world.scope();
  const [{ value: card }] = await user.records.list(CardRecord, { prefix: taskKeys.cards('main') });
  const item = { agent: 'main', session: 'main', kind: 'question', trust: 'trusted', taskId: card.id };
  await user.records.commit([post(user, { ...item, text: 'About "Dentist": Which day?' })]);
  await world.idle();

  await world.alice.ask('Friday', { replyTo: await itemAsking(world.alice, 'Which day?') });

  expect(await world.alice.task('dentist')).toMatchObject({ status: 'ready', answer: 'Friday' });
  await world.idle();
});
