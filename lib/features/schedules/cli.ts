import { connect, Refused } from '../../cli/client.ts';
import { type AgentOptions, columns, print, when } from '../../cli/print.ts';
import type { Input, Schedule } from '../../client/index.ts';
import type { Environment } from '../../platform/environment.ts';

const MAX_LISTED = 1000;

type Timing = Input<'POST /v1/agents/{agent}/schedules'>['json']['schedule'];

export interface NewSchedule {
  cron?: string;
  tz?: string;
  at?: string;
  every?: number;
  reminder?: string;
  message?: string;
  name?: string;
  deliver?: 'reply';
  model?: 'small';
}

export async function listSchedules(
  environment: Environment,
  all: boolean,
  options: AgentOptions,
): Promise<void> {
  const page = await connect(environment).list(
    'GET /v1/agents/{agent}/schedules',
    { agent: options.agent, query: all ? {} : { spent: 'false' } },
    MAX_LISTED,
  );
  print(options, page, page.items.length > 0 ? columns(page.items.map(row)) : ['There are no schedules.']);
}

export async function addSchedule(
  environment: Environment,
  { cron: expr, tz, at, every: everyMs, ...rest }: NewSchedule,
  options: AgentOptions,
): Promise<void> {
  const timings: (Timing | false)[] = [
    expr !== undefined && { kind: 'cron', expr, tz },
    at !== undefined && { kind: 'at', at, tz },
    everyMs !== undefined && { kind: 'every', everyMs },
  ];
  const [schedule, another] = timings.filter((timing) => timing !== false);
  if (!schedule || another) throw new Refused('Give one of --cron, --at and --every.');
  if (tz && everyMs !== undefined) throw new Refused('--tz goes with --cron or --at.');

  const made = await connect(environment).call('POST /v1/agents/{agent}/schedules', {
    agent: options.agent,
    json: { ...rest, schedule },
  });
  print(options, made, [
    `Added ${made.id}. Next, in ${made.timezone}:`,
    ...made.nextLocalTimes.map((time) => `  ${time}`),
  ]);
}

export async function actOnSchedule(
  environment: Environment,
  action: 'show' | 'pause' | 'resume' | 'run' | 'remove',
  word: string,
  options: AgentOptions,
): Promise<void> {
  const client = connect(environment);
  const found = await client.call('GET /v1/agents/{agent}/schedules/{id}', {
    agent: options.agent,
    id: word,
    query: action === 'show' ? { check: 'true' } : {},
  });
  const one = { agent: options.agent, id: found.id };

  if (action === 'remove') {
    await client.call('DELETE /v1/agents/{agent}/schedules/{id}', one);
    return print(options, found, [`Removed ${found.id}.`]);
  }

  if (action === 'show') {
    const { items: runs } = await client.list('GET /v1/agents/{agent}/schedules/{id}/runs', one, 10);
    const history = runs.map(({ scheduledAt, status, count, reason, error, runId, costUsd }) => [
      when(scheduledAt),
      status,
      count > 1 ? `${count} times` : runId ? dollars(costUsd) : '',
      reason ?? [error?.message, error?.detail].join(' ').trim(),
    ]);
    return print(options, { ...found, runs }, [
      ...columns([row(found)]),
      found.reminder ?? found.message ?? '',
      ...(found.deliver ? ['Its final reply is sent to you.'] : []),
      ...(found.model ? ['It runs on the small model.'] : []),
      ...(found.problems ?? []),
      ...columns(history),
    ]);
  }

  const changed = await (action === 'run'
    ? client.call('POST /v1/agents/{agent}/schedules/{id}/run', one)
    : client.call('PATCH /v1/agents/{agent}/schedules/{id}', {
        ...one,
        json: { enabled: action === 'resume' },
      }));
  print(options, changed, columns([row(changed)]));
}

const dollars = (usd: number) => `$${usd.toFixed(4)}`;

function row(found: Schedule): string[] {
  const {
    id,
    name,
    schedule,
    enabled,
    nextLocalTimes: [next],
    timezone,
    costLast30DaysUsd: usd,
  } = found;
  const cost = found.message !== undefined || usd > 0 ? `${dollars(usd)} in 30 days` : '';
  const timing =
    schedule.kind === 'cron'
      ? schedule.expr
      : schedule.kind === 'every'
        ? `every ${schedule.everyMs / 60_000} min`
        : 'once';
  return [id, timing, next ? `next ${next} (${timezone})` : enabled ? 'done' : 'paused', cost, name];
}
