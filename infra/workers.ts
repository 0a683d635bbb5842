import { type Duration, Validations } from 'aws-cdk-lib';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import type { Queue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { type Backend, bundledFunction, type Functions } from './bundled-function.ts';
import { JOB_TIMEOUT, TURN_TIMEOUT } from './storage.ts';

/** The functions that answer rings: one for turns and one for background jobs. They alone call the model. */
export class Workers extends Construct {
  /** Undefined with Bedrock. */
  readonly anthropicKey: Secret | undefined;
  readonly functions: Pick<Functions, 'turn' | 'indexer'>;

  constructor(scope: Construct, id: string, { storage, settings, variables }: Backend) {
    super(scope, id);
    const description = 'Replace this value with an Anthropic API key, as plain text.';
    const key = variables.WAKEFUL_BEDROCK_PREFIX
      ? undefined
      : new Secret(this, 'AnthropicKey', { description });
    if (key)
      Validations.of(key).acknowledge({
        id: 'AwsSolutions-SMG4',
        reason: 'Only Anthropic can issue a new key.',
      });
    const worker = (name: string, queue: Queue, timeout: Duration, maxConcurrency?: number) => {
      const made = bundledFunction(this, name, {
        entry: name.toLowerCase(),
        timeout,
        memoryMb: 1536,
        searches: true,
        variables: { ...variables, ...(key && { WAKEFUL_ANTHROPIC_KEY_SECRET: key.secretArn }) },
      });
      // In a larger batch, one agent would wait for another's model calls.
      made.addEventSource(
        new SqsEventSource(queue, { batchSize: 1, maxConcurrency, reportBatchItemFailures: true }),
      );
      return made;
    };
    this.anthropicKey = key;
    this.functions = {
      turn: worker('Turn', storage.chatQueue, TURN_TIMEOUT),
      // Capped, so that a burst of background work leaves the account's concurrency to chats.
      indexer: worker('Indexer', storage.backgroundQueue, JOB_TIMEOUT, settings.backgroundWorkers),
    };
  }
}
