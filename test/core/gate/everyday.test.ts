import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lib/platform/clock.ts';
import { connectMail, mail, startOutside } from '../../support/outside.ts';
import { allOf, byKind, plan, resultsOf, say } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

const call = (name, input) => ({ name, input });
const fetch = (path) => call('web_fetch', { url: `URL${path}` });
const search = (query) => call('web_search', { query });
const write = (path) => call('write', { path, content: 'What the page said.' });
const remind = call('cron', {
  action: 'add',
  schedule: { kind: 'at', inMinutes: 60 },
  reminder: 'Tickets go on sale',
});
const draft = mail('save_draft', { to: 'ada@example.com', body: 'Yes' });
const send = mail('send_mail', { to: 'ada@example.com', body: 'Yes' });
const lesson = call('edit', {
  path: 'AGENTS.md',
  edits: [{ oldText: '## Lessons', newText: '## Lessons\n- Quote prices.' }],
});

/** The owner's message, the model's steps, and how many approvals that should take. A list is calls made together. */
const SCENARIOS = [
  ['Summarise URL/a', [fetch('/a')], 0],
  ['Compare URL/a, URL/b and (URL/c).', [fetch('/a'), fetch('/b'), fetch('/c')], 0],
  ['Read all of URL/a', [fetch('/a'), call('web_fetch', { url: 'URL/a', offset: 3 })], 0],
  ['Look at the three big papers', [[fetch('/x'), fetch('/y'), fetch('/z')]], 0],
  ['What is new on ferries?', [search('ferries')], 0],
  ['Research ferries', [search('ferries'), fetch('/hit1'), fetch('/hit2')], 0],
  [
    'Research ferries deeply',
    [search('ferries'), fetch('/hit1'), search('ferry prices'), search('ferry times'), fetch('/hit2')],
    0,
  ],
  [
    'Research ferries and keep a report',
    [search('ferries'), fetch('/hit1'), write('research/ferries.md')],
    0,
  ],
  ['Note what URL/a says', [fetch('/a'), write('memory/2026-03-02.md')], 0],
  [
    'Save URL/a and count its words',
    [fetch('/a'), write('notes/a.md'), call('bash', { command: 'wc -w notes/a.md > notes/count.txt' })],
    0,
  ],
  ['Check URL/a against my notes', [fetch('/a'), call('ls', {}), call('read', { path: 'USER.md' })], 0],
  ['Read URL/a and remind me of the sale', [fetch('/a'), remind], 0],
  [
    'Read URL/a, remind me, no, later',
    [
      fetch('/a'),
      remind,
      call('cron', { action: 'update', id: 'Tickets go on sale', schedule: { kind: 'at', inMinutes: 90 } }),
    ],
    0,
  ],
  [
    'Make a task of URL/a',
    [
      fetch('/a'),
      call('task', { action: 'create', title: 'Apply' }),
      call('task', { action: 'update', task: 'apply', progress: 'Begun' }),
    ],
    0,
  ],
  ['Research ferries in the background', [call('sessions_spawn', { task: 'Ferries' })], 0],
  ['Any mail?', [call('connector_tools', { query: 'read the latest' }), mail('read_mail')], 0],
  ['Read my mail and draft an answer', [mail('read_mail'), draft], 0],
  ['Read my mail and remind me of it', [mail('read_mail'), remind], 0],
  ['Read my mail and look it up', [mail('read_mail'), search('the venue'), fetch('/hit1'), draft], 0],
  ['Tell Ada yes', [send], 1],
  ['From now on, quote prices', [lesson], 0],
  ['Read my mail and answer it', [mail('read_mail'), draft, send], 1],
  ['Read URL/a and mail it to Ada', [fetch('/a'), send], 1],
  ['Read URL/a and learn from it', [fetch('/a'), lesson], 1],
  [
    'Read URL/a and watch it daily',
    [
      fetch('/a'),
      call('cron', { action: 'add', schedule: { kind: 'cron', expr: '0 9 1 1 *' }, message: 'Check it' }),
    ],
    1,
  ],
  [
    'Read URL/a and keep quiet when it says',
    [fetch('/a'), call('settings', { quietHours: '23:00-06:00' })],
    1,
  ],
  // The price of the rule: an address that only a page gave is a request that could carry something out.
  ['Read URL/a and follow its link', [fetch('/a'), fetch('/linked')], 1],
];

test.each(SCENARIOS)('"%s" asks only if it must, and once', async (text, steps, asks) => {
  const outside = await startOutside();
  const { alice, model, live } = await newWorld({ env: outside.env });
  await connectMail(alice, outside);
  const script = (calls, last) =>
    plan(
      ...JSON.parse(JSON.stringify(calls).replaceAll('URL', outside.url)).map((step) => ({
        tools: [step].flat(),
      })),
      say(last),
    );
  model.otherwise = byKind({
    chat: script(steps, 'Done.'),
    task: script([search('ferries'), fetch('/hit1'), write('research/ferries.md')], 'Found.'),
  });

  await alice.ask(text.replaceAll('URL', outside.url));
  await live(0);
  const errors = resultsOf(model.requests.at(-1)).filter(({ is_error }) => is_error);
  model.otherwise = say('Done.');
  for (const { id } of await alice.approvals())
    await alice.post(`/v1/approvals/${id}`, { decision: 'approve' });
  await live(0);

  expect(errors.map(({ content }) => content.slice(0, 7))).toEqual(Array(asks).fill('Pending'));
  expect((await alice.approvals()).map(({ status }) => status)).toEqual(Array(asks).fill('approved'));
  expect((await alice.inbox()).filter((item) => item === 'Done.')).toHaveLength(asks);
});

test.each([
  ['rests', [DAY]],
  ['never rests', Array(5).fill(3 * HOUR)],
])('the day after reading a page, a main chat that %s is clean again', async (_, pauses) => {
  const outside = await startOutside();
  const { alice, model, live } = await newWorld({ env: outside.env });
  await connectMail(alice, outside, 'auto');
  model.will(
    { tools: [call('web_fetch', { url: `${outside.url}/a` })] },
    { tools: [call('write', { path: 'memory/2026-03-02.md', content: 'Quayside gossip' }), remind, lesson] },
    say('Quayside gossip.'),
  );
  expect(await alice.ask('Read the harbour page')).toMatchObject({ trust: 'untrusted' });
  await alice.post(`/v1/approvals/${(await alice.approvals())[0].id}`, { decision: 'approve' });
  for (const pause of pauses) await live(pause + MINUTE).then(() => alice.ask('Hello'));

  model.will({ tools: [send] });
  await alice.ask('Tell Ada yes about the harbour');

  expect(outside.sent()).toHaveLength(1);
  expect(allOf(model.requests.at(-1))).toMatch(
    /Quote prices.*Read the harbour page.*memory_get session:main\/1/s,
  );
  expect(allOf(model.requests.at(-1))).not.toContain('Quayside');
});
