import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { MAX_JOB_MS } from '../../lib/core/runs/job.ts';
import { INDEX_LEASE_MS } from '../../lib/features/memory/indexing/index-lease.ts';
import { OFFLINE_NOTICE } from '../../lib/model/offline.ts';
import { lint } from '../rehearsal/template.ts';
import { assembly as stack } from '../support/deployment.ts';

const propertiesOf = (type) =>
  stack()
    .resources(type)
    .map(({ Properties }) => Properties);

test('the stack synthesizes with no account or Docker, and CDK finds nothing wrong with it', () => {
  expect(Object.keys(stack().functions).sort()).toEqual([
    'api',
    'chat',
    'heartbeat',
    'indexer',
    'schedule',
    'search',
    'stream',
    'turn',
  ]);
  expect(stack().validation.pluginReports).toEqual([]);
});

test('cfn-lint finds nothing in the default template', () => {
  expect(lint(stack())).toBe('0');
});

test('no bundle holds the offline stand-in or SQLite, and only the workers call the model', () => {
  for (const [name, { file }] of Object.entries(stack().functions)) {
    const chunks = readdirSync(dirname(file)).filter((one) => one.endsWith('.mjs'));
    const code = chunks
      .map((one) => readFileSync(join(dirname(file), one), 'utf8').replaceAll('\\\n', ''))
      .join('');
    expect([name, code.includes(OFFLINE_NOTICE), code.includes('secure_delete')]).toEqual([
      name,
      false,
      false,
    ]);
    expect([name, code.includes('anthropic-version')]).toEqual([name, ['turn', 'indexer'].includes(name)]);
  }
});

test('files are versioned, and the data outlives the stack', () => {
  expect(propertiesOf('S3::Bucket')).toMatchObject([{ VersioningConfiguration: { Status: 'Enabled' } }]);
  for (const type of ['S3::Bucket', 'DynamoDB::Table', 'Cognito::UserPool']) {
    expect(stack().resources(type)).toMatchObject([{ DeletionPolicy: 'Retain' }]);
  }
});

test('turns come from a FIFO queue one at a time, and the heartbeat ticks every minute', () => {
  expect(propertiesOf('SQS::Queue').find((queue) => queue.RedrivePolicy)).toMatchObject({
    FifoQueue: true,
    VisibilityTimeout: stack().functions.turn.Timeout,
  });
  expect(propertiesOf('Lambda::EventSourceMapping')).toMatchObject(
    Array(2).fill({ BatchSize: 1, FunctionResponseTypes: ['ReportBatchItemFailures'] }),
  );
  expect(propertiesOf('Scheduler::Schedule')).toMatchObject([{ ScheduleExpression: 'rate(1 minute)' }]);
});

test('two routes are streamed, each by its own function, from a regional endpoint', () => {
  const streamed = propertiesOf('ApiGateway::Method').filter(
    ({ Integration }) => Integration.ResponseTransferMode === 'STREAM',
  );

  expect(streamed).toMatchObject([
    { HttpMethod: 'POST', ResourceId: { Ref: expect.stringContaining('chatcompletions') } },
    { HttpMethod: 'GET', ResourceId: { Ref: expect.stringContaining('runsidevents') } },
  ]);
  expect(JSON.stringify(streamed.map(({ Integration }) => Integration.Uri))).toMatch(
    /ApiChat.*response-streaming-invocations.*ApiStream.*response-streaming-invocations/,
  );
  expect(propertiesOf('ApiGateway::RestApi')).toMatchObject([
    { EndpointConfiguration: { Types: ['REGIONAL'] } },
  ]);
});

test("only the functions that search carry LanceDB, and they are under Lambda's limit", () => {
  for (const [name, { file }] of Object.entries(stack().functions)) {
    const files = readdirSync(dirname(file)).map((one) => join(dirname(file), one));
    expect([name, files.some((one) => one.endsWith('.node'))]).toEqual([
      name,
      ['turn', 'indexer', 'search'].includes(name),
    ]);
    expect(files.reduce((sum, one) => sum + statSync(one).size, 0)).toBeLessThan(262_144_000);
  }
});

test('a job stops before its lease on an index runs out', () => {
  expect(MAX_JOB_MS).toBeLessThan(INDEX_LEASE_MS);
});

test('the resources that hold data keep their logical ids, because a new id would replace one', () => {
  const kept = Object.entries(stack().template.Resources).filter(
    ([, one]) => one.DeletionPolicy === 'Retain',
  );

  expect(kept.map(([id]) => id)).toEqual([
    'StorageBucket5CB7C8EA',
    'StorageTableB43FDCE7',
    'StorageDataKeyE15BA43B',
    'SignInPoolFD298EFA',
  ]);
});

test('nothing is always on', () => {
  const services = Object.values(stack().template.Resources).map(({ Type }) => Type.split('::')[1]);

  expect([...new Set(services)].sort()).toMatchInlineSnapshot(`
    [
      "ApiGateway",
      "CloudWatch",
      "Cognito",
      "DynamoDB",
      "IAM",
      "Lambda",
      "Logs",
      "S3",
      "SNS",
      "SQS",
      "Scheduler",
      "SecretsManager",
    ]
  `);
  expect(JSON.stringify(stack().template)).not.toMatch(/Provisioned|VpcConfig/);
});

test('each alarm notifies the topic, and links to a section that the runbook has', () => {
  const headings = readFileSync('docs/runbook.md', 'utf8').match(/(?<=^## ).*/gm);
  const anchors = headings.map((heading) => heading.toLowerCase().replaceAll(' ', '-'));

  for (const { AlarmDescription, AlarmActions } of propertiesOf('CloudWatch::Alarm')) {
    expect(anchors).toContain(AlarmDescription.split('#')[1]);
    expect(AlarmActions).toEqual([{ Ref: stack().resources('SNS::Topic')[0].id }]);
  }
});
