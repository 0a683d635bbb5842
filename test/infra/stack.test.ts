import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { OFFLINE_NOTICE } from '../../lib/model/offline.ts';
import { synthesize } from '../support/synth.ts';

const folder = mkdtempSync(join(tmpdir(), 'wakeful-synth-'));
let stack;
beforeAll(async () => {
  stack = await synthesize(folder);
}, 150_000);
afterAll(() => rmSync(folder, { recursive: true }));

const propertiesOf = (type) => stack.resources(type).map(({ Properties }) => Properties);

test('the stack synthesizes with no account or Docker, and CDK finds nothing wrong with it', () => {
  expect(Object.keys(stack.functions).sort()).toEqual(['api', 'heartbeat', 'stream', 'turn']);
  expect(stack.validation.pluginReports).toEqual([]);
});

test('no bundle holds the offline stand-in or SQLite, and only turn calls the model', () => {
  for (const [name, { file }] of Object.entries(stack.functions)) {
    const code = readFileSync(file, 'utf8').replaceAll('\\\n', '');
    expect([name, code.includes(OFFLINE_NOTICE), code.includes('journal_mode')]).toEqual([
      name,
      false,
      false,
    ]);
    expect([name, code.includes('anthropic-version')]).toEqual([name, name === 'turn']);
  }
});

test('files are versioned, and the data outlives the stack', () => {
  expect(propertiesOf('S3::Bucket')).toMatchObject([{ VersioningConfiguration: { Status: 'Enabled' } }]);
  for (const type of ['S3::Bucket', 'DynamoDB::Table', 'Cognito::UserPool']) {
    expect(stack.resources(type)).toMatchObject([{ DeletionPolicy: 'Retain' }]);
  }
});

test('turns come from a FIFO queue one at a time, and the heartbeat ticks every minute', () => {
  expect(propertiesOf('SQS::Queue').find((queue) => queue.RedrivePolicy)).toMatchObject({
    FifoQueue: true,
    VisibilityTimeout: stack.functions.turn.Timeout,
  });
  expect(propertiesOf('Lambda::EventSourceMapping')).toMatchObject([
    { BatchSize: 1, FunctionResponseTypes: ['ReportBatchItemFailures'] },
  ]);
  expect(propertiesOf('Scheduler::Schedule')).toMatchObject([{ ScheduleExpression: 'rate(1 minute)' }]);
});

test('one route is streamed, by the stream function, from a regional endpoint', () => {
  const streamed = propertiesOf('ApiGateway::Method').filter(
    ({ Integration }) => Integration.ResponseTransferMode === 'STREAM',
  );

  expect(streamed).toMatchObject([
    { HttpMethod: 'GET', ResourceId: { Ref: expect.stringContaining('runsidevents') } },
  ]);
  expect(JSON.stringify(streamed[0].Integration.Uri)).toMatch(/ApiStream.*response-streaming-invocations/);
  expect(propertiesOf('ApiGateway::RestApi')).toMatchObject([
    { EndpointConfiguration: { Types: ['REGIONAL'] } },
  ]);
});
