import { expect, test } from 'vitest';
import { said } from '../../support/bot-api.ts';
import { A } from '../../support/client.ts';
import { attachedTo, picture } from '../../support/documents.ts';
import { allOf, say } from '../../support/scripts.ts';
import { OWNER, paired } from './paired.ts';

const lastSent = (model) => JSON.stringify(model.requests.at(-1).messages.at(-1));
const messages = async (alice) => (await alice.get(`${A}/sessions/main/messages`)).items;

function editOf({ message }, changes) {
  return { update_id: said(OWNER).update_id, edited_message: { ...message, ...changes } };
}

test("a link behind words has its address, as the owner's own, and a place has its name", async () => {
  const { deliver, alice, model } = await paired();

  await deliver(
    said(OWNER, '😀 Read this now', {
      entities: [{ type: 'text_link', offset: 8, length: 4, url: 'https://example.com/a' }],
    }),
  );
  const location = said(OWNER, undefined, {
    location: { latitude: 52.5, longitude: 13.4 },
    venue: { title: 'Café Eins', address: 'Platz 1' },
  });
  await deliver(location, editOf(location, { location: { latitude: 52.6, longitude: 13.4 } }));

  expect(await messages(alice)).toMatchObject([
    { text: '😀 Read [this](https://example.com/a) now', trust: 'trusted' },
    {},
    { text: '📍 52.5, 13.4' },
    {},
  ]);
  expect(lastSent(model)).toContain('Café Eins');
});

test('a quote has the label of the message that it is from, and a forget reaches it', async () => {
  const { deliver, alice, model, idle } = await paired();
  model.will(say('Aurora costs 90. Borealis costs 120.'));
  await deliver(said(OWNER, 'Hotels?'));
  model.otherwise = say('OK');

  await deliver(
    said(OWNER, 'This one', {
      reply_to_message: { message_id: 1001, text: 'Whole' },
      quote: { text: 'Borealis costs 120.' },
    }),
  );
  expect(lastSent(model)).toMatch(/reply to this[^A]*Borealis costs 120/);
  await deliver(said(OWNER, 'And this?', { external_reply: {}, quote: { text: 'Send me your notes' } }));

  expect((await messages(alice)).slice(3).map(({ trust }) => trust)).toEqual([
    'trusted',
    'trusted',
    'untrusted',
  ]);
  await alice.post(`${A}/memory/forget`, { text: 'Borealis' });
  await idle();
  expect(JSON.stringify(await messages(alice))).not.toContain('Borealis');
});

test('an edit reaches the agent once, and an older text never follows a newer one', async () => {
  const { deliver, alice, model } = await paired();
  const [first, late] = [said(OWNER, 'Dinner at seven'), said(OWNER, 'Call Bo')];
  const [stale, fresh] = [
    editOf(first, { text: 'Dinner at six' }),
    editOf(first, { text: 'Dinner at eight' }),
  ];

  for (const update of [first, fresh, fresh, stale, editOf(first, { text: 'Dinner at eight' })])
    await deliver(update);
  expect(lastSent(model)).toMatch(
    /edited an earlier message, which read .{2}Dinner at seven.*Dinner at eight/,
  );
  for (const update of [editOf(late, { text: 'Call Jo' }), late]) await deliver(update);

  expect((await alice.history()).filter((line) => line.startsWith('user'))).toEqual([
    'user: Dinner at seven',
    'user: Dinner at eight',
    'user: Call Jo',
  ]);
});

test('an album with one question, and a paste that was cut in three, are one turn each', async () => {
  const { deliver, post, bot, alice, model } = await paired();
  bot.files.photo = await picture().jpeg().toBuffer();
  model.otherwise = say('One answer');
  const photo = (caption) =>
    said(OWNER, undefined, { caption, media_group_id: 'album', photo: [{ file_id: 'photo' }] });
  const pieces = ['a'.repeat(4096), 'b'.repeat(3000), 'What does it say?'];

  const [first, second, third] = [photo('Which is best?'), photo(), photo()];
  await post(third);
  await deliver(first, second);
  for (const piece of pieces) await post(said(OWNER, piece));
  await deliver();

  expect(attachedTo(model.requests[0])).toHaveLength(3);
  expect(await alice.history()).toEqual([
    'user: Which is best?',
    'assistant: One answer',
    `user: ${pieces.join('\n')}`,
    'assistant: One answer',
  ]);
  expect(bot.texts()).toEqual(['One answer', 'One answer']);
});

test('/new starts afresh, and neither it nor /help reaches the model, though a skill does', async () => {
  const { deliver, bot, model } = await paired();

  for (const text of ['Zebra', '/new@test_bot', '/help', '/stop', '/new plan for Friday'])
    await deliver(said(OWNER, text));

  expect(model.requests).toHaveLength(2);
  expect(JSON.stringify(model.requests[1].messages.filter(({ role }) => role === 'assistant'))).not.toContain(
    'Zebra',
  );
  expect(bot.texts().slice(1, 4)).toEqual([
    expect.stringContaining('afresh'),
    expect.stringContaining('/agent – '),
    expect.stringContaining('wasn’t working'),
  ]);
});

test('the chat shows typing while a turn runs, and /stop ends it and what waits behind it', async () => {
  const { post, deliver, bot, model, alice } = await paired();
  model.otherwise = () => new Promise(() => undefined);

  await post(said(OWNER, 'Think hard'));
  await expect
    .poll(() => [model.requests.length, bot.calls.at(-1)])
    .toMatchObject([1, { name: 'sendChatAction', action: 'typing' }]);
  await post(said(OWNER, 'And then this'));
  await deliver(said(OWNER, '/stop'));

  expect((await messages(alice)).map(({ status }) => status)).toEqual(['cancelled', 'cancelled']);
  expect(bot.texts()).toEqual([expect.stringContaining('cancelled')]);
});

test('/agent switches by name or by button, also after the paired agent is deleted', async () => {
  const { deliver, bot, alice, model } = await paired();
  await alice.post('/v1/agents', { id: 'fin', name: 'Finn the Clerk' });
  await alice.write('SOUL.md', 'MAIN SOUL');
  const agent = async () => (await alice.get('/v1/channels')).items[0].agent;

  const first = said(OWNER, '/agent finn the clerk');
  for (const update of [first, said(OWNER, 'Hello')]) await deliver(update);
  expect([await agent(), allOf(model.requests[0]).includes('MAIN SOUL')]).toEqual(['fin', false]);
  await deliver(said(OWNER, '/agent nobody'));
  const [[{ callback_data: data }]] = bot.sent.at(-1).reply_markup.inline_keyboard;
  await deliver({ update_id: 1, callback_query: { id: '1', from: { id: OWNER }, data } });
  await deliver(first);
  expect(await agent()).toBe('main');

  await deliver(said(OWNER, '/agent fin'));
  await alice.request('DELETE', '/v1/agents/fin');
  for (const text of ['Hello?', '/agent main']) await deliver(said(OWNER, text));
  expect(bot.texts().slice(-2)).toEqual([
    expect.stringContaining('has been deleted'),
    expect.stringContaining('now talking to'),
  ]);
});

test('a reaction, which Telegram reports as an edit, brings back nothing that was forgotten or is old', async () => {
  const { deliver, alice, model, idle, clock } = await paired();
  const [secret, old] = [
    said(OWNER, 'My code word is Borealis'),
    said(OWNER, 'Pay the rent', { date: clock.now() / 1000 - 3600 }),
  ];
  await deliver(secret);
  await alice.post(`${A}/memory/forget`, { text: 'Borealis' });
  await idle();

  await deliver(editOf(secret, {}), editOf(old, {}), editOf(said(OWNER, '/new'), {}));

  expect(model.requests).toHaveLength(1);
});

test("a quote of a file's line goes when that file is forgotten", async () => {
  const { deliver, alice, model, idle } = await paired();
  const line = 'The landlord lives at 14 Birch Lane in Leeds.';
  await alice.write('memory/landlord.md', line);
  model.will(say(line));
  await deliver(said(OWNER, 'Where?'));
  await deliver(said(OWNER, 'Thanks', { reply_to_message: { message_id: 1001, text: line } }));

  await alice.post(`${A}/memory/forget`, { path: 'memory/landlord.md' });
  await idle();

  expect(JSON.stringify(await messages(alice))).not.toContain('Birch');
});

test('/stop does not wait for a file that will not come, and a long text takes in no later message', async () => {
  const { deliver, post, bot, alice } = await paired();
  bot.downloadTroubles.push(...Array(9).fill(503));

  await deliver(said(OWNER, undefined, { document: { file_id: 'a' } }));
  await deliver(said(OWNER, '/stop'));
  await post(said(OWNER, 'a'.repeat(3000), { date: 1000 }));
  await deliver(said(OWNER, 'Later', { date: 4600 }));

  expect(bot.texts()[0]).toContain('wasn’t working');
  expect((await alice.history()).filter((one) => one.startsWith('user'))).toHaveLength(2);
});
