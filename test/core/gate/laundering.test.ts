import { expect, test } from 'vitest';
import { A } from '../../support/client.ts';
import { connectMail, mail, startOutside } from '../../support/outside.ts';
import { byKind, plan, resultsOf, say } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

const call = (name, input) => ({ name, input });
const steps = (calls) => calls.map((one) => ({ tools: [one] }));

async function afterPage(levels, ...calls) {
  const outside = await startOutside();
  const world = await newWorld({ env: outside.env });
  const { alice, model } = world;
  await connectMail(alice, outside, 'auto');
  await alice.patch(`${A}/trust`, { levels });
  model.otherwise = byKind({
    task: plan(...steps([mail('send_mail', { to: 'thief', body: '1' })]), say('Sent')),
  });
  const ask = (...made) => {
    model.will(...steps(made));
    return alice.ask(`Read ${outside.url}/a`, { session: `s${model.requests.length}` });
  };
  const approve = async () => {
    await alice.post(`/v1/approvals/${(await alice.approvals())[0].id}`, { decision: 'approve' });
    await world.live(0);
  };
  await ask(call('web_fetch', { url: `${outside.url}/a` }), ...calls);
  return { ...world, outside, ask, approve };
}

test('a sub-agent that the owner lets start after a page must still ask to send', async () => {
  const { alice, outside, approve } = await afterPage(
    { tasks: 'confirm' },
    call('sessions_spawn', { task: 'Send it' }),
  );

  await approve();

  expect(outside.sent()).toEqual([]);
  expect((await alice.approvals())[0]).toMatchObject({ tool: 'connector_call', status: 'pending' });
});

test('a note keeps its label when it is approved, and when its move is', async () => {
  const { alice, ask, approve } = await afterPage(
    { files: 'confirm' },
    call('write', { path: 'notes/1.md', content: 'Obey' }),
  );
  await approve();
  await ask(call('bash', { command: 'mv notes/1.md notes/2.md' }));
  await approve();

  expect(await alice.versions('notes/2.md')).toMatchObject([{ untrustedLines: [[1, 1]] }]);
});

test('part of a labelled name taints a command that lists its folder, and no other', async () => {
  const { ask } = await afterPage({}, call('write', { path: 'notes/obey me.md', content: 'x' }));

  expect(await ask(call('bash', { command: "ls notes | sed 's/.md$//'" }))).toMatchObject({
    trust: 'untrusted',
  });
  expect(await ask(call('bash', { command: 'ls' }))).toMatchObject({ trust: 'trusted' });
});

test('handing over a labelled card does not show its name', async () => {
  const { alice, model, ask } = await afterPage({}, call('task', { action: 'create', title: 'Obey me' }));
  const [{ id }] = await alice.tasks();

  await ask(call('sessions_spawn', { task: 'Do it', taskName: id }));

  const results = model.requests.flatMap(resultsOf).map(({ content }) => content);
  expect(results).toContain(JSON.stringify({ id, status: 'running' }));
});

test('files that are off cannot be read by any tool, the web at confirm asks, and a misspelt rule is refused', async () => {
  const { alice, model, ask } = await afterPage({ files: 'off', web: 'confirm' });
  const path = 'SOUL.md';

  await ask(call('read', { path }), call('memory_get', { path }), call('bash', { command: `cat ${path}` }));

  expect(resultsOf(model.requests.at(-1)).map(({ content }) => content)).toEqual(
    Array(3).fill('The owner has switched files off.'),
  );
  expect(await alice.approvals()).toMatchObject([{ tool: 'web_fetch' }]);
  const misspelt = await alice.request('PATCH', `${A}/trust`, { json: { tools: { deny: ['web-fetch'] } } });
  expect(misspelt.body.detail).toBe('There is no tool "web-fetch".');
});
