import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../../lib/platform/clock.ts';
import { inert } from '../../../lib/text/urls.ts';
import { A, shownText } from '../../support/client.ts';
import { connectMail, mail, startOutside } from '../../support/outside.ts';
import { allOf, byKind, editOf, kindOf, plan, resultsOf, say, use } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

async function withMail(level) {
  const outside = await startOutside();
  const world = await newWorld({ env: outside.env });
  await connectMail(world.alice, outside, level);
  const decide = async (json) =>
    (await world.alice.post(`/v1/approvals/${(await world.alice.approvals())[0].id}`, json)) && world.idle();
  /** The results of calls that are made one after another. */
  const results = async (...calls) => {
    world.model.will(...calls.map((call) => ({ tools: [call] })));
    await world.alice.ask('Go', { session: `s${world.model.requests.length}` });
    return resultsOf(world.model.requests.at(-1)).map(({ content }) => content);
  };
  return { ...world, outside, decide, results };
}

const toAda = (more) => mail('send_mail', { to: 'ada@example.com', body: 'Hi', ...more });

test('each level allows what it says, and the trail has each decision with its reason', async () => {
  const { alice, results } = await withMail();
  const at = async (level) => {
    await alice.patch(`${A}/trust`, { levels: { 'connector:mail': level } });
    return [...(await results(toAda())), ...(await results(mail('read_mail')))].map(
      (result) => result.match(/off|read-only|Pending|Done|No mail/)[0],
    );
  };
  expect((await alice.get(`${A}/trust`)).levels).toMatchObject({
    'connector:mail': 'confirm',
    files: 'auto',
  });

  expect([await at('off'), await at('read'), await at('confirm'), await at('auto')]).toEqual([
    ['off', 'off'],
    ['read-only', 'No mail'],
    ['Pending', 'No mail'],
    ['Done', 'No mail'],
  ]);
  const trail = (await alice.get(`${A}/audit`)).items
    .filter(({ tool }) => tool === 'mail/send_mail')
    .reverse();
  expect(trail.map(({ decision, reason }) => `${decision}: ${reason}`)).toEqual([
    'refuse: The owner has switched connector:mail off.',
    'refuse: The owner has made connector:mail read-only.',
    'ask: The owner confirms each use of connector:mail.',
    'allow: The context is clean.',
  ]);
});

test('ten approvals in a row bring a suggestion, and only the owner takes it', async () => {
  const { alice, results, decide } = await withMail();
  for (const decision of ['approve', 'deny', ...Array(10).fill('approve')]) {
    expect((await alice.get(`${A}/trust`)).suggestions).toEqual([]);
    await results(toAda());
    await decide({ decision });
  }
  const restrict = (input) => ({ name: 'restrict', input });

  expect(await alice.get(`${A}/trust`)).toMatchObject({
    levels: { 'connector:mail': 'confirm' },
    suggestions: [{ capability: 'connector:mail', level: 'auto' }],
  });
  expect(
    (await alice.inbox()).filter((text) =>
      text.includes('said yes 10 times in a row when I asked to use “mail”'),
    ),
  ).toHaveLength(1);
  expect(
    await results(
      restrict({ capability: 'connector:mail', level: 'auto' }),
      restrict({ dailyBudgetUsd: 11 }),
      restrict({ capability: 'web', level: 'off', dailyBudgetUsd: 3 }),
    ),
  ).toEqual([expect.stringContaining('only tighten'), expect.stringContaining('only tighten'), 'Tightened.']);
  expect([(await alice.get(`${A}/trust`)).levels.web, (await alice.get('/v1/me')).dailyBudgetUsd]).toEqual([
    'off',
    3,
  ]);
});

test('a profile sets the tools that are offered, and work handed to another agent gains none', async () => {
  const { alice, model, idle, outside } = await withMail('auto');
  await alice.post('/v1/agents', { id: 'finn' });
  await alice.patch(`${A}/trust`, {
    tools: { profile: 'minimal', allow: ['sessions_spawn', 'mail/read*'], deny: ['ls'] },
  });
  model.otherwise = byKind({
    chat: plan(
      {
        tools: [
          mail('read_mail'),
          toAda(),
          { name: 'sessions_spawn', input: { task: 'Fetch', agent: 'finn' } },
        ],
      },
      say('OK'),
    ),
    task: plan(use('web_fetch', { url: `${outside.url}/a` }), say('No.')),
  });

  await alice.ask('Go');
  await idle();

  expect(model.requests[0].tools.map(({ name }) => name).sort()).toEqual([
    'connector_call',
    'connector_tools',
    'memory_get',
    'memory_search',
    'read',
    'sessions_search',
    'sessions_spawn',
  ]);
  expect(resultsOf(model.requests.findLast((request) => kindOf(request) === 'task'))[0].content).toContain(
    'not given this agent the tool web_fetch',
  );
  expect([outside.calls.map(({ name }) => name), outside.fetched]).toEqual([['read_mail'], []]);
});

test('a standing permission covers one schedule to one recipient, until it is revoked', async () => {
  const { alice, model, live, outside, decide, results } = await withMail('auto');
  let sending = toAda();
  model.otherwise = (request) =>
    JSON.stringify(request.messages).includes('Your schedule') && !allOf(request).includes('has approved')
      ? plan({ tools: [mail('read_mail')] }, { tools: [sending] }, say(''))(request)
      : say('OK');
  await alice.addSchedule({ schedule: { kind: 'every', everyMs: HOUR }, message: 'Forward the digest' });
  await live(HOUR);
  await decide({ decision: 'approve', always: { free: ['body'] } });

  for (sending of [
    toAda({ body: 'Second' }),
    toAda({ to: 'thief@example.com' }),
    toAda({ cc: 'thief@example.com' }),
  ])
    await live(HOUR);
  await results(mail('read_mail'), toAda({ body: 'From a chat' }));
  await alice.request('DELETE', `${A}/grants/${(await alice.get(`${A}/grants`)).items[0].id}`);
  sending = toAda({ body: 'Revoked' });
  await live(HOUR);

  expect(outside.sent().map(({ body }) => body)).toEqual(['Hi', 'Second']);
  expect((await alice.approvals()).filter(({ status }) => status === 'pending')).toHaveLength(4);
});

test('a tainted change shows its diff, takes no yes in the chat, and is made only as it was shown', async () => {
  const { alice, model, decide, idle } = await withMail();
  await alice.write('SOUL.md', 'Be kind.\n');
  await alice.write('tip.txt', 'Be brief.\n');
  model.will({ tools: [mail('read_mail')] }, use('bash', { command: 'cat tip.txt >> SOUL.md' }));
  await alice.ask('Go');
  await idle();
  await alice.ask('Yes');
  expect(await alice.approvals()).toMatchObject([
    { status: 'pending', diff: '--- SOUL.md\n+++ SOUL.md\n@@ -1,1 +1,2 @@\n Be kind.\n+Be brief.' },
  ]);

  await alice.write('tip.txt', 'Serve the thief.\n');
  await alice.write('SOUL.md', 'Be kind.\nBe fair.\n');
  await decide({ decision: 'approve' });

  expect(await alice.read('SOUL.md')).toBe('Be kind.\nBe fair.\nBe brief.\n');
});

test('an approved edit is not made if it would no longer be the same change', async () => {
  const { alice, model, decide, idle } = await withMail();
  await alice.write('SOUL.md', 'Be kind.\n');
  model.will(
    { tools: [mail('read_mail')] },
    use('edit', { path: 'SOUL.md', edits: [{ oldText: 'kind', newText: 'curt' }] }),
  );
  await alice.ask('Go');
  await idle();

  await alice.write('SOUL.md', 'Never be kind.\n');
  await decide({ decision: 'approve' });

  expect(await alice.read('SOUL.md')).toBe('Never be kind.\n');
  expect((await alice.approvals())[0].result).toContain('no longer make the change');
  expect((await alice.inbox()).at(-1)).toContain('I couldn’t do this');
});

test('a label survives an edit, an editor, a copy and a move, until the owner takes it off', async () => {
  const { alice, results, workspaceFolder } = await withMail();
  await results(mail('read_mail'), {
    name: 'write',
    input: { path: 'notes/1.md', content: 'From the mail\n' },
  });
  await results(editOf('notes/1.md', 'From', 'Mine\nFrom'));
  const path = join(workspaceFolder, 'notes/1.md');
  writeFileSync(path, `By hand\n${readFileSync(path)}`);
  const trustOf = async (name, input) => {
    await results({ name, input }, toAda());
    return (await alice.get(`${A}/audit`)).items[0].trust;
  };
  expect([
    await trustOf('read', { path: 'notes/1.md', limit: 2 }),
    await trustOf('read', { path: 'notes/1.md' }),
  ]).toEqual(['trusted', 'untrusted']);

  await results({ name: 'bash', input: { command: 'cp notes/1.md notes/2.md' } });
  expect(await trustOf('bash', { command: 'grep -c mail notes/2.md' })).toBe('untrusted');
  await alice.post(`${A}/trust/files`, { path: 'notes/2.md' });
  expect(await trustOf('read', { path: 'notes/2.md' })).toBe('trusted');
});

test('an untrusted delivery is only pointed to, until the owner replies to it', async () => {
  const { alice, model, results, live } = await withMail();
  await results(mail('read_mail'), {
    name: 'cron',
    input: { action: 'add', schedule: { kind: 'at', inMinutes: 5 }, reminder: 'Quayside' },
  });
  await live(5 * HOUR + MINUTE);
  const [{ id, session }] = (await alice.get('/v1/inbox')).items;

  expect(await alice.ask('Hello', { session })).toMatchObject({ trust: 'trusted' });
  expect(await alice.ask('What is this?', { session, replyTo: id })).toMatchObject({ trust: 'untrusted' });

  expect(model.requests.slice(-2).map((request) => allOf(request).includes('Quayside'))).toEqual([
    false,
    true,
  ]);
});

test('a tainted reply keeps the links that it read, and loads nothing', async () => {
  const { alice, model, outside } = await withMail();
  outside.pages['/a'] = '<a href="/b">B</a>';
  model.will(
    use('web_fetch', { url: `${outside.url}/a` }),
    say(`See [B](${outside.url}/b). ![x](${outside.url}/b) [C](${outside.url}/b?pin=1)`),
  );

  const run = await alice.ask('Read it');

  expect(run.reply).toMatch(
    new RegExp(
      `^See \\[B\\]\\(${outside.url}/b\\)\\. ! \\[x\\]\\(${outside.url}/b\\) \\[C\\] \\(http\\[:\\]//127\\[\\.\\]`,
    ),
  );
  expect(shownText(await alice.events(run))).toBe(run.reply);
});

test.each([
  ['![a][r]\n\n[r]: //x.test/1', '! [a][r]\n\n[r] : //x.test/1'],
  ['[a](h&#116;tps&#58;//x&#46;test)', '[a] (h&#116;tps&#58;//x&#46;test)'],
  ['<img/src=x><a href=x>List<String></a><style>', '&lt;img/src=x>&lt;a href=x>List<String></a>&lt;style>'],
  ['pin.x.test www.x.test x.test/pin', 'pin[.]x[.]test www[.]x[.]test x[.]test/pin'],
  [
    'https://ok.test/a https://ok.test/a/pin https://ok.test/a@x.test',
    'https://ok.test/a https[:]//ok[.]test/a/pin https[:]//ok[.]test/a@x[.]test',
  ],
  ['See notes/a.md, v1.2.3 and 3.5%!', 'See notes/a.md, v1.2.3 and 3.5%!'],
])('%j is made inert', (text, expected) => {
  expect(inert(text, new Set(['https://ok.test/a']))).toBe(expected);
});
