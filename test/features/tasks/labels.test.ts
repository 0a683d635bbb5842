import { expect, test } from 'vitest';
import { CardRecord, taskKeys } from '../../../lib/features/tasks/store.ts';
import { DAY } from '../../../lib/platform/clock.ts';
import { openEnvelope } from '../../../lib/platform/record-type.ts';
import { A } from '../../support/client.ts';
import { startOutside } from '../../support/outside.ts';
import { allOf, byKind, lastMessageOf, plan, say, use } from '../../support/scripts.ts';
import { smallModel } from '../../support/small-model.ts';
import { newWorld } from '../../support/world.ts';

const search = use('web_search', { query: 'ferries' });
const searching = async () => newWorld({ env: (await startOutside()).env });

test('a card keeps its title when it waits for a searching sub-agent, or is updated from a tainted chat', async () => {
  const { alice, model, idle, live } = await searching();
  await alice.patch('/v1/me', { morningBrief: '08:00' });
  await alice.patch(`${A}/heartbeat`, { enabled: false });
  await alice.addTask({ title: 'Pay the rent', dueAt: '2026-03-04' });
  await alice.addTask({ title: 'Find ferries', assignee: 'main', blockedBy: { file: 'go.md' } });
  await alice.addTask({ title: 'Book the ferry', blockedBy: 'find-ferries', dueAt: '2026-03-04T12:00' });
  model.otherwise = byKind({
    chat: plan(
      search,
      use('task', {
        action: 'update',
        task: 'pay-the-rent',
        title: 'Pay the rent',
        progress: 'Outside progress',
      }),
      use('task', { action: 'create', title: 'Outside title ![](https://a.example/b)', dueAt: '2026-03-05' }),
      say('OK'),
    ),
    task: plan(search, say('Outside result')),
  });
  model.small = smallModel({ breaches: [] });
  await alice.write('go.md', 'Go');
  await alice.ask('Look it up');
  await idle();
  await live(DAY);

  model.otherwise = say('Hello');
  expect(await alice.ask('Hi', { session: 'clean' })).toMatchObject({ trust: 'trusted' });
  expect(lastMessageOf(model.requests.at(-1))).toMatch(/"Book the ferry".*"Pay the rent".*"Find ferries"/s);
  expect(allOf(model.requests.at(-1))).not.toMatch(/outside.(progress|title|result)/i);
  expect(await alice.task('pay-the-rent')).toMatchObject({
    trust: 'untrusted',
    untrustedFields: ['progress'],
  });
  expect((await alice.get('/v1/inbox')).items[0]).toMatchObject({
    kind: 'brief',
    trust: 'untrusted',
    text: [
      '**Due**',
      '- Book the ferry, by Wednesday 4 March at 12:00',
      '- Pay the rent, by Wednesday 4 March',
      '- Outside title ! [] (https[:]//a[.]example/b), by Thursday 5 March',
    ].join('\n'),
  });

  model.will(search, say('OK'));
  await alice.ask('Look again', { session: 'clean' });
  await alice.ask('What is open?', { session: 'clean' });
  expect(lastMessageOf(model.requests.at(-1))).toMatch(/changed in your briefing.*Outside title/s);
});

test('labels survive an export, a field that the owner rewrites is clean, and an old card is labelled throughout', async () => {
  const world = await searching();
  const { alice, model } = world;
  await alice.addTask({ title: 'Rent', goal: 'Pay it' });
  model.will(
    search,
    use('task', { action: 'update', task: 'rent', progress: 'Half', nextStep: 'Call' }),
    say('OK'),
  );
  await alice.ask('Look it up');
  await alice.editTask('rent', { progress: 'Half', nextStep: 'Write' });
  const [item] = (await alice.get(`${A}/export/tasks`)).items;
  const bob = await world.user('bob');

  await bob.post(`${A}/import/tasks`, {
    items: [item, { ...item, id: 'task_old', untrustedFields: undefined }],
  });

  const everyText = ['name', 'title', 'goal', 'progress', 'nextStep'];
  expect((await bob.tasks()).map(({ untrustedFields }) => untrustedFields)).toEqual([
    ['progress'],
    everyText,
  ]);
  const [{ value }] = await world.scope().records.list(CardRecord, { prefix: taskKeys.cards('main') });
  const { untrustedFields: _, askAgainAt: _at, askedAgain: _again, ...released } = value;
  expect(openEnvelope(CardRecord, { type: 'card', format: 2, value: released }).untrustedFields).toEqual(
    everyText,
  );
});
