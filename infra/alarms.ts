import { Duration } from 'aws-cdk-lib';
import {
  Alarm,
  ComparisonOperator,
  type CreateAlarmOptions,
  type IMetric,
  MathExpression,
  TreatMissingData,
} from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { Construct } from 'constructs';
import { HOUR, MINUTE, SECOND } from '../lib/platform/clock.ts';
import type { Watched } from './monitoring.ts';

type Rule = [
  section: string,
  what: string,
  metric: IMetric,
  threshold: number,
  more?: Partial<CreateAlarmOptions>,
];

/** Each is named for its section of the runbook. */
export function addAlarms(
  scope: Construct,
  { own, storage, functions, gateway, settings }: Watched,
  topic: ITopic,
): Alarm[] {
  const lasting = { evaluationPeriods: 3, datapointsToAlarm: 2 };
  const { tenantDailyUsd, tenantMonthlyUsd } = settings.budgets;
  const dailyUsd = tenantDailyUsd ?? (tenantMonthlyUsd && tenantMonthlyUsd / 30);
  const deadLetters = Object.entries(storage.deadLetters).map(
    ([name, queue]): Rule => [
      'dead-letters',
      `A ${name} ring failed five times.`,
      queue.metricApproximateNumberOfMessagesVisible(),
      1,
    ],
  );
  const hour = Duration.hours(1);
  const reachingNobody = new MathExpression({
    expression: 'IF(FILL(sent, 0) == 0, none, 0)',
    usingMetrics: {
      sent: own('DeliveriesSent', 'Sum', hour),
      none: own('DeliveriesWithNoDevice', 'Sum', hour),
    },
    period: hour,
  });
  // A throttle of any of these is felt by a user. The others are the same account's, and so are throttled with them.
  const { api, turn, indexer } = functions;
  const throttles = new MathExpression({
    expression: 'api + turn + indexer',
    usingMetrics: {
      api: api.metricThrottles(),
      turn: turn.metricThrottles(),
      indexer: indexer.metricThrottles(),
    },
  });
  const rules: Rule[] = [
    [
      'heartbeat-stopped',
      'No sweep has ended for ten minutes, so nothing that falls due is done.',
      own('Sweeps', 'Sum'),
      1,
      {
        comparisonOperator: ComparisonOperator.LESS_THAN_THRESHOLD,
        treatMissingData: TreatMissingData.BREACHING,
        evaluationPeriods: 2,
      },
    ],
    ...deadLetters,
    ['api-errors', 'The API is answering with 5xx.', gateway.metricServerError(), 5, lasting],
    ['errors', 'The functions are logging errors.', own('Errors', 'Sum'), 5, lasting],
    ['model-failing', 'Calls to the model are failing.', own('ModelFailures', 'Sum'), 3, lasting],
    [
      'turns-crashing',
      'The turn function is timing out or running out of memory.',
      functions.turn.metricErrors(),
      3,
    ],
    [
      'chat-waiting',
      'Messages wait half a minute for a worker.',
      own('QueueAge', 'p95'),
      30 * SECOND,
      lasting,
    ],
    [
      'schedules-late',
      'Schedules are firing minutes late.',
      own('ScheduleLateness', 'p95'),
      4 * MINUTE,
      lasting,
    ],
    [
      'index-behind',
      'Changes wait a quarter of an hour to be indexed.',
      own('IndexLag', 'p95'),
      15 * MINUTE,
      lasting,
    ],
    [
      'deliveries-failing',
      'Pushes or chat messages were refused or given up.',
      own('DeliveriesLost', 'Sum'),
      1,
    ],
    [
      'deliveries-failing',
      'Pushes or chat messages keep being tried again.',
      own('DeliveriesRetried', 'Sum'),
      5,
      lasting,
    ],
    ['deliveries-failing', 'Many devices or chats are gone.', own('DeliveriesToGone', 'Sum', hour), 10],
    ['deliveries-failing', 'Messages find no device, and none is reaching anybody.', reachingNobody, 20],
    ['throttles', 'Lambda is refusing to run the functions.', throttles, 1],
    // A message counts while its turn runs, and few turns take this long.
    [
      'throttles',
      'A chat message has been in its queue for ten minutes.',
      storage.chatQueue.metricApproximateAgeOfOldestMessage(),
      10 * 60,
    ],
    [
      'throttles',
      'Background work has been in its queue for twenty minutes.',
      storage.backgroundQueue.metricApproximateAgeOfOldestMessage(),
      20 * 60,
    ],
    ['the-pause', 'Background work has been paused for two hours.', own('PausedTime', 'Maximum'), 2 * HOUR],
  ];
  if (settings.webhookUrl)
    rules.push([
      'webhooks-failing',
      'Your backend is not taking its webhooks.',
      own('WebhookFailures', 'Sum'),
      3,
      lasting,
    ]);
  if (dailyUsd)
    rules.push([
      'spending',
      "The last day's calls cost 70% of a day's cap.",
      own('ModelCost', 'Sum', Duration.days(1)),
      dailyUsd * 0.7,
    ]);

  return rules.map(([section, what, metric, threshold, more], index) => {
    const twin = rules.slice(0, index).filter(([other]) => other === section).length;
    const alarm = new Alarm(scope, `${section}${twin || ''}`, {
      alarmDescription: `${what} See ${settings.runbookUrl ?? 'docs/runbook.md'}#${section}`,
      metric,
      threshold,
      evaluationPeriods: 1,
      treatMissingData: TreatMissingData.NOT_BREACHING,
      ...more,
    });
    alarm.addAlarmAction(new SnsAction(topic));
    alarm.addOkAction(new SnsAction(topic));
    return alarm;
  });
}
