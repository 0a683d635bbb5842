import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { Construct } from 'constructs';
import { type Backend, bundledFunction } from './bundled-function.ts';
import { TURN_TIMEOUT } from './storage.ts';

/** The function that answers rings. It alone can read the model's key. */
export class Turns extends Construct {
  readonly anthropicKey: Secret;

  constructor(scope: Construct, id: string, { storage, variables }: Backend) {
    super(scope, id);
    this.anthropicKey = new Secret(this, 'AnthropicKey', {
      description: 'Replace this value with an Anthropic API key, as plain text.',
    });
    const turn = bundledFunction(this, 'Turn', {
      entry: 'turn',
      timeout: TURN_TIMEOUT,
      memoryMb: 1024,
      variables: { ...variables, WAKEFUL_ANTHROPIC_KEY_SECRET: this.anthropicKey.secretArn },
    });
    storage.grantReadWrite(turn);
    this.anthropicKey.grantRead(turn);
    // In a larger batch, one session would wait for another's model calls.
    turn.addEventSource(
      new SqsEventSource(storage.chatQueue, { batchSize: 1, reportBatchItemFailures: true }),
    );
  }
}
