import { explain } from '../../cli/client.ts';
import { makeAgent } from '../../cli/make-agent.ts';
import { print } from '../../cli/print.ts';
import { ApiError, type Checkup, type Client, type Run } from '../../client/index.ts';
import { iso, MINUTE, pause, SECOND } from '../../platform/clock.ts';
import { randomId } from '../../platform/ids.ts';
import { requestCheckup } from '../doctor/index.ts';
import { INDEX_LEASE_MS } from '../memory/index.ts';

/** This wait is under the five minutes after which the sweep would hide a timer that does not work. */
const MAX_WAIT_MS = 4 * MINUTE;

/** After an indexer has crashed, the next one waits for its lease to end. */
const MAX_INDEX_WAIT_MS = INDEX_LEASE_MS + MAX_WAIT_MS;

export interface Check {
  name: string;
  ms: number;
  problem?: string;
  /** What the deployment lacks by its operator's choice. It is no failure. */
  warning?: string;
  /** The warning is of something that the operator did not choose. */
  isRisk?: boolean;
}

/**
 * Checks a deployment, using an agent made for the purpose. With `timers`, the reminder is far enough off for
 * EventBridge Scheduler to be used.
 */
export async function* smoke(client: Client, { timers }: { timers: boolean }): AsyncIterable<Check> {
  const agent = `smoke-${randomId().slice(0, 8)}`;
  let run: Run | undefined;
  const signedIn = await check('sign-in', () => makeAgent(client, { id: agent }));
  yield signedIn;
  if (signedIn.problem) return;

  try {
    yield await check('turn', async () => {
      const { id } = await client.send(agent, { text: 'This is a test. Answer with one word.' });
      await until('The run did not end.', async () => {
        run = await client.call('GET /v1/runs/{id}', { id, query: { wait: 20 } });
        return run.status !== 'queued' && run.status !== 'running';
      });
      if (run?.status !== 'succeeded')
        throw new Error([run?.error?.message, run?.error?.detail].join(' ').trim());
    });
    yield await check('stream', async () => {
      if (!run) throw new Error('There was no run.');
      const types: string[] = [];
      for await (const { type } of client.events(run.id)) types.push(type);
      if (!types.includes('started')) throw new Error(`It gave only: ${types.join(', ')}.`);
    });
    yield await check('search', () => findNote(client, agent));
    yield await check('schedule', () => fireReminder(client, agent, timers));
    yield* checkSandbox(client, agent);
  } finally {
    yield await check('delete', () => eraseAgent(client, agent));
  }
}

async function findNote(client: Client, agent: string): Promise<void> {
  await client.call('PUT /v1/agents/{agent}/files/{path}', {
    agent,
    path: 'memory/smoke.md',
    body: 'The lighthouse is striped.',
  });

  const isIndexed = async () => {
    const { pending, problems } = await client.call('GET /v1/agents/{agent}/memory/status', { agent });
    if (problems.length > 0) throw new Error(problems.join(' '));
    return pending === 0;
  };
  await until('The note was not indexed.', isIndexed, MAX_INDEX_WAIT_MS);

  const { items } = await client.call('GET /v1/agents/{agent}/memory/search', {
    agent,
    query: { q: 'lighthouse' },
  });
  if (items[0]?.path !== 'memory/smoke.md') throw new Error('The note was not found.');
}

async function fireReminder(client: Client, agent: string, timers: boolean): Promise<void> {
  // The card is made only to read the server's clock, by which the reminder is set.
  const { createdAt } = await client.call('POST /v1/agents/{agent}/tasks', {
    agent,
    json: { title: 'Test', status: 'succeeded' },
  });
  const at = iso(Date.parse(createdAt) + (timers ? 25 : 3) * SECOND);
  const { id } = await client.call('POST /v1/agents/{agent}/schedules', {
    agent,
    json: { schedule: { kind: 'at', at }, reminder: 'This is a test.' },
  });

  await until(
    'The reminder did not fire.',
    async () =>
      (await client.call('GET /v1/agents/{agent}/schedules/{id}/runs', { agent, id })).items[0]?.status ===
      'delivered',
  );
}

/** The doctor borrows a runner, which has passed its self-test, and runs a script in it. An app with no shell has no such check. */
async function* checkSandbox(client: Client, agent: string): AsyncIterable<Check> {
  let findings: Checkup['findings'] = [];
  const checked = await check('sandbox', async () => {
    const checkup = await requestCheckup(client, agent, false);
    // A checkup that no worker did has only the finding `server`.
    findings = checkup.findings.filter(({ check }) => ['sandbox', 'server'].includes(check));
  });
  if (findings.length === 0 && !checked.problem) return;

  const said = (wanted: string) =>
    findings
      .flatMap(({ status, message, advice }) => (status === wanted ? [message, advice ?? []].flat() : []))
      .join(' ') || undefined;
  yield { ...checked, problem: checked.problem ?? said('error'), warning: said('warning') };
}

/** If the answer to an earlier attempt was lost, the retry finds no agent, and that counts as success. */
async function eraseAgent(client: Client, agent: string): Promise<void> {
  try {
    await client.call('DELETE /v1/agents/{agent}', { agent });
  } catch (error) {
    if (!(error instanceof ApiError && error.code === 'not_found')) throw error;
  }
}

export async function reportSmoke(checks: AsyncIterable<Check>, options: { json: boolean }): Promise<void> {
  const all: Check[] = [];
  for await (const one of checks) {
    all.push(one);
    const status = one.problem ? 'FAILED' : one.isRisk ? 'WARN' : one.warning ? 'off' : 'ok';
    const line = `${status.padEnd(6)}  ${one.name.padEnd(8)}  ${one.problem ?? one.warning ?? `${one.ms} ms`}`;
    if (!options.json) print(options, one, [line]);
  }
  if (options.json) print(options, { checks: all }, []);
  if (all.some(({ problem }) => problem)) process.exitCode = 1;
}

async function check(name: string, work: () => Promise<void>): Promise<Check> {
  const started = performance.now();
  const problem = await work().then(() => undefined, explain);
  return {
    name,
    ms: Math.round(performance.now() - started),
    problem: problem === '' ? 'It failed.' : problem,
  };
}

async function until(problem: string, test: () => Promise<boolean>, maxWaitMs = MAX_WAIT_MS): Promise<void> {
  for (const deadline = performance.now() + maxWaitMs; !(await test()); await pause(SECOND)) {
    if (performance.now() > deadline) throw new Error(problem);
  }
}
