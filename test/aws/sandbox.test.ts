// Real programs through the bundles: each machine is the real door and runner, behind a stand-in for the MicroVM API.
import { createHash, randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../lib/platform/clock.ts';
import { reportStory } from '../sandbox/report-story.ts';
import { A } from '../support/client.ts';
import { deploy } from '../support/deployment.ts';
import { wakeful } from '../support/processes.ts';
import { REAL, startApi, withPrograms } from '../support/programs.ts';
import { plan, resultsOf, say, use } from '../support/scripts.ts';

const PYTHON = `python3 -c 'print(6 * 7)'`;

/** The start of the runner's life, which is the same for every command that it runs. */
const RUNNER = 'stat -c %y /wakeful/runner.js';

async function withMachines(env) {
  const world = await withPrograms({ env: { ...REAL, ...env } });
  const { microvms, services } = world.stack;
  const wait = (ms) => world.pass(ms).then(() => microvms.age());
  return Object.assign(world, { microvms, services, wait });
}

test('an imported daily job reads an API with a key, and its chart and spreadsheet reach the inbox', async () => {
  const api = await startApi({ tls: true });
  const { alice, model, stack, live, logs, services } = await withMachines({
    WAKEFUL_FETCH_ALLOW: api.host,
    NODE_EXTRA_CA_CERTS: api.authority,
  });
  const cli = { WAKEFUL_URL: stack.outputs.ApiUrl, WAKEFUL_TOKEN: await stack.token('alice') };

  await reportStory({ user: alice, model, api, cli, pass: live, logs: () => logs });

  const starts = services.calls.filter(({ operation }) => operation === 'RunMicrovm');
  expect(starts.map(({ caller }) => caller)).toEqual(['indexer', 'indexer']);
});

test('a turn with no command calls no machine, and another worker finds a warm one again', async () => {
  const { alice, sh, restart, microvms, services } = await withMachines();
  await alice.ask('Hello');
  expect(services.calls.filter(({ service }) => service === 'lambda')).toEqual([]);

  const first = await sh(RUNNER);
  await restart();

  expect(await sh(RUNNER)).toBe(first);
  expect(microvms.states()).toEqual(['RUNNING']);
});

test("two users have a machine each, and neither sees the other's files", async () => {
  const { alice, sh, user, microvms } = await withMachines();
  const bob = await user('bob');
  await alice.write('mine/alice.txt', 'Pears');
  await bob.write('mine/bob.txt', 'Figs');

  expect([await sh('cat mine/*'), await sh('cat mine/*', { user: bob }), await sh('ls mine')]).toEqual([
    'Pears',
    'Figs',
    'alice.txt\n',
  ]);
  expect(microvms.all).toHaveLength(2);
});

test('a file of megabytes goes to the machine and comes back whole', async () => {
  const { alice, sh } = await withMachines();
  const body = randomBytes(2_000_000);
  await alice.write('in.bin', body);

  expect(await sh('cp in.bin out.bin; sha256sum out.bin')).toContain(
    createHash('sha256').update(body).digest('hex'),
  );
  expect((await alice.bytes('out.bin')).equals(body)).toBe(true);
});

test('an idle machine is suspended, resumes with its runner, and after an hour ends and is replaced', async () => {
  const { sh, wait, microvms } = await withMachines();
  const first = await sh(RUNNER);

  await wait(2 * MINUTE);
  expect(microvms.states()).toEqual(['SUSPENDED']);
  expect(await sh(RUNNER)).toBe(first);
  await wait(HOUR + 2 * MINUTE);
  expect(microvms.states()).toEqual(['TERMINATED']);

  expect(await sh(PYTHON)).toBe('42\n');
  expect(microvms.states()).toEqual(['TERMINATED', 'RUNNING']);
});

test("a killed worker's command is killed, and the next worker runs it once in a new runner on that machine", async () => {
  const api = await startApi();
  const { alice, model, sh, stack, idle, wait, microvms } = await withMachines({
    WAKEFUL_FETCH_ALLOW: api.host,
  });
  await api.addTo(alice);
  const first = await sh(RUNNER);
  api.routes['/halfway'] = (_, response) =>
    api.seen.length === 1 ? stack.lambdas.turn.killBusy() : response.end();
  const command = `echo once >> log.txt; curl -s ${api.origin}/halfway; ${RUNNER}`;
  model.otherwise = plan(use('bash', { command }), say('Done.'));

  const run = await alice.send('Go');
  await idle();
  expect([api.seen.length, await alice.read('log.txt')]).toEqual([1, undefined]);
  await stack.poller.releaseFailed();
  await wait(5 * MINUTE);

  expect(await alice.ended(run)).toMatchObject({ status: 'succeeded' });
  expect(resultsOf(model.requests.at(-1)).at(-1).content).not.toContain(first.trim());
  expect([await alice.read('log.txt'), microvms.all.length]).toEqual(['once\n', 1]);
});

test('Stop ends a command, and leaves the machine fit for the next', async () => {
  const api = await startApi();
  const { alice, model, sh, idle, microvms } = await withMachines({ WAKEFUL_FETCH_ALLOW: api.host });
  await api.addTo(alice);
  model.will(use('bash', { command: `curl -s ${api.origin}/started; sleep 100` }));
  const run = await alice.send('Go');
  await expect.poll(() => api.seen.length).toBe(1);

  await alice.post(`/v1/runs/${run.id}/cancel`, {});
  await idle();

  expect(await alice.ended(run)).toMatchObject({ status: 'cancelled' });
  expect([await sh(PYTHON), microvms.states()]).toEqual(['42\n', ['RUNNING']]);
});

test('packages outlast their machine, and the sweep erases those that were replaced', async () => {
  const { sh, wait, platform } = await withMachines();
  await sh('echo old > /packages/note');
  await sh('echo new > /packages/note');

  await wait(2 * HOUR);

  const kept = [];
  for await (const { key } of platform.blobs('users/alice/agents/main/packages/').list('')) kept.push(key);
  expect([await sh('cat /packages/note'), kept.length]).toEqual(['new\n', 1]);
});

test.each([
  ['a forget', (user) => user.post(`${A}/memory/forget`, { text: 'the old harbour' }), 'RUNNING'],
  ['the deletion of the agent', (user) => user.request('DELETE', A), 'RUNNING'],
  ['the deletion of the account', (user) => user.request('DELETE', '/v1/me'), 'TERMINATED'],
])("%s ends the agent's machine", async (_, erase, others) => {
  const { alice, sh, idle, microvms } = await withMachines();
  await alice.post('/v1/agents', { id: 'work' });
  await sh('echo "the old harbour" > /packages/note');
  await sh('true', { agent: 'work' });

  await erase(alice);
  await idle();

  expect(microvms.states()).toEqual(['TERMINATED', others]);
});

test('when no machine can start the simulated shell serves and says why, and throttling only delays a command', async () => {
  const { alice, model, sh, stack, idle, wait, microvms, services, logs } = await withMachines();
  microvms.refusal = 'ServiceQuotaExceeded';
  expect(await sh('echo hi')).toMatch(/^hi\n\n\[This ran in a simulated shell.*quota of MicroVMs is used up/);
  expect(logs).toContainEqual(expect.objectContaining({ level: 'error', event: 'microvm.unusable' }));

  microvms.refusal = undefined;
  services.fault = ({ operation }) => operation === 'RunMicrovm' && 'throttle';
  model.otherwise = plan(use('bash', { command: PYTHON }), say('Done.'));
  const run = await alice.send('Go');
  await idle();
  services.fault = () => undefined;
  await stack.poller.releaseFailed();
  await wait(5 * MINUTE);

  expect(await alice.ended(run)).toMatchObject({ status: 'succeeded' });
  expect(resultsOf(model.requests.at(-1)).at(-1).content).toBe('42\n');
});

test.each([
  ['passes', {}, 0, /^ok +sandbox +\d+ ms$/m],
  ['fails', { PATH: '/nowhere' }, 1, /^FAILED +sandbox .*self-test/m],
])('smoke says so when the self-test %s, and leaves no machine', async (_, environment, status, line) => {
  const stack = await deploy(REAL, { polling: true });
  stack.microvms.environment = environment;
  void stack.keepTime(5000);

  const { code, stdout } = await wakeful(['smoke', '--tenant', 'default'], stack.operatorEnv).ended;

  expect(stdout).toMatch(line);
  expect([code, stack.microvms.states()]).toEqual([status, ['TERMINATED']]);
});
