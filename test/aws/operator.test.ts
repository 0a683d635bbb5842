import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { SQS } from '@aws-sdk/client-sqs';
import { expect, test } from 'vitest';
import { changedKey } from '../../lib/core/workspace/change-log.ts';
import { HOUR, iso, MINUTE } from '../../lib/platform/clock.ts';
import { remove } from '../../lib/platform/record-type.ts';
import { createResources } from '../support/aws-resources.ts';
import { A, clientOf } from '../support/client.ts';
import { deploy } from '../support/deployment.ts';
import { wakeful } from '../support/processes.ts';
import { seeded } from '../support/seeded.ts';
import { reading } from '../support/small-model.ts';
import { newWorld } from '../support/world.ts';

const PASSWORD = 'Correct-horse-9';

function operatorOf(stack) {
  const run = (...args) => wakeful(args, { ...stack.operatorEnv, PASSWORD }).ended;
  const admin = async (...args) => {
    const { code, stdout, stderr } = await run('admin', '--json', ...args);
    expect([code, stderr]).toEqual([0, '']);
    return args[0] === 'sign-in' ? stdout.trim() : JSON.parse(stdout);
  };
  const enrol = async (email) => {
    await admin('add', email, '--password-from', 'PASSWORD');
    return clientOf(stack.fetcher, await admin('sign-in', email, '--password-from', 'PASSWORD'));
  };
  return { run, admin, enrol };
}

/**
 * Throttles, fails or loses 3% of the calls, doubles each ring, and kills at random. No function is killed twice: the
 * order of the calls varies, and enough kills in a row would outlast any patience.
 */
function unsettle({ services, lambdas, poller }) {
  const random = seeded(1);
  const killed = new Set();
  services.fault = ({ caller, service, method }) => {
    // A timer that fails is left to the sweep, and that is just what smoke is meant to report.
    if (caller === 'schedule') return undefined;
    // The indexer dies at its worst moment: while it publishes, with the lease in its hand.
    const dies = caller === 'indexer' ? service === 's3' && method === 'PUT' : random() < 0.01;
    if (dies && !killed.has(caller) && lambdas[caller].killBusy() > 0) killed.add(caller);
    return ['throttle', 'fail', 'lose'].find(() => random() < 0.01);
  };
  poller.doubles = () => true;
  return killed;
}

async function expectSmokeToPass(stack) {
  const { run, admin } = operatorOf(stack);
  void stack.keepTime(5000);

  const { code, stdout } = await run('smoke', '--tenant', 'default');

  expect(
    stdout
      .replace(/ +\d+ ms/g, '')
      .trim()
      .split('\n'),
  ).toEqual([
    expect.stringMatching(/^WARN +quota .*at most 10 functions.*ask for 300 or more/),
    ...['sign-in', 'turn', 'stream', 'search', 'schedule'].map((name) => `ok      ${name}`),
    expect.stringMatching(/^off +sandbox .*add `"sandbox": \{\}` to the tenant's settings/),
    'ok      delete',
  ]);
  expect(code).toBe(0);
  expect((await admin('users')).items).toEqual([]);
}

test('smoke passes as a temporary user', async () => {
  await expectSmokeToPass(await deploy({}, { polling: true }));
});

test('smoke passes through faults and kills, and waits out the lease of a dead indexer', async () => {
  const stack = await deploy({}, { polling: true });
  const killed = unsettle(stack);

  await expectSmokeToPass(stack);

  expect(killed).toContain('indexer');
});

test('a user is added, listed with their spending, suspended and erased', async () => {
  const stack = await deploy({}, { polling: true });
  const { run, admin, enrol } = operatorOf(stack);
  const user = await enrol('a@example.com');
  await user.ask('Hello');
  const status = () => {
    stack.lambdas.api.recycle();
    return user.request('GET', '/v1/me').then(({ status, body }) => body.code ?? status);
  };

  const [listed] = (await admin('usage')).items;
  expect(listed).toMatchObject({
    email: 'a@example.com',
    monthUsd: (await user.get('/v1/usage')).month.costUsd,
  });
  expect(listed.monthUsd).toBeGreaterThan(0);
  await stack.poller.idle();
  await admin('suspend', 'a@example.com');
  expect(await status()).toBe('suspended');
  await admin('unsuspend', listed.id);
  expect(await status()).toBe(200);
  expect((await run('admin', 'delete', 'a@example.com')).stderr).toContain('--yes');
  await admin('delete', 'a@example.com', '--yes');
  expect(await status()).toBe('suspended');
  expect((await admin('users')).items).toEqual([]);
});

test('during a pause chat and a reminder go on, and a schedule that calls the model waits for its end', async () => {
  const { alice, stack, clock, pass } = await newWorld();
  const { admin } = operatorOf(stack);
  const schedule = { kind: 'at', at: iso(clock.now() + 3 * MINUTE) };
  await alice.addSchedule({ schedule, reminder: 'Tea' });
  await alice.addSchedule({ schedule, message: 'Say OK', deliver: 'reply' });

  await admin('pause');
  await pass(10 * MINUTE);
  expect(await alice.ask('Hello')).toMatchObject({ status: 'succeeded' });
  expect(await alice.inbox()).toEqual(['Tea']);
  await admin('resume');
  await pass(MINUTE);

  expect(await alice.inbox()).toEqual(['Tea', 'OK']);
});

test('a refresh has the HEARTBEAT.md of an agent with nothing pending read, once', async () => {
  const { alice, stack, model, live, scope } = await newWorld();
  const { admin } = operatorOf(stack);
  model.small = reading();
  await alice.write('HEARTBEAT.md', '- Look at the tide');
  await scope().records.commit([remove(changedKey('main'))]);
  await live(5 * MINUTE);
  expect(model.smallRequests).toEqual([]);

  for (const _ of ['first', 'second']) {
    expect(await admin('refresh')).toEqual({ agents: 1 });
    await live(5 * MINUTE);
  }

  expect(model.smallRequests).toHaveLength(1);
});

test('a ring that failed five times is listed, and a redrive gets its message answered', async () => {
  const stack = await deploy();
  const { admin } = operatorOf(stack);
  const alice = await stack.user('alice');
  const run = await alice.send('Hello');
  const [sqs, QueueUrl] = [new SQS(), stack.variables.WAKEFUL_CHAT_QUEUE_URL];
  for (let delivery = 0; delivery < 6; delivery++)
    await sqs.receiveMessage({ QueueUrl, VisibilityTimeout: 0 });

  expect((await admin('dead-letters')).items).toMatchObject([{ ring: { user: 'alice', session: 'main' } }]);
  await admin('dead-letters', '--redrive');
  await stack.poller.idle();

  expect(await alice.get(`/v1/runs/${run.id}`)).toMatchObject({ status: 'succeeded' });
  expect((await admin('dead-letters')).items).toEqual([]);
});

test('a restore puts back lost rows, and leaves alone whoever has erased something since', async () => {
  const stack = await deploy({ WAKEFUL_EMBEDDINGS: 'off' }, { polling: true });
  const { admin } = operatorOf(stack);
  const [alice, bob] = [await stack.user('alice'), await stack.user('bob')];
  const [dynamo, TableName] = [new DynamoDB(), stack.variables.WAKEFUL_TABLE];
  await alice.addTask({ title: 'Renew the passport' });
  await bob.ask('I live in Zanzibar');
  await stack.poller.idle();
  const [copy, takenAt] = [(await createResources()).WAKEFUL_TABLE, Date.now()];
  const { Items } = await dynamo.scan({ TableName });
  for (const Item of Items) await dynamo.putItem({ TableName: copy, Item });
  await bob.post(`${A}/memory/forget`, { text: 'Zanzibar' });
  await stack.poller.idle();
  for (const { pk, sk } of Items.filter(({ pk }) => pk.S.endsWith('alice')))
    await dynamo.deleteItem({ TableName, Key: { pk, sk } });

  const { items } = await admin('restore', '--from', copy, '--at', iso(takenAt), '--yes');

  expect(items.filter(({ erasedAt }) => erasedAt < takenAt + HOUR)).toMatchObject([{ id: 'bob' }]);
  expect(await alice.tasks()).toMatchObject([{ title: 'Renew the passport' }]);
  expect((await bob.history()).join()).not.toContain('Zanzibar');
});
