import {
  ChangeMessageVisibilityCommand,
  DeleteMessageCommand,
  ReceiveMessageCommand,
  SQSClient,
} from '@aws-sdk/client-sqs';

/** Does what Lambda's event source does, when it is told to look. `handlers` is by queue URL. */
export class SqsPoller {
  /** Whether to deliver the next message twice at once. */
  doubles = () => false;
  #sqs = new SQSClient();
  #busy = new Set();
  #failed = [];
  #handlers;

  constructor(handlers) {
    this.#handlers = handlers;
  }

  look() {
    for (const url of this.#handlers.keys()) {
      const looking = this.#receive(url).finally(() => this.#busy.delete(looking));
      this.#busy.add(looking);
    }
  }

  async idle() {
    this.look();
    while (this.#busy.size > 0) await Promise.all(this.#busy);
  }

  stop() {
    this.#handlers = new Map();
  }

  /** As if the visibility timeout of each failed message had run out. */
  async releaseFailed() {
    for (const message of this.#failed.splice(0))
      await this.#sqs.send(new ChangeMessageVisibilityCommand({ ...message, VisibilityTimeout: 0 }));
  }

  async #receive(QueueUrl) {
    const input = { QueueUrl, MaxNumberOfMessages: 1, MessageSystemAttributeNames: ['All'] };
    const { Messages: [message] = [] } = await this.#sqs.send(new ReceiveMessageCommand(input));
    const handler = this.#handlers.get(QueueUrl);
    if (!message || !handler) return;
    this.look();
    const held = { QueueUrl, ReceiptHandle: message.ReceiptHandle };
    const deliver = () =>
      handler({ Records: [toRecord(message, QueueUrl)] }).then(
        ({ batchItemFailures }) => batchItemFailures.length === 0,
        () => false,
      );
    const [handled] = await Promise.all([deliver(), this.doubles() && deliver()]);
    if (!handled) return void this.#failed.push(held);
    await this.#sqs.send(new DeleteMessageCommand(held));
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
