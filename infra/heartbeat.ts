import { Duration } from 'aws-cdk-lib';
import { Schedule, ScheduleExpression } from 'aws-cdk-lib/aws-scheduler';
import { LambdaInvoke } from 'aws-cdk-lib/aws-scheduler-targets';
import { Construct } from 'constructs';
import { type Backend, bundledFunction } from './bundled-function.ts';

/** Sweeps the due index every minute. A missed tick is not retried: the next one does its work. */
export class Heartbeat extends Construct {
  constructor(scope: Construct, id: string, { grantWork, variables }: Backend) {
    super(scope, id);
    const heartbeat = bundledFunction(this, 'Heartbeat', {
      entry: 'heartbeat',
      timeout: Duration.minutes(5),
      memoryMb: 512,
      variables,
    });
    heartbeat.configureAsyncInvoke({ retryAttempts: 0, maxEventAge: Duration.minutes(1) });
    grantWork(heartbeat);
    new Schedule(this, 'EveryMinute', {
      schedule: ScheduleExpression.rate(Duration.minutes(1)),
      target: new LambdaInvoke(heartbeat, { retryAttempts: 0 }),
    });
  }
}
