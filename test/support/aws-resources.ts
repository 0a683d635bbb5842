import { randomUUID } from 'node:crypto';
import {
  CreateTableCommand,
  DeleteTableCommand,
  DynamoDBClient,
  paginateScan,
  ScanCommand,
  UpdateItemCommand,
} from '@aws-sdk/client-dynamodb';
import {
  CreateBucketCommand,
  GetObjectCommand,
  ListObjectVersionsCommand,
  PutBucketVersioningCommand,
  S3Client,
} from '@aws-sdk/client-s3';
import { CreateScheduleGroupCommand, SchedulerClient } from '@aws-sdk/client-scheduler';
import { CreateQueueCommand, SQSClient } from '@aws-sdk/client-sqs';
import { inject, onTestFinished } from 'vitest';
import { TABLE_LAYOUT } from '../../lib/platform/aws/table-layout.ts';

const { partitionKey, sortKey, dueIndex } = TABLE_LAYOUT;

const keySchema = (hash, range) => [
  { AttributeName: hash, KeyType: 'HASH' },
  { AttributeName: range, KeyType: 'RANGE' },
];

const TABLE = {
  KeySchema: keySchema(partitionKey, sortKey),
  AttributeDefinitions: [
    ...[partitionKey, sortKey].map((AttributeName) => ({ AttributeName, AttributeType: 'S' })),
    ...[dueIndex.partitionKey, dueIndex.sortKey].map((AttributeName) => ({
      AttributeName,
      AttributeType: 'N',
    })),
  ],
  GlobalSecondaryIndexes: [
    {
      IndexName: dueIndex.name,
      KeySchema: keySchema(dueIndex.partitionKey, dueIndex.sortKey),
      Projection: { ProjectionType: 'KEYS_ONLY' },
    },
  ],
};

/** A fresh table, bucket and queue on moto. Returns the variables that name them. */
export async function createResources({ KeySchema, AttributeDefinitions, GlobalSecondaryIndexes } = TABLE) {
  process.env.AWS_ENDPOINT_URL = inject('moto');
  const name = `test-${randomUUID()}`;
  const [dynamo, s3] = [new DynamoDBClient(), new S3Client()];
  const table = { KeySchema, AttributeDefinitions, GlobalSecondaryIndexes };
  await dynamo.send(new CreateTableCommand({ ...table, TableName: name, BillingMode: 'PAY_PER_REQUEST' }));
  onTestFinished(async () => void (await dynamo.send(new DeleteTableCommand({ TableName: name }))));
  await s3.send(new CreateBucketCommand({ Bucket: name }));
  await s3.send(
    new PutBucketVersioningCommand({ Bucket: name, VersioningConfiguration: { Status: 'Enabled' } }),
  );
  const Attributes = { FifoQueue: 'true', VisibilityTimeout: '900' };
  const queue = async (lane) =>
    (await new SQSClient().send(new CreateQueueCommand({ QueueName: `${name}-${lane}.fifo`, Attributes })))
      .QueueUrl;
  await new SchedulerClient().send(new CreateScheduleGroupCommand({ Name: name }));
  return {
    WAKEFUL_SCHEDULE_GROUP: name,
    WAKEFUL_SCHEDULE_FUNCTION_ARN: 'arn:aws:lambda:us-east-1:123456789012:function:schedule',
    WAKEFUL_SCHEDULE_ROLE_ARN: 'arn:aws:iam::123456789012:role/schedule',
    WAKEFUL_TABLE: name,
    WAKEFUL_BUCKET: name,
    WAKEFUL_CHAT_QUEUE_URL: await queue('chat'),
    WAKEFUL_BACKGROUND_QUEUE_URL: await queue('background'),
  };
}

/** The rows, and the versions of objects, that hold a word. */
export async function holdersOnAws({ WAKEFUL_TABLE: TableName, WAKEFUL_BUCKET: Bucket }, word) {
  const holders = [];
  for await (const { Items } of paginateScan({ client: new DynamoDBClient() }, { TableName })) {
    holders.push(...Items.filter((item) => JSON.stringify(item).includes(word)).map(({ sk }) => sk.S));
  }
  const s3 = new S3Client();
  const { Versions = [] } = await s3.send(new ListObjectVersionsCommand({ Bucket }));
  for (const { Key, VersionId } of Versions) {
    const { Body } = await s3.send(new GetObjectCommand({ Bucket, Key, VersionId }));
    if (Buffer.from(await Body.transformToByteArray()).includes(word)) holders.push(Key);
  }
  return holders;
}

/** The bundles run on the real clock, so the rows are aged instead. */
export async function makeEverythingDue(TableName) {
  const dynamo = new DynamoDBClient();
  const { Items } = await dynamo.send(new ScanCommand({ TableName, IndexName: 'due' }));
  for (const { pk, sk } of Items) {
    const update = {
      UpdateExpression: 'SET dueAt = :past',
      ExpressionAttributeValues: { ':past': { N: '1' } },
    };
    await dynamo.send(new UpdateItemCommand({ TableName, Key: { pk, sk }, ...update }));
  }
}
