import type { Duration } from 'aws-cdk-lib';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import type { Queue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { type Backend, bundledFunction } from './bundled-function.ts';
import { JOB_TIMEOUT, TURN_TIMEOUT } from './storage.ts';

/** The functions that answer rings: one for turns and one for background jobs. They alone can read the model's key. */
export class Workers extends Construct {
  readonly anthropicKey: Secret;

  constructor(scope: Construct, id: string, backend: Backend) {
    super(scope, id);
    this.anthropicKey = new Secret(this, 'AnthropicKey', {
      description: 'Replace this value with an Anthropic API key, as plain text.',
    });
    this.#worker('Turn', backend, backend.storage.chatQueue, TURN_TIMEOUT);
    this.#worker('Indexer', backend, backend.storage.backgroundQueue, JOB_TIMEOUT);
  }

  #worker(id: string, { storage, variables }: Backend, queue: Queue, timeout: Duration): void {
    const worker = bundledFunction(this, id, {
      entry: id.toLowerCase(),
      timeout,
      memoryMb: 1536,
      searches: true,
      variables: { ...variables, WAKEFUL_ANTHROPIC_KEY_SECRET: this.anthropicKey.secretArn },
    });
    storage.grantReadWrite(worker);
    this.anthropicKey.grantRead(worker);
    // In a larger batch, one agent would wait for another's model calls.
    worker.addEventSource(new SqsEventSource(queue, { batchSize: 1, reportBatchItemFailures: true }));
  }
}
