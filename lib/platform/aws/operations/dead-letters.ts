import {
  ChangeMessageVisibilityCommand,
  DeleteMessageCommand,
  type Message,
  ReceiveMessageCommand,
  SQSClient,
} from '@aws-sdk/client-sqs';
import { iso } from '../../clock.ts';
import { AnyRing, type Queue } from '../../platform.ts';

const MAX_LOOKED_AT = 1000;

export interface DeadLetter {
  sentAt: string;
  /** Null if the message is not a valid ring. */
  ring: AnyRing | null;
}

/**
 * Lists a queue's dead letters. With `redrive`, it rings each again and removes it. A FIFO queue shows only the
 * first ten messages of a session while they are held, so a listing may find fewer than a redrive.
 */
export async function takeDeadLetters(QueueUrl: string, redrive?: Queue): Promise<DeadLetter[]> {
  const sqs = new SQSClient({ useQueueUrlAsEndpoint: false });
  const input = {
    QueueUrl,
    MaxNumberOfMessages: 10,
    VisibilityTimeout: 120,
    WaitTimeSeconds: 1,
    MessageSystemAttributeNames: ['SentTimestamp' as const],
  };

  const found: DeadLetter[] = [];
  const held: Message[] = [];
  try {
    while (redrive || found.length < MAX_LOOKED_AT) {
      const { Messages = [] } = await sqs.send(new ReceiveMessageCommand(input));
      if (Messages.length === 0) break;
      for (const message of Messages) {
        const ring = ringIn(message);
        found.push({ sentAt: iso(Number(message.Attributes?.SentTimestamp ?? 0)), ring });
        if (!redrive) held.push(message);
        if (redrive && ring) await redrive.ring({ ...ring, hops: 0 });
        if (redrive)
          await sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle: message.ReceiptHandle }));
      }
    }
    return found;
  } finally {
    for (const { ReceiptHandle } of held)
      await sqs.send(new ChangeMessageVisibilityCommand({ QueueUrl, ReceiptHandle, VisibilityTimeout: 0 }));
  }
}

function ringIn({ Body = '' }: Message): AnyRing | null {
  try {
    return AnyRing.parse(JSON.parse(Body));
  } catch {
    return null;
  }
}
