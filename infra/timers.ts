import { ArnFormat, Duration, Names, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { type IGrantable, PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { ScheduleGroup } from 'aws-cdk-lib/aws-scheduler';
import { Construct } from 'constructs';
import { type Backend, bundledFunction } from './bundled-function.ts';

/** The group that holds users' one-shot schedules, the function that they invoke, and the role that they do it with. */
export class Timers extends Construct {
  readonly variables: Record<string, string>;
  readonly #group: ScheduleGroup;
  readonly #role: Role;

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
    this.#group = new ScheduleGroup(this, 'Group', { removalPolicy: RemovalPolicy.DESTROY });
    const conditions = {
      StringEquals: { 'aws:SourceAccount': stack.account, 'aws:SourceArn': this.#group.scheduleGroupArn },
    };
    this.#role = new Role(this, 'Role', {
      assumedBy: new ServicePrincipal('scheduler.amazonaws.com', { conditions }),
    });
    this.#role.addToPolicy(
      new PolicyStatement({ actions: ['lambda:InvokeFunction'], resources: [functionArn] }),
    );
    this.variables = {
      WAKEFUL_SCHEDULE_GROUP: this.#group.scheduleGroupName,
      WAKEFUL_SCHEDULE_FUNCTION_ARN: functionArn,
      WAKEFUL_SCHEDULE_ROLE_ARN: this.#role.roleArn,
    };
  }

  addFunction({ variables, grantWork }: Backend): void {
    const made = bundledFunction(this, 'Schedule', {
      entry: 'schedule',
      functionName: this.#functionName,
      timeout: Duration.minutes(1),
      memoryMb: 512,
      variables,
    });
    // The sweep makes up for an invocation that fails.
    made.configureAsyncInvoke({ retryAttempts: 1, maxEventAge: Duration.minutes(5) });
    grantWork(made);
  }

  grantArm({ grantPrincipal }: IGrantable): void {
    const schedules = Stack.of(this).formatArn({
      service: 'scheduler',
      resource: 'schedule',
      resourceName: `${this.#group.scheduleGroupName}/*`,
    });
    grantPrincipal.addToPrincipalPolicy(
      new PolicyStatement({
        actions: ['scheduler:CreateSchedule', 'scheduler:DeleteSchedule'],
        resources: [schedules],
      }),
    );
    this.#role.grantPassRole(grantPrincipal);
  }
}
