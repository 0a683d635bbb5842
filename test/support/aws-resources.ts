import { randomUUID } from 'node:crypto';
import { CreateTableCommand, DeleteTableCommand, DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { CreateBucketCommand, PutBucketVersioningCommand, S3Client } from '@aws-sdk/client-s3';
import {
  ChangeMessageVisibilityCommand,
  CreateQueueCommand,
  DeleteMessageCommand,
  ReceiveMessageCommand,
  SQSClient,
} from '@aws-sdk/client-sqs';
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
  const { QueueUrl } = await new SQSClient().send(
    new CreateQueueCommand({ QueueName: `${name}.fifo`, Attributes }),
  );
  return { WAKEFUL_TABLE: name, WAKEFUL_BUCKET: name, WAKEFUL_CHAT_QUEUE_URL: QueueUrl };
}

/** Does what Lambda's event source does, when it is told to look. */
export class SqsPoller {
  #sqs = new SQSClient();
  #busy = new Set();
  #failed = [];
  #url;
  #handler;

  constructor(url, handler) {
    this.#url = url;
    this.#handler = handler;
  }

  look() {
    const looking = this.#receive().finally(() => this.#busy.delete(looking));
    this.#busy.add(looking);
  }

  async idle() {
    this.look();
    while (this.#busy.size > 0) await Promise.all(this.#busy);
  }

  /** As if the visibility timeout of each failed message had run out. */
  async releaseFailed() {
    for (const ReceiptHandle of this.#failed.splice(0)) {
      await this.#sqs.send(
        new ChangeMessageVisibilityCommand({ QueueUrl: this.#url, ReceiptHandle, VisibilityTimeout: 0 }),
      );
    }
  }

  async #receive() {
    const input = { QueueUrl: this.#url, MaxNumberOfMessages: 1, MessageSystemAttributeNames: ['All'] };
    const { Messages: [message] = [] } = await this.#sqs.send(new ReceiveMessageCommand(input));
    if (!message) return;
    this.look();
    const { batchItemFailures } = await this.#handler({ Records: [toRecord(message, this.#url)] });
    if (batchItemFailures.length > 0) return void this.#failed.push(message.ReceiptHandle);
    await this.#sqs.send(
      new DeleteMessageCommand({ QueueUrl: this.#url, ReceiptHandle: message.ReceiptHandle }),
    );
    this.look();
  }
}

function toRecord({ MessageId, ReceiptHandle, Body, Attributes, MD5OfBody }, url) {
  return {
    messageId: MessageId,
    receiptHandle: ReceiptHandle,
    body: Body,
    attributes: Attributes,
    messageAttributes: {},
    md5OfBody: MD5OfBody,
    eventSource: 'aws:sqs',
    eventSourceARN: `arn:aws:sqs:us-east-1:123456789012:${url.split('/').at(-1)}`,
    awsRegion: 'us-east-1',
  };
}
