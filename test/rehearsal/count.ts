// Counts what a tenant and its users ask of AWS, and prints it as JSON for bench/cost.ts.
import { DynamoDB, paginateScan } from '@aws-sdk/client-dynamodb';
import { S3 } from '@aws-sdk/client-s3';
import { DAY, HOUR, MINUTE, SimulatedClock } from '../../lib/platform/clock.ts';
import { armedTimers } from '../support/scheduler.ts';
import { timeToModel } from './round-trips.ts';
import { standalone } from './standalone.ts';

const A = '/v1/agents/main';
const TURNS = 10;
const clock = new SimulatedClock(Date.parse('2026-03-02T09:00:00Z'));
const { assembly, model, stack } = await standalone({ clock, settings: { WAKEFUL_RECALL_MS: '30000' } });
const { lambdas, poller, services, variables } = stack;
const [token, dynamo] = [await stack.token('me'), new DynamoDB()];
const sum = (items, figure) => items.reduce((total, item) => total + figure(item), 0);
const sentence = (words) =>
  Array.from({ length: words }, () => `w${Math.floor(Math.random() * 500)}`).join(' ');

const handoff = { done: sentence(20), status: '', blocked: '', next: '' };
const facts = () => [1, 2, 3].map((n) => ({ kind: 'fact', subject: `s${n}`, text: sentence(15) }));
model.otherwise = () => ({ text: sentence(120) });
const checklist = [1, 2, 3].map((line) => ({ lines: [line], kind: 'standing' }));
model.small = () => ({
  text: JSON.stringify({ facts: facts(), handoff, actions: [], breaches: [], checklist }),
});

async function call(method, path, json, accept = 'application/json') {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json', accept };
  const response = await stack.fetcher(path, {
    method,
    headers,
    body: typeof json === 'object' ? JSON.stringify(json) : json,
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return text;
}

const send = async () => JSON.parse(await call('POST', `${A}/messages`, { text: sentence(30) }));

async function turn() {
  await call('GET', `/v1/runs/${(await send()).id}/events`, undefined, 'text/event-stream');
  await poller.idle();
}

async function rows() {
  const all = [];
  for await (const { Items } of paginateScan({ client: dynamo }, { TableName: variables.WAKEFUL_TABLE }))
    all.push(...Items);
  return all;
}

/** Sweeps only when something is due. The empty sweeps are the tenant's. */
async function live(ms) {
  for (const end = clock.now() + ms; ; ) {
    await poller.idle();
    const times = [
      ...(await rows()).flatMap(({ dueAt }) => (dueAt ? Number(dueAt.N) : [])),
      ...(await armedTimers(variables)).map(({ at }) => at),
    ];
    clock.moveTo(Math.max(clock.now(), Math.min(end, ...times)));
    if (Math.min(...times) > end) return;
    await stack.fireTimers();
    await lambdas.heartbeat.invoke({});
  }
}

async function stored() {
  const { Versions = [] } = await new S3().listObjectVersions({ Bucket: variables.WAKEFUL_BUCKET });
  // DynamoDB adds 100 bytes to each item.
  return {
    tableBytes: sum(await rows(), (row) => JSON.stringify(row).length + 100),
    bucketBytes: sum(Versions, ({ Size }) => Size),
  };
}

/** A transaction costs double. Any write may touch the due index, so each is charged one unit more. */
function writeUnits({ operation, sent, items }) {
  if (items) return sum(items, (bytes) => 2 * Math.ceil(bytes / 1024) + 1);
  return /Put|Delete/.test(operation) ? Math.ceil(sent / 1024) + 1 : 0;
}

async function counted(work) {
  const before = await stored();
  for (const list of [services.calls, stack.logs, stack.invocations, stack.embedded]) list.length = 0;
  stack.requests = 0;
  await work();
  const after = await stored();
  const of = (name) => services.calls.filter(({ service }) => service === name);
  const gbSeconds = (architecture) =>
    sum(stack.invocations, ({ function: name, ms }) => {
      const { MemorySize, Architectures } = assembly.functions[name];
      return Architectures[0] === architecture ? (MemorySize / 1024) * (ms / 1000) : 0;
    });
  const isS3Write = ({ needs }) => /Put|List/.test(needs[0]?.action);
  return {
    apiRequests: stack.requests,
    invocations: stack.invocations.length,
    armGbSeconds: gbSeconds('arm64'),
    x86GbSeconds: gbSeconds('x86_64'),
    readUnits: sum(of('dynamodb'), ({ operation, received }) =>
      /Get|Query/.test(operation) ? Math.ceil(received / 4096) : 0,
    ),
    writeUnits: sum(of('dynamodb'), writeUnits),
    s3Writes: of('s3').filter(isS3Write).length,
    s3Reads: of('s3').filter((one) => !isS3Write(one)).length,
    // Lambda receives and deletes each message that is sent.
    queueRequests: sum(of('sqs'), ({ operation }) => (operation === 'SendMessage' ? 3 : 1)),
    timers: of('scheduler').filter(({ operation }) => operation === 'POST').length,
    // Lambda adds three lines of its own to each invocation.
    logBytes: sum(stack.logs, (line) => JSON.stringify(line).length) + 400 * stack.invocations.length,
    tableBytes: after.tableBytes - before.tableBytes,
    bucketBytes: after.bucketBytes - before.bucketBytes,
    metrics: new Set(
      stack.logs.flatMap(({ _aws }) => _aws?.CloudWatchMetrics[0].Metrics.map(({ Name }) => Name) ?? []),
    ).size,
  };
}

const repeat = async (times, work) => {
  for (let time = 0; time < times; time++) await work();
};
const conversation = () => repeat(TURNS, () => turn().then(() => live(MINUTE)));

await lambdas.heartbeat.invoke({});
const sweep = await counted(() => lambdas.heartbeat.invoke({}));
const firstWeek = await counted(() => conversation().then(() => live(7 * DAY)));
const idleMonth = await counted(() => live(30 * DAY));
await repeat(3, turn);
const talk = await counted(() => conversation().then(() => live(HOUR)));

await repeat(3, turn);
const { series } = await timeToModel(stack, model, send, 600);
const delayed = [];
for (const latencyMs of [0, 10]) {
  const times = [];
  await repeat(9, async () => times.push((await timeToModel(stack, model, send, latencyMs)).ms));
  delayed.push(times.sort((a, b) => a - b)[4]);
}
const loads = [];
await repeat(5, async () => {
  lambdas.api.recycle();
  await call('GET', '/healthz');
  loads.push(stack.invocations.at(-1).loadMs);
});

await call('PUT', `${A}/files/HEARTBEAT.md`, '- Anything urgent?\n- Check the calendar\n- Any birthdays?');
await call('POST', `${A}/schedules`, { schedule: { kind: 'cron', expr: '0 8 * * *' }, reminder: 'Pills' });
await call('POST', `${A}/schedules`, { schedule: { kind: 'cron', expr: '0 7 * * *' }, message: 'Brief me' });
await live(DAY);
const typicalDay = await counted(() =>
  repeat(2, () => conversation().then(() => live(12 * HOUR - TURNS * MINUTE))),
);

const fixed = Object.fromEntries(
  Object.entries({
    alarms: 'CloudWatch::Alarm',
    dashboards: 'CloudWatch::Dashboard',
    secrets: 'SecretsManager::Secret',
    polledQueues: 'Lambda::EventSourceMapping',
  }).map(([name, type]) => [name, assembly.resources(type).length]),
);
const waitingGb = {
  x86: assembly.functions.turn.MemorySize / 1024,
  arm: assembly.functions.stream.MemorySize / 1024,
};
const speed = { series, ms: delayed, apiLoadMs: loads.sort((a, b) => a - b)[2] };
process.stdout.write(
  JSON.stringify({ turns: TURNS, sweep, firstWeek, idleMonth, talk, typicalDay, fixed, waitingGb, speed }),
  () => process.exit(),
);
