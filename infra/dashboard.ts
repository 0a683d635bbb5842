import {
  type Alarm,
  AlarmStatusWidget,
  Dashboard,
  GraphWidget,
  type IMetric,
  MathExpression,
} from 'aws-cdk-lib/aws-cloudwatch';
import type { Construct } from 'constructs';
import type { MetricName } from '../lib/platform/aws/metrics.ts';
import type { Watched } from './monitoring.ts';

export function addDashboard(
  scope: Construct,
  { own, gateway, functions }: Watched,
  alarms: Alarm[],
): Dashboard {
  const graph = (title: string, ...left: IMetric[]) => new GraphWidget({ title, left, width: 8 });
  const spread = (name: MetricName) => ['p50', 'p95'].map((statistic) => own(name, statistic));
  const sums = (...names: MetricName[]) => names.map((name) => own(name, 'Sum'));
  const hitRate = new MathExpression({
    expression: '100 * cached / prompt',
    usingMetrics: { cached: own('CachedTokens', 'Sum'), prompt: own('PromptTokens', 'Sum') },
    label: 'Prompt tokens read from the cache, %',
  });
  const each = (metric: 'Errors' | 'Throttles' | 'ConcurrentExecutions', statistic: string) =>
    Object.entries(functions).map(([label, made]) => made.metric(metric, { label, statistic }));
  return new Dashboard(scope, 'Dashboard', {
    widgets: [
      [new AlarmStatusWidget({ title: 'Alarms', alarms, width: 24 })],
      [
        graph('Turn time', ...spread('TurnTime')),
        graph('Time to first token', ...spread('FirstTokenTime')),
        graph("A chat's wait for a worker", ...spread('QueueAge')),
      ],
      [
        graph('Model cost, USD', ...sums('ModelCost')),
        graph('Tokens', ...sums('PromptTokens', 'OutputTokens')),
        graph('Cache hit rate', hitRate),
      ],
      [
        graph('Schedule lateness', ...spread('ScheduleLateness')),
        graph('Index lag', ...spread('IndexLag')),
        graph('Sweeps and skipped beats', ...sums('Sweeps', 'SkippedBeats')),
      ],
      [
        graph('Failures', ...sums('FailedRuns', 'ModelFailures', 'Errors')),
        graph('Calls that the gate stopped', ...sums('GateRefusals')),
        graph(
          'API requests',
          gateway.metricCount(),
          gateway.metricClientError(),
          gateway.metricServerError(),
        ),
      ],
      [
        graph('Deliveries', ...sums('DeliveriesSent', 'DeliveriesWithNoDevice')),
        graph('Deliveries that failed', ...sums('DeliveriesRetried', 'DeliveriesLost', 'DeliveriesToGone')),
        graph('Tool time', ...spread('ToolTime')),
      ],
      [
        graph('Function errors', ...each('Errors', 'Sum')),
        graph('Throttles', ...each('Throttles', 'Sum')),
        graph('Concurrency', ...each('ConcurrentExecutions', 'Maximum')),
      ],
    ],
  });
}
