import { ChangeMessageVisibilityCommand, SendMessageCommand, type SQSClient } from '@aws-sdk/client-sqs';
import type { SQSBatchResponse, SQSRecord } from 'aws-lambda';
import { pause, SECOND, withDeadline } from '../clock.ts';
import { derivedId, randomId } from '../ids.ts';
import { errorFields, type Log } from '../log.ts';
import { type Queue, Ring, type Shift } from '../platform.ts';
import { calling } from './aws-errors.ts';

/** The queue's own timeout must cover the function's. This shorter one frees a crashed session in a minute. */
const VISIBILITY_SECONDS = 60;
const RENEWAL_MS = 20 * SECOND;

/** Kept back from Lambda's deadline, to save the work and release the session. */
const WIND_DOWN_MS = 15 * SECOND;

export class SqsQueue implements Queue {
  readonly #client: SQSClient;
  readonly #url: string;
  readonly #log: Log;

  constructor(client: SQSClient, url: string, log: Log) {
    this.#client = client;
    this.#url = url;
    this.#log = log;
  }

  async ring(ring: Ring): Promise<void> {
    const command = new SendMessageCommand({
      QueueUrl: this.#url,
      MessageBody: JSON.stringify(ring),
      MessageGroupId: derivedId(ring.user, ring.agent, ring.session),
      // SQS drops a repeated id for five minutes, and every ring must arrive.
      MessageDeduplicationId: randomId(),
    });
    await calling('SQS', this.#client.send(command));
  }

  /** Works through a Lambda batch. To keep order, the first failure is reported with all that follow it. */
  async deliver(
    records: SQSRecord[],
    remainingMs: () => number,
    consumer: (ring: Ring, shift: Shift) => Promise<void>,
  ): Promise<SQSBatchResponse> {
    const timeLeftMs = () => remainingMs() - WIND_DOWN_MS;
    for (const [index, record] of records.entries()) {
      try {
        await withDeadline(new AbortController().signal, timeLeftMs(), async (signal, stop) => {
          const hidden = this.#keepHidden(record, signal);
          try {
            await consumer(Ring.parse(JSON.parse(record.body)), { signal, timeLeftMs });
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

  async #keepHidden({ receiptHandle }: SQSRecord, signal: AbortSignal): Promise<void> {
    const input = {
      QueueUrl: this.#url,
      ReceiptHandle: receiptHandle,
      VisibilityTimeout: VISIBILITY_SECONDS,
    };
    do {
      // A lapse costs only a second delivery, which the session's lease turns away.
      await this.#client
        .send(new ChangeMessageVisibilityCommand(input))
        .catch((error: unknown) => this.#log('warn', 'ring.renewal_failed', errorFields(error)));
      await pause(RENEWAL_MS, signal);
    } while (!signal.aborted);
  }
}
