// The adapter and the real door and runner, without the bundles. The calls are held to the policy of the `turn` function.
import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openAwsPlatform } from '../../lib/platform/aws/aws-platform.ts';
import { HOUR, MINUTE, SECOND, SimulatedClock } from '../../lib/platform/clock.ts';
import { derivedId } from '../../lib/platform/ids.ts';
import { RunnerClient, RunnerLost } from '../../lib/platform/sandbox/runner-client.ts';
import { SandboxUnavailable } from '../../lib/platform/sandbox/sandbox.ts';
import { offline } from '../rehearsal/rehearsal.ts';
import { lint } from '../rehearsal/template.ts';
import { assembly, deploy, sandboxAssembly } from '../support/deployment.ts';
import { MONDAY } from '../support/storage.ts';

const MAIN = { user: 'alice', agent: 'main', generation: '1' };

async function run({ stream }, text) {
  const limits = { ms: 2 * MINUTE, memoryMb: 512, processes: 32 };
  const command = { text, variables: {}, links: [], required: [], watchedFolders: [], limits };
  const ran = await (await RunnerClient.open(stream)).run(command, () => undefined);
  return ran.stdout + ran.stderr;
}

async function newPool() {
  const clock = new SimulatedClock(MONDAY);
  const stack = await deploy({ WAKEFUL_SANDBOX: 'auto' }, { clock });
  for (const [name, value] of Object.entries(offline(stack.services.url, 'turn'))) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  // Each call has a platform of its own, as if another worker made it.
  const worker = () => openAwsPlatform(stack.variables, () => undefined, clock);
  const borrow = (owner = MAIN, signal = new AbortController().signal) =>
    worker().sandbox.borrow(owner, signal);
  return {
    ...{ worker, borrow, microvms: stack.microvms, services: stack.services },
    row: () => worker().table.get(`microvms/${derivedId('alice')}`, 'machines'),
    async use(owner = MAIN) {
      const loan = await borrow(owner);
      const output = await run(loan, 'echo hello');
      await loan.end({ keep: true });
      expect(output).toBe('hello\n');
    },
    async wait(ms) {
      clock.moveTo(clock.now() + ms);
      await stack.microvms.age();
    },
  };
}

test('the sandbox adds a closed network and an image with no role, and passes cdk-nag and cfn-lint', async () => {
  const stack = await sandboxAssembly();
  const added = Object.entries(stack.template.Resources).filter(([id]) => !assembly().template.Resources[id]);
  const propertiesOf = (type) => stack.resources(type).map(({ Properties }) => Properties);

  expect([lint(stack), stack.validation.pluginReports]).toEqual(['0', []]);
  expect([...new Set(added.map(([, { Type }]) => Type.slice(5)))].sort()).toEqual([
    ...['EC2::SecurityGroup', 'EC2::Subnet', 'EC2::VPC', 'IAM::Policy', 'IAM::Role'],
    ...['Lambda::MicrovmImage', 'Lambda::NetworkConnector', 'Logs::LogGroup'],
  ]);
  expect(propertiesOf('EC2::VPC')).toMatchObject([{ EnableDnsSupport: false }]);
  expect(propertiesOf('EC2::SecurityGroup')).toMatchObject([
    { SecurityGroupEgress: [{ CidrIp: '127.0.0.1/32' }] },
  ]);
  expect(readdirSync(stack.image.folder)).toEqual(
    expect.arrayContaining(['Dockerfile', 'door.js', 'runner.js']),
  );
  expect(JSON.stringify(assembly().template)).not.toMatch(/microvm|connector/i);
});

test('only the workers may start a machine, and only what erases an agent may end one', async () => {
  const { grants } = await deploy({ WAKEFUL_SANDBOX: 'auto' });
  const whoMay = (wanted) =>
    Object.keys(grants)
      .filter((name) => grants[name].some(({ action }) => action === `lambda:${wanted}`))
      .sort();

  expect(whoMay('RunMicrovm')).toEqual(['indexer', 'turn']);
  expect(whoMay('CreateMicrovmAuthToken')).toEqual(['indexer', 'turn']);
  expect(whoMay('TerminateMicrovm')).toEqual(['api', 'heartbeat', 'indexer', 'turn']);
});

test('the offer names the tools of the image, and calls nothing', async () => {
  const { worker, services } = await newPool();

  const { toolset } = await worker().sandbox.offer();

  expect(toolset.programs).toEqual(expect.arrayContaining(['python', 'python3', 'node', 'git', 'jq', 'rg']));
  expect(toolset.pythonModules).toEqual(expect.arrayContaining(['pandas', 'docx', 'PIL', 'yaml']));
  expect(services.calls).toEqual([]);
});

test("a machine serves one generation of one user's agent, and its endpoint wants a token", async () => {
  const { use, microvms } = await newPool();

  for (const other of [{}, {}, { agent: 'work' }, { user: 'bob' }, { generation: '2' }])
    await use({ ...MAIN, ...other });

  expect(microvms.states()).toEqual(['TERMINATED', 'RUNNING', 'RUNNING', 'RUNNING']);
  expect(microvms.all.map(({ requests }) => requests.filter((one) => one.includes('runner')).length)).toEqual(
    [2, 1, 1, 1],
  );
  expect((await fetch(`${microvms.all[1].endpoint}/awake`)).status).toBe(403);
  await microvms.all[1].hook('validate');
});

test("a user's fourth command waits for one of three to end, while another user's starts", async () => {
  const { borrow, use, microvms } = await newPool();
  const [first, ...others] = await Promise.all([borrow(), borrow(), borrow()]);
  const stop = new AbortController();
  const cancelled = borrow(MAIN, stop.signal).catch((error) => error);
  let fourth;
  const waiting = borrow().then((loan) => {
    fourth = loan;
  });

  await use({ ...MAIN, user: 'bob' });
  stop.abort(new Error('Stopped.'));
  expect([fourth, (await cancelled).message]).toEqual([undefined, 'Stopped.']);
  await first.end({ keep: true });
  await waiting;

  expect(await run(fourth, 'echo fourth')).toBe('fourth\n');
  expect(microvms.all).toHaveLength(4);
  await Promise.all([fourth, ...others].map((loan) => loan.end({ keep: false })));
});

test('a quiet command outlasts the lease and the idle policy, because its worker keeps both going', async () => {
  const { borrow, use, wait, microvms } = await newPool();
  const loan = await borrow();
  const realTime = setInterval(wait, SECOND, SECOND);
  onTestFinished(() => clearInterval(realTime));

  expect(await run(loan, 'sleep 70; echo awake')).toBe('awake\n');
  await use();
  await loan.end({ keep: true });

  expect(microvms.all.map(({ hooks }) => hooks)).toEqual(Array(2).fill(['ready', 'run']));
});

test('a start whose answer is lost is an outage, and the next try gets that same machine', async () => {
  const { borrow, use, microvms, services } = await newPool();

  for (const fault of ['throttle', 'lose']) {
    services.fault = ({ operation }) => operation === 'RunMicrovm' && fault;
    await expect(borrow()).rejects.toMatchObject({ code: 'unavailable' });
  }
  services.fault = () => undefined;
  await use();

  expect(microvms.states()).toEqual(['RUNNING']);
});

test('a machine that has ended by itself is replaced, and so is one that could not outlive a command', async () => {
  const { use, wait, microvms } = await newPool();
  await use();

  microvms.all[0].terminate('The host failed.');
  await use();
  for (let age = 0; age < 7.5 * HOUR; age += 45 * MINUTE) await wait(45 * MINUTE).then(() => use());
  expect(microvms.states()).toEqual(['TERMINATED', 'RUNNING']);
  await wait(16 * MINUTE);
  await use();

  expect(microvms.states()).toEqual(['TERMINATED', 'TERMINATED', 'RUNNING']);
});

test.each([
  ['the quota is used up', { refusal: 'ServiceQuotaExceeded' }, /quota of MicroVMs is used up\.$/],
  ['bubblewrap cannot run', { environment: { PATH: '/nowhere' } }, /self-test.*bwrap/],
  [
    'the door does not start',
    { environment: { WAKEFUL_SANDBOX_DISK_MB: 'big' } },
    /ended. The application exited/,
  ],
  ['it is given the internet', { opensInternet: true }, /a way to the internet/],
])('if %s the sandbox is unavailable, and nothing is left', async (_, trouble, reason) => {
  const { borrow, row, microvms } = await newPool();
  Object.assign(microvms, trouble);

  const error = await borrow().catch((thrown) => thrown);

  expect(error).toBeInstanceOf(SandboxUnavailable);
  expect(error.message).toMatch(reason);
  expect([microvms.states().filter((state) => state !== 'TERMINATED'), await row()]).toEqual([[], undefined]);
});

test("a wipe ends an agent's machines, idle or at work, and is finished by a second try after an outage", async () => {
  const { worker, borrow, use, row, microvms, services } = await newPool();
  const loan = await borrow();
  const running = run(loan, 'sleep 60').catch((error) => error);
  await use();
  await use({ ...MAIN, agent: 'work' });

  services.fault = ({ operation }) => operation === 'TerminateMicrovm' && 'fail';
  await expect(worker().sandbox.wipe(MAIN)).rejects.toMatchObject({ code: 'unavailable' });
  services.fault = () => undefined;
  await worker().sandbox.wipe(MAIN);

  expect(microvms.states()).toEqual(['TERMINATED', 'TERMINATED', 'RUNNING']);
  expect(await running).toBeInstanceOf(RunnerLost);
  await loan.end({ keep: true });
  await worker().sandbox.wipe({ ...MAIN, agent: 'work' });
  expect(await row()).toBeUndefined();
});

test('a machine that was starting during a wipe is ended before anything is sent to it', async () => {
  const { worker, borrow, microvms } = await newPool();
  const start = microvms.RunMicrovm.bind(microvms);
  microvms.RunMicrovm = (input) =>
    worker()
      .sandbox.wipe(MAIN)
      .then(() => start(input));

  await expect(borrow()).rejects.toThrow('wiped while it was starting');

  expect(microvms.all).toMatchObject([{ state: 'TERMINATED', requests: [] }]);
});
