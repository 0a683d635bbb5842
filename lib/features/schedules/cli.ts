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
  watch?: string;
  watchInput?: Record<string, unknown>;
  watchPage?: string;
  watchCommand?: string;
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
  { cron: expr, tz, at, every: everyMs, watch, watchInput, watchPage, watchCommand, ...rest }: NewSchedule,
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
    json: { ...rest, schedule, watch: watchOf({ watch, watchInput, watchPage, watchCommand }) },
  });
  print(options, made, [
    `Added ${made.id}. Next, in ${made.timezone}:`,
    ...made.nextLocalTimes.map((time) => `  ${time}`),
  ]);
}

function watchOf({
  watch: tool,
  watchInput,
  watchPage: url,
  watchCommand: command,
}: NewSchedule): Schedule['watch'] {
  const [watch, another] = [
    tool !== undefined && { tool, input: watchInput ?? {} },
    url !== undefined && { tool: 'web_fetch', input: { url } },
    command !== undefined && { tool: 'bash', input: { command } },
  ].filter((one) => one !== false);
  if (another) throw new Refused('Give one of --watch, --watch-page and --watch-command.');
  if (watchInput && tool === undefined) throw new Refused('--watch-input goes with --watch.');
  return watch;
}

function watchLines({ watch, checks }: Schedule): string[] {
  if (!watch) return [];
  const what = `It watches ${watch.tool} ${JSON.stringify(watch.input)}.`;
  if (!checks) return [what, 'It has not been checked yet.'];
  const { lastCheckedAt, unchanged, restless, failing } = checks;
  return [
    what,
    `Last checked ${when(lastCheckedAt)}. Checks in a row with no change: ${unchanged}.`,
    ...(restless ? ['The result differs nearly every time, so its runs are held back.'] : []),
    ...(failing ? [`The read has failed since ${when(failing.since)}.`] : []),
  ];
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
      ...watchLines(found),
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
