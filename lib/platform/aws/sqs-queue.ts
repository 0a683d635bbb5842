import { ChangeMessageVisibilityCommand, SendMessageCommand, type SQSClient } from '@aws-sdk/client-sqs';
import type { SQSBatchResponse, SQSRecord } from 'aws-lambda';
import { pause, SECOND, withDeadline } from '../clock.ts';
import { derivedId, randomId } from '../ids.ts';
import { errorFields, type Log } from '../log.ts';
import { AnyRing, type Consumer, groupOf, isBackground, type Queue } from '../platform.ts';
import { calling } from './aws-errors.ts';

/**
 * The queue's visibility timeout must cover the function's timeout. This shorter one frees a crashed session
 * in a minute.
 */
const VISIBILITY_SECONDS = 60;
const RENEWAL_MS = 20 * SECOND;

/** This much time is kept back from Lambda's deadline, to save the work and release the session. */
const WIND_DOWN_MS = 15 * SECOND;

/** Background work has a queue of its own, so that it never delays a chat. */
export interface QueueUrls {
  chat: string;
  background: string;
}

export class SqsQueue implements Queue {
  readonly #client: SQSClient;
  readonly #urls: QueueUrls;
  readonly #log: Log;

  constructor(client: SQSClient, urls: QueueUrls, log: Log) {
    this.#client = client;
    this.#urls = urls;
    this.#log = log;
  }

  async ring(ring: AnyRing): Promise<void> {
    const command = new SendMessageCommand({
      QueueUrl: this.#urlOf(ring),
      MessageBody: JSON.stringify(ring),
      MessageGroupId: derivedId(groupOf(ring)),
      // SQS drops a repeated id for five minutes, and every ring must arrive.
      MessageDeduplicationId: randomId(),
    });
    await calling('SQS', this.#client.send(command));
  }

  /** Works through a Lambda batch. To keep order, the first failure is reported with all that follow it. */
  async deliver(
    records: SQSRecord[],
    remainingMs: () => number,
    consumer: Consumer,
  ): Promise<SQSBatchResponse> {
    const timeLeftMs = () => remainingMs() - WIND_DOWN_MS;
    for (const [index, record] of records.entries()) {
      try {
        await withDeadline(new AbortController().signal, timeLeftMs(), async (signal, stop) => {
          const ring = AnyRing.parse(JSON.parse(record.body));
          const queue = this.#urlOf(ring) === this.#urls.chat ? 'chat' : 'background';
          const ageMs = Math.max(0, Date.now() - Number(record.attributes.SentTimestamp));
          this.#log('info', 'ring.received', { ...ring, queue, ageMs });

          const hidden = this.#keepHidden(this.#urlOf(ring), record, signal);
          try {
            await consumer(ring, { signal, timeLeftMs });
          } finally {
            stop();
            await hidden;
          }
        });
      } catch (error) {
        this.#log('error', 'ring.failed', { message: record.messageId, ...errorFields(error) });
        return {
          batchItemFailures: records.slice(index).map(({ messageId }) => ({ itemIdentifier: messageId })),
        };
      }
    }
    return { batchItemFailures: [] };
  }

  #urlOf(ring: AnyRing): string {
    return 'session' in ring && !isBackground(ring.session) ? this.#urls.chat : this.#urls.background;
  }

  async #keepHidden(QueueUrl: string, { receiptHandle }: SQSRecord, signal: AbortSignal): Promise<void> {
    const input = {
      QueueUrl,
      ReceiptHandle: receiptHandle,
      VisibilityTimeout: VISIBILITY_SECONDS,
    };
    do {
      // A missed renewal costs only a second delivery, which the session's lease turns away.
      await this.#client
        .send(new ChangeMessageVisibilityCommand(input))
        .catch((error: unknown) => this.#log('warn', 'ring.renewal_failed', errorFields(error)));
      await pause(RENEWAL_MS, signal);
    } while (!signal.aborted);
  }
}
