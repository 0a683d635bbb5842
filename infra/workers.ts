import type { Duration } from 'aws-cdk-lib';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import type { Queue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { type Backend, bundledFunction } from './bundled-function.ts';
import { JOB_TIMEOUT, TURN_TIMEOUT } from './storage.ts';

/** Of an account's 1,000 by default, so that a burst of background work leaves room for chats. */
const MAX_BACKGROUND = 200;

/** The functions that answer rings: one for turns and one for background jobs. They alone can read the model's key. */
export class Workers extends Construct {
  readonly anthropicKey: Secret;

  constructor(scope: Construct, id: string, backend: Backend) {
    super(scope, id);
    this.anthropicKey = new Secret(this, 'AnthropicKey', {
      description: 'Replace this value with an Anthropic API key, as plain text.',
    });
    this.#worker('Turn', backend, backend.storage.chatQueue, TURN_TIMEOUT);
    this.#worker('Indexer', backend, backend.storage.backgroundQueue, JOB_TIMEOUT, MAX_BACKGROUND);
  }

  #worker(
    id: string,
    { storage, grantWork, variables }: Backend,
    queue: Queue,
    timeout: Duration,
    maxConcurrency?: number,
  ): void {
    const worker = bundledFunction(this, id, {
      entry: id.toLowerCase(),
      timeout,
      memoryMb: 1536,
      searches: true,
      variables: { ...variables, WAKEFUL_ANTHROPIC_KEY_SECRET: this.anthropicKey.secretArn },
    });
    grantWork(worker);
    storage.dataKey.grantRead(worker);
    const searchKey = variables.WAKEFUL_SEARCH_KEY_SECRET;
    if (searchKey) Secret.fromSecretCompleteArn(this, `${id}SearchKey`, searchKey).grantRead(worker);
    this.anthropicKey.grantRead(worker);
    // In a larger batch, one agent would wait for another's model calls.
    worker.addEventSource(
      new SqsEventSource(queue, { batchSize: 1, maxConcurrency, reportBatchItemFailures: true }),
    );
  }
}
