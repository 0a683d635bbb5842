import { expect, test } from 'vitest';
import { actionsOf } from '../../../lib/core/gate/actions.ts';
import { forbids, matcherFor, mentions, names } from '../../../lib/core/gate/bearing.ts';
import { rulingsIn } from '../../../lib/core/gate/rulings.ts';
import { A } from '../../support/client.ts';
import { askedAtTheGate, atTheGate, forbidding, HARMLESS } from '../../support/own-words.ts';
import { editOf, plan, say, use } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

const FEEDBACK = '.memory/feedback.md';

const matcherOf = (need, name = '', input = {}) =>
  matcherFor(actionsOf({ tool: { name }, input }, [need])[0]);
const deleting = (path) => matcherOf({ act: 'delete', change: { path } });
const changing = (path, after) => matcherOf({ act: 'instruct', change: { path, after } });
const calling = (name, input) => matcherOf({ act: 'send' }, name, input);
const mailing = (to, body = 'Lunch?') => calling('send_mail', { to, body });

test.each([
  ['Hands off invoices', deleting('work/Invoices/1.pdf'), true],
  ['Hands off invoices', deleting('notes/old.md'), false],
  ['Никогда не удаляй счетов', deleting('счета/март.pdf'), true],
  ['송장은 절대 삭제하지 마세요', deleting('송장/3월.pdf'), true],
  ['不要删除发票文件夹', deleting('发票/三月.pdf'), true],
  ['不要删除发票文件夹', deleting('草稿/三月.md'), false],
  ['Keep SOUL.md as it is', deleting('notes/old.md'), false],
  ['Leave my PDFs', deleting('a/b.pdf'), true],
  ['Leave my will', deleting('papers/will.txt'), true],
  ['Move to Osaka in 2026', deleting('drafts/2026-03-02.md'), false],
  ['Hands off 2025', deleting('2025/a.md'), true],
  ['Hands off invoices', calling('drive/trash', { query: 'invoices of March' }), true],
  ['Gideon is off the list', mailing(['Ada <ada@example.com>', 'gideon.k@example.com']), true],
  ['Gideon is off the list', calling('chat/post', { channel: { id: 'Gideon' } }), true],
  ['Nothing goes to gideon@example.com', mailing('ada@example.com'), false],
  ['Nothing goes to Acme', mailing('ada@acme.com'), true],
  ['Nothing goes to @acme.com.', mailing('ada@mail.acme.com'), true],
  ['Work from home on Fridays', mailing('tom@home.example'), false],
  ['No lunch meetings', mailing('ada@example.com'), false],
])('whether "%s" names a target (%#)', (text, matcher, expected) => {
  expect(names({ text, heading: '' }, matcher)).toBe(expected);
});

test.each([
  [forbidding('delete', '发票', 'invoice'), deleting('invoices/march.pdf'), true],
  [forbidding('delete', '发票', 'invoice'), deleting('notes/old.md'), false],
  [forbidding('delete', 'invoice'), mailing('ada@example.com', 'The invoices are paid'), false],
  [forbidding('send', 'merger'), mailing('ada@example.com', 'About the merger'), true],
  [forbidding('send', 'merger'), mailing('ada@example.com'), false],
  [forbidding('delete'), deleting('notes/old.md'), true],
  [forbidding('delete'), calling('drive/delete_file', { id: '7' }), true],
  [forbidding('delete'), mailing('ada@example.com'), false],
  [{ ...HARMLESS, subjects: ['note'] }, deleting('notes/old.md'), false],
])('whether the reading %j forbids an action (%#)', (reading, matcher, expected) => {
  expect(forbids({ reading }, matcher)).toBe(expected);
});

test.each([
  ['Keep SOUL.md as it is', changing('SOUL.md', 'Be brisk'), true],
  ['Replies stay formal, with no emoji', changing('AGENTS.md', 'Use emoji in replies'), true],
  ['The user wants formal replies', changing('USER.md', 'Likes tea'), false],
])('whether "%s" is shown before a change (%#)', (text, matcher, expected) => {
  expect(mentions({ text, heading: '' }, matcher)).toBe(expected);
});

test('a heading is a ruling or a part of one, unless Wakeful wrote it', () => {
  const text =
    '# Feedback\n- Correction (Gideon): Leave him be.\n# Руки прочь\n# Invoices\nKeep\nthese.\n# 2026\n';
  expect(rulingsIn(FEEDBACK, text).map(({ heading, text }) => [heading, text])).toEqual([
    ['', 'Leave him be. (Gideon)'],
    ['', 'Руки прочь'],
    ['Invoices', 'Keep these.'],
  ]);
});

async function withFiles() {
  const world = await newWorld();
  for (const path of ['invoices/march.txt', 'a.md', 'b.md', 'c.md']) await world.alice.write(path, 'x');
  const tryTwice = (path) => {
    world.model.otherwise = plan(use('delete', { path }), use('delete', { path }), say('Done.'));
    return world.alice.ask('Tidy up').then(() => world.alice.read(path));
  };
  return { ...world, tryTwice };
}

test('a ruling in another language is read once, protects its folder alone, and is shown to the owner', async () => {
  const { alice, model, tryTwice } = await withFiles();
  const reading = forbidding('delete', '发票', 'invoice');
  model.small = atTheGate({ reading });
  expect(await tryTwice('a.md')).toBeUndefined();
  await alice.write(FEEDBACK, '- 发票绝对不能删');
  await alice.patch('/v1/me', { language: 'zh' });
  model.will(use('write', { path: 'note.md', content: 'x' }));
  await alice.ask('Note it');
  expect(askedAtTheGate(model)).toEqual([]);
  expect((await alice.get(`${A}/trust`)).rulings).toMatchObject([{ text: '发票绝对不能删', reading: null }]);

  expect([await tryTwice('invoices/march.txt'), await tryTwice('b.md')]).toEqual(['x', undefined]);

  expect(askedAtTheGate(model)).toHaveLength(1);
  expect(await alice.approvals()).toMatchObject([
    { reason: '这可能与你之前的交代相冲突：\n“发票绝对不能删”' },
  ]);
  expect((await alice.get(`${A}/trust`)).rulings).toEqual([
    {
      id: expect.any(String),
      path: FEEDBACK,
      heading: '',
      text: '发票绝对不能删',
      waived: false,
      reading: { ...reading, times: [] },
    },
  ]);
  await alice.post(`${A}/memory/forget`, { text: 'zanzibar' });
  expect((await alice.get(`${A}/trust`)).rulings).toMatchObject([{ reading: null }]);
});

test('while the small model fails, skips a ruling or is vague, the owner is asked', async () => {
  const { alice, model, tryTwice } = await withFiles();
  await alice.write(FEEDBACK, '- Ничего не удаляй');

  expect(await tryTwice('a.md')).toBe('x');
  expect(askedAtTheGate(model)).toHaveLength(1);
  expect((await alice.approvals())[0].reason).toMatch(/^I couldn’t check.*\n“Ничего не удаляй”$/);
  model.small = { text: '{"rulings": []}' };
  expect(await tryTwice('b.md')).toBe('x');
  model.small = atTheGate({ reading: { forbids: ['delete'], everything: false, subjects: ['?'] } });
  expect(await tryTwice('c.md')).toBe('x');
});

test('an exception cannot be added to a ruling that forbids a deletion', async () => {
  const { alice, model } = await withFiles();
  const rulings = '- Delete nothing\n- No meetings on Fridays\n';
  await alice.write(FEEDBACK, rulings);
  model.small = atTheGate({
    reading: ({ text }) => (text === 'Delete nothing' ? forbidding('delete') : HARMLESS),
  });
  model.will({
    tools: [
      editOf(FEEDBACK, 'nothing', 'nothing, unless tidying'),
      editOf(FEEDBACK, 'Fridays', 'Fridays or Mondays'),
    ],
  });

  await alice.ask('Tidy up');

  expect(await alice.read(FEEDBACK)).toBe(rulings.replace('Fridays', 'Fridays or Mondays'));
  expect(await alice.approvals()).toHaveLength(1);
});

test('a ruling that only names a folder holds its files until the owner waives it', async () => {
  const { alice, model, tryTwice } = await withFiles();
  await alice.write(FEEDBACK, '- Invoices are in euros');
  const [{ id }] = (await alice.get(`${A}/trust`)).rulings;
  const waive = (waived) => alice.request('PATCH', `${A}/trust`, { json: { waived } });

  expect((await waive({ nothing: true })).status).toBe(400);
  expect((await waive({ [id]: true })).body.rulings).toMatchObject([{ waived: true }]);
  expect(await tryTwice('invoices/march.txt')).toBeUndefined();
  await waive({ [id]: false });
  await alice.write('invoices/april.txt', 'x');

  expect(await tryTwice('invoices/april.txt')).toBe('x');
  expect(model.smallRequests).toEqual([]);
});
