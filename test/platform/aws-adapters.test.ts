import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { S3Client } from '@aws-sdk/client-s3';
import { SQSClient } from '@aws-sdk/client-sqs';
import { expect, onTestFinished, test } from 'vitest';
import { DynamoTable } from '../../lib/platform/aws/dynamo-table.ts';
import { managedSecrets } from '../../lib/platform/aws/managed-secrets.ts';
import { S3Bucket } from '../../lib/platform/aws/s3-bucket.ts';
import { snsPush } from '../../lib/platform/aws/sns-push.ts';
import { SqsQueue } from '../../lib/platform/aws/sqs-queue.ts';
import { DATA_KEY } from '../../lib/platform/platform.ts';
import { serve } from '../support/loopback.ts';

/** Answers that AWS gives and moto never does, served in order to the real SDK. */
async function answering(...answers) {
  const bodies = [];
  const server = createServer(async (request, response) => {
    bodies.push(await text(request));
    const [status, body, headers] = answers.shift() ?? [200, {}];
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { bodies, config: { endpoint: `http://127.0.0.1:${server.address().port}`, maxAttempts: 1 } };
}

const cancelled = (Code) => [
  400,
  { __type: 'TransactionCanceledException', CancellationReasons: [{ Code }] },
];
const s3Error = (status, code) => [status, `<Error><Code>${code}</Code></Error>`];
const DELETE = [{ kind: 'delete', key: 'a' }];

test('a transaction that meets another is tried again, and is not taken for a failed condition', async () => {
  const { config, bodies } = await answering(
    cancelled('TransactionConflict'),
    cancelled('ThrottlingError'),
    [200, {}],
    cancelled('ValidationError'),
  );
  const table = new DynamoTable(new DynamoDBClient(config), 'table');

  expect(await table.transact('p', DELETE)).toEqual({ ok: true });
  expect(JSON.parse(bodies[0]).ClientRequestToken).toEqual(expect.any(String));
  await expect(table.transact('p', DELETE)).rejects.toMatchObject({ code: 'unavailable' });
  expect(bodies).toHaveLength(4);
});

test('an empty page with more to come does not end a range', async () => {
  const key = { pk: { S: 'p' }, sk: { S: 'a' } };
  const { config } = await answering(
    [200, { Items: [], LastEvaluatedKey: key }],
    [200, { Items: [{ ...key, version: { S: '1' }, data: { S: 'x' } }] }],
  );
  expect(await new DynamoTable(new DynamoDBClient(config), 'table').range('p', { prefix: '' })).toMatchObject(
    [{ key: 'a' }],
  );
});

test('S3: a race is tried again, and a refusal is never taken for a missing file', async () => {
  const { config } = await answering(
    s3Error(409, 'ConditionalRequestConflict'),
    [200, '', { etag: '"e"' }],
    s3Error(403, 'AccessDenied'),
  );
  const bucket = new S3Bucket(new S3Client(config), 'bucket');

  expect(await bucket.put('a', { body: Buffer.from('x'), note: '', expect: 'absent' })).toEqual({
    ok: true,
    etag: 'e',
  });
  await expect(bucket.get('a')).rejects.toMatchObject({ code: 'unavailable' });
});

test('SQS: a message in hand gets a short visibility, and a failure is reported with all that follow it', async () => {
  const { config, bodies } = await answering();
  const queue = new SqsQueue(new SQSClient(config), { chat: `${config.endpoint}/1/chat.fifo` }, () => {});
  const records = ['good', 'bad', 'later'].map((session) => ({
    messageId: session,
    receiptHandle: session,
    attributes: { SentTimestamp: '0' },
    body: JSON.stringify({ user: 'u', agent: 'a', session, hops: 0 }),
  }));

  const response = await queue.deliver(
    records,
    () => 900_000,
    async ({ session }) => expect(session).toBe('good'),
  );

  expect(response).toEqual({ batchItemFailures: [{ itemIdentifier: 'bad' }, { itemIdentifier: 'later' }] });
  expect(JSON.parse(bodies[0])).toMatchObject({ ReceiptHandle: 'good', VisibilityTimeout: 60 });
});

test('S3: a malformed version id is a missing file, but an expired credential or a missing bucket is not', async () => {
  const { config } = await answering(
    s3Error(400, 'InvalidArgument'),
    s3Error(400, 'ExpiredToken'),
    s3Error(404, 'NoSuchBucket'),
  );
  const bucket = new S3Bucket(new S3Client(config), 'bucket');

  expect(await bucket.get('a', 'nonsense')).toBeUndefined();
  await expect(bucket.get('a', 'version')).rejects.toMatchObject({ code: 'unavailable' });
  await expect(bucket.get('a')).rejects.toMatchObject({ code: 'unavailable' });
});

test('SNS: a token that has an endpoint with other attributes gets that one, enabled', async () => {
  const arn = 'arn:aws:sns:us-east-1:123456789012:endpoint/GCM/phones/1';
  const invalid = (reason) => [
    400,
    `<ErrorResponse><Error><Code>InvalidParameter</Code><Message>Invalid parameter: Token Reason: ${reason}</Message></Error></ErrorResponse>`,
  ];
  const { config, bodies } = await answering(
    invalid(`Endpoint ${arn} already exists with the same Token, but different attributes.`),
    [200, '<SetEndpointAttributesResponse/>'],
    invalid('cannot be empty'),
  );
  const push = snsPush(config, { fcm: 'arn:aws:sns:us-east-1:123456789012:app/GCM/phones' });

  expect(await push.register('fcm', 'token')).toBe(arn);
  expect(decodeURIComponent(bodies[1])).toMatch(new RegExp(`EndpointArn=${arn}.*Enabled.*true`));
  await expect(push.register('fcm', ' ')).rejects.toMatchObject({ code: 'invalid_request' });
});

test('Secrets Manager: a connection that hangs is given up', async () => {
  const config = { endpoint: await serve(() => {}), maxAttempts: 1, requestHandler: { socketTimeout: 50 } };

  await expect(managedSecrets(config, { [DATA_KEY.idVariable]: 'id' }).get(DATA_KEY)).rejects.toMatchObject({
    code: 'unavailable',
    cause: { name: 'TimeoutError' },
  });
});
