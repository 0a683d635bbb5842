import { Duration, Stack } from 'aws-cdk-lib';
import type { RestApi } from 'aws-cdk-lib/aws-apigateway';
import { Metric } from 'aws-cdk-lib/aws-cloudwatch';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { CfnQueryDefinition } from 'aws-cdk-lib/aws-logs';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { EmailSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import { Construct } from 'constructs';
import { METRIC_DIMENSION, METRIC_NAMESPACE, type MetricName } from '../lib/platform/aws/metrics.ts';
import { addAlarms } from './alarms.ts';
import type { Functions } from './bundled-function.ts';
import { addDashboard } from './dashboard.ts';
import type { Storage } from './storage.ts';
import type { TenantSettings } from './tenant-settings.ts';

export interface MonitoringProps {
  tenant: string;
  settings: TenantSettings;
  storage: Storage;
  functions: Functions;
  gateway: RestApi;
}

export interface Watched extends MonitoringProps {
  /** One of those that the functions emit. */
  own(name: MetricName, statistic: string, period?: Duration): Metric;
}

const QUERIES = {
  'One run':
    'fields @timestamp, @log, event, tool, model, status, code, waitedMs, ms, trace\n| filter run = "run_ID"\n| sort @timestamp asc',
  'One user':
    'fields @timestamp, event, agent, run, status, code\n| filter user = "USER_ID"\n| sort @timestamp desc',
  Errors:
    'fields @timestamp, event, route, user, run, error, cause\n| filter level = "error"\n| sort @timestamp desc',
  Deliveries:
    'fields @timestamp, user, kind, via, outcome, why, message\n| filter event = "delivery" and outcome not in ["stored", "sent"]\n| sort @timestamp desc',
  'Slowest tools':
    'filter event = "tool.called"\n| stats count(*) as calls, max(ms) as longest by tool\n| sort longest desc',
  'Failed runs':
    'filter event = "run.ended" and status = "failed"\n| stats count(*) as runs by code, kind\n| sort runs desc',
  'Model failures':
    'filter event = "model.called" and ispresent(code)\n| stats count(*) as calls by code, model',
  'Slowest turns':
    'fields @timestamp, run, user, ms, steps\n| filter event = "run.ended" and kind = "chat"\n| sort ms desc\n| limit 50',
  'Spending by user':
    'filter event = "model.called"\n| stats sum(costUsd) as usd by user, kind\n| sort usd desc\n| limit 50',
};

/** Alarms, the dashboard and saved queries. */
export class Monitoring extends Construct {
  readonly topic: Topic;
  readonly dashboardName: string;

  constructor(scope: Construct, id: string, props: MonitoringProps) {
    super(scope, id);
    const { stackName, account } = Stack.of(this);
    this.topic = new Topic(this, 'Alarms', { enforceSSL: true });
    // A topic with a policy of its own no longer has the default one, which let the account's alarms in.
    this.topic.addToResourcePolicy(
      new PolicyStatement({
        principals: [new ServicePrincipal('cloudwatch.amazonaws.com')],
        actions: ['sns:Publish'],
        resources: [this.topic.topicArn],
        conditions: { StringEquals: { 'aws:SourceAccount': account } },
      }),
    );
    if (props.settings.alarmEmail)
      this.topic.addSubscription(new EmailSubscription(props.settings.alarmEmail));

    const own: Watched['own'] = (metricName, statistic, period = Duration.minutes(5)) =>
      new Metric({
        namespace: METRIC_NAMESPACE,
        metricName,
        dimensionsMap: { [METRIC_DIMENSION]: props.tenant },
        statistic,
        period,
      });
    const watched = { ...props, own };
    this.dashboardName = addDashboard(this, watched, addAlarms(this, watched, this.topic)).dashboardName;

    const logGroupNames = Object.values(props.functions).map(({ logGroup }) => logGroup.logGroupName);
    for (const [name, queryString] of Object.entries(QUERIES))
      new CfnQueryDefinition(this, name, { name: `${stackName}/${name}`, queryString, logGroupNames });
  }
}
