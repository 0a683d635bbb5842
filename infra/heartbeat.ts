import { Duration, Stack, Validations } from 'aws-cdk-lib';
import { Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import { Schedule, ScheduleExpression } from 'aws-cdk-lib/aws-scheduler';
import { LambdaInvoke } from 'aws-cdk-lib/aws-scheduler-targets';
import { Construct } from 'constructs';
import { type Backend, bundledFunction } from './bundled-function.ts';

/** Sweeps the due index every minute. A missed tick is not retried: the next one does its work. */
export class Heartbeat extends Construct {
  readonly function: LambdaFunction;

  constructor(scope: Construct, id: string, { variables }: Backend) {
    super(scope, id);
    const heartbeat = bundledFunction(this, 'Heartbeat', {
      entry: 'heartbeat',
      timeout: Duration.minutes(5),
      memoryMb: 512,
      variables,
    });
    heartbeat.configureAsyncInvoke({ retryAttempts: 0, maxEventAge: Duration.minutes(1) });
    this.function = heartbeat;
    const conditions = { StringEquals: { 'aws:SourceAccount': Stack.of(this).account } };
    const role = new Role(this, 'Role', {
      assumedBy: new ServicePrincipal('scheduler.amazonaws.com', { conditions }),
    });
    Validations.of(role).acknowledge({
      id: 'AwsSolutions-IAM5',
      reason: "CDK's grant covers the versions of this one function too.",
    });
    new Schedule(this, 'EveryMinute', {
      schedule: ScheduleExpression.rate(Duration.minutes(1)),
      target: new LambdaInvoke(heartbeat, { retryAttempts: 0, role }),
    });
  }
}
