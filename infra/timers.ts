import { ArnFormat, Duration, Names, Stack } from 'aws-cdk-lib';
import { PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import { CfnScheduleGroup } from 'aws-cdk-lib/aws-scheduler';
import { Construct } from 'constructs';
import { type Backend, bundledFunction } from './bundled-function.ts';

/** The group that holds users' one-shot schedules, the function that they invoke, and the role that they do it with. */
export class Timers extends Construct {
  readonly variables: Record<string, string>;
  /** Of every schedule in the group. */
  readonly schedulesArn: string;
  readonly role: Role;

  /** The function arms the next timer, so it needs its own ARN, and that cannot come from a reference to itself. */
  readonly #functionName = Names.uniqueResourceName(this, {
    maxLength: 64,
    separator: '-',
    allowedSpecialCharacters: '-',
  });

  constructor(scope: Construct, id: string) {
    super(scope, id);
    const stack = Stack.of(this);
    const functionArn = stack.formatArn({
      service: 'lambda',
      resource: 'function',
      resourceName: this.#functionName,
      arnFormat: ArnFormat.COLON_RESOURCE_NAME,
    });
    const group = new CfnScheduleGroup(this, 'Group', { name: this.#functionName });
    const conditions = {
      StringEquals: { 'aws:SourceAccount': stack.account, 'aws:SourceArn': group.attrArn },
    };
    this.role = new Role(this, 'Role', {
      assumedBy: new ServicePrincipal('scheduler.amazonaws.com', { conditions }),
    });
    this.role.addToPolicy(
      new PolicyStatement({ actions: ['lambda:InvokeFunction'], resources: [functionArn] }),
    );
    this.schedulesArn = stack.formatArn({
      service: 'scheduler',
      resource: 'schedule',
      resourceName: `${group.ref}/*`,
    });
    this.variables = {
      WAKEFUL_SCHEDULE_GROUP: group.ref,
      WAKEFUL_SCHEDULE_FUNCTION_ARN: functionArn,
      WAKEFUL_SCHEDULE_ROLE_ARN: this.role.roleArn,
    };
  }

  addFunction({ variables }: Backend): LambdaFunction {
    const made = bundledFunction(this, 'Schedule', {
      entry: 'schedule',
      functionName: this.#functionName,
      timeout: Duration.minutes(1),
      memoryMb: 512,
      variables,
    });
    // The sweep makes up for an invocation that fails.
    made.configureAsyncInvoke({ retryAttempts: 1, maxEventAge: Duration.minutes(5) });
    return made;
  }
}
