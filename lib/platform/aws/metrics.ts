import { jsonLog, type Log, type LogFields } from '../log.ts';

export const METRIC_NAMESPACE = 'Wakeful';

/** The metrics' only dimension. Each value of a dimension is billed as a metric, so the user is never a dimension. */
export const METRIC_DIMENSION = 'Tenant';

interface Metric {
  /** The log event that carries the metric. `error` stands for any event at that level. */
  event: string;
  unit: 'Milliseconds' | 'Count' | 'None';
  value(fields: LogFields): LogFields[string];
}

const metric = (event: string, unit: Metric['unit'], value: Metric['value']): Metric => ({
  event,
  unit,
  value,
});

const once = (happened: unknown) => (happened ? 1 : undefined);

const deliveries = (...outcomes: string[]) =>
  metric('delivery', 'Count', ({ outcome }) => once(outcomes.includes(String(outcome))));

/** Failures that are the provider's or the operator's, as against those of one request. */
const MODEL_FAULTS = ['passing', 'rate_limited', 'key_refused', 'billing', 'unknown_model'];

/** The stack's alarms and dashboard take their names from here. */
export const METRICS = {
  TurnTime: metric('run.ended', 'Milliseconds', ({ kind, ms }) => (kind === 'chat' ? ms : undefined)),
  FailedRuns: metric('run.ended', 'Count', ({ status, code }) =>
    Number(status === 'failed' && code !== 'budget_reached'),
  ),
  FirstTokenTime: metric('model.called', 'Milliseconds', ({ kind, firstTokenMs }) =>
    kind === 'chat' ? firstTokenMs : undefined,
  ),
  ModelFailures: metric('model.called', 'Count', ({ code }) => Number(MODEL_FAULTS.includes(String(code)))),
  PromptTokens: metric('model.called', 'Count', ({ promptTokens }) => promptTokens),
  CachedTokens: metric('model.called', 'Count', ({ cacheReadTokens }) => cacheReadTokens),
  OutputTokens: metric('model.called', 'Count', ({ outputTokens }) => outputTokens),
  ModelCost: metric('model.called', 'None', ({ costUsd }) => costUsd),
  QueueAge: metric('ring.received', 'Milliseconds', ({ queue, ageMs }) =>
    queue === 'chat' ? ageMs : undefined,
  ),
  ScheduleLateness: metric('schedule.fired', 'Milliseconds', ({ lateMs }) => lateMs),
  SkippedBeats: metric('heartbeat.looked', 'Count', ({ skipped }) => once(skipped)),
  GateRefusals: metric('gate.stopped', 'Count', () => 1),
  IndexLag: metric('index.caught_up', 'Milliseconds', ({ lagMs }) => lagMs),
  Sweeps: metric('sweep.ended', 'Count', () => 1),
  PausedTime: metric('sweep.ended', 'Milliseconds', ({ pausedMs }) => pausedMs),
  ToolTime: metric('tool.called', 'Milliseconds', ({ ms }) => ms),
  DeliveriesSent: deliveries('sent'),
  DeliveriesRetried: deliveries('retrying'),
  DeliveriesLost: deliveries('refused', 'unsure', 'given_up'),
  DeliveriesToGone: deliveries('gone'),
  DeliveriesWithNoDevice: deliveries('no_device'),
  WebhookFailures: metric('webhook.failed', 'Count', () => 1),
  Errors: metric('error', 'Count', () => 1),
};
export type MetricName = keyof typeof METRICS;

/** A log whose lines carry their metrics in CloudWatch's embedded format, which costs no request. */
export function meteredLog(stream: NodeJS.WritableStream, tenant: string): Log {
  return jsonLog(stream, (level, event, fields) => {
    const found = Object.entries(METRICS).flatMap(([Name, { event: sourceEvent, unit: Unit, value }]) => {
      const figure = sourceEvent === event || sourceEvent === level ? value(fields) : undefined;
      return typeof figure === 'number' ? [{ Name, Unit, figure }] : [];
    });
    const Metrics = found.map(({ Name, Unit }) => ({ Name, Unit }));
    const CloudWatchMetrics = [{ Namespace: METRIC_NAMESPACE, Dimensions: [[METRIC_DIMENSION]], Metrics }];
    return {
      trace: /Root=([\w-]+)/.exec(process.env._X_AMZN_TRACE_ID ?? '')?.[1],
      ...Object.fromEntries(found.map(({ Name, figure }) => [Name, figure])),
      ...(found.length > 0 && {
        [METRIC_DIMENSION]: tenant,
        _aws: { Timestamp: Date.now(), CloudWatchMetrics },
      }),
    };
  });
}
