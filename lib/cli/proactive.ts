import type { Client, Input, Schedule } from '../client/index.ts';
import type { Environment } from '../platform/environment.ts';
import { connect, Refused } from './client.ts';
import { type AgentOptions, columns, print, when } from './print.ts';

const MAX_LISTED = 1000;

type Timing = Input<'POST /v1/agents/{agent}/schedules'>['json']['schedule'];
type Resolution = Input<'PATCH /v1/agents/{agent}/commitments/{id}'>['json'];

export interface NewSchedule {
  cron?: string;
  tz?: string;
  at?: string;
  every?: number;
  reminder?: string;
  message?: string;
  name?: string;
}

export class ProactiveCommands {
  readonly #client: Client;
  readonly #options: AgentOptions;
  readonly #agent: string;

  constructor(environment: Environment, options: AgentOptions) {
    this.#client = connect(environment);
    this.#options = options;
    this.#agent = options.agent;
  }

  async schedules(all: boolean): Promise<void> {
    const page = await this.#client.list(
      'GET /v1/agents/{agent}/schedules',
      { agent: this.#agent, query: all ? {} : { spent: 'false' } },
      MAX_LISTED,
    );
    print(
      this.#options,
      page,
      page.items.length > 0 ? columns(page.items.map(row)) : ['There are no schedules.'],
    );
  }

  async add({ cron: expr, tz, at, every: everyMs, ...rest }: NewSchedule): Promise<void> {
    const timings: (Timing | false)[] = [
      expr !== undefined && { kind: 'cron', expr, tz },
      at !== undefined && { kind: 'at', at },
      everyMs !== undefined && { kind: 'every', everyMs },
    ];
    const [schedule, another] = timings.filter((timing) => timing !== false);
    if (!schedule || another) throw new Refused('Give one of --cron, --at and --every.');
    if (tz && expr === undefined)
      throw new Refused('--tz goes with --cron. Give --at an offset instead, such as +09:00.');
    const made = await this.#client.call('POST /v1/agents/{agent}/schedules', {
      agent: this.#agent,
      json: { ...rest, schedule },
    });
    print(this.#options, made, [
      `Added ${made.id}. Next, in ${made.timezone}:`,
      ...made.nextLocalTimes.map((time) => `  ${time}`),
    ]);
  }

  async schedule(action: 'show' | 'pause' | 'resume' | 'run' | 'remove', word: string): Promise<void> {
    const found = await this.#client.call('GET /v1/agents/{agent}/schedules/{id}', {
      agent: this.#agent,
      id: word,
    });
    const one = { agent: this.#agent, id: found.id };
    if (action === 'remove') {
      await this.#client.call('DELETE /v1/agents/{agent}/schedules/{id}', one);
      return print(this.#options, found, [`Removed ${found.id}.`]);
    }
    if (action === 'show') {
      const { items: runs } = await this.#client.list('GET /v1/agents/{agent}/schedules/{id}/runs', one, 10);
      const history = runs.map(({ scheduledAt, status, count, reason, error }) => [
        when(scheduledAt),
        status,
        count > 1 ? `${count} times` : '',
        reason ?? error?.message ?? '',
      ]);
      return print(this.#options, { ...found, runs }, [
        ...columns([row(found)]),
        found.reminder ?? found.message ?? '',
        ...columns(history),
      ]);
    }
    const changed = await (action === 'run'
      ? this.#client.call('POST /v1/agents/{agent}/schedules/{id}/run', one)
      : this.#client.call('PATCH /v1/agents/{agent}/schedules/{id}', {
          ...one,
          json: { enabled: action === 'resume' },
        }));
    print(this.#options, changed, columns([row(changed)]));
  }

  async commitments(all: boolean): Promise<void> {
    const page = await this.#client.list(
      'GET /v1/agents/{agent}/commitments',
      { agent: this.#agent, query: { all: `${all}` } },
      MAX_LISTED,
    );
    const rows = page.items.map(({ id, status, dueAt, text }) => [id, status, when(dueAt), text]);
    print(this.#options, page, rows.length > 0 ? columns(rows) : ['There are no commitments.']);
  }

  async resolve(id: string, json: Resolution): Promise<void> {
    const changed = await this.#client.call('PATCH /v1/agents/{agent}/commitments/{id}', {
      agent: this.#agent,
      id,
      json,
    });
    print(this.#options, changed, [
      `It is ${changed.status}${json.status === 'snoozed' ? ` until ${when(changed.dueAt)}` : ''}.`,
    ]);
  }

  async heartbeat(): Promise<void> {
    const view = await this.#client.call('GET /v1/agents/{agent}/heartbeat', { agent: this.#agent });
    const { nextBeatAt, lastBeat, lastLook, items, problem } = view;
    print(
      this.#options,
      view,
      columns([
        ['Next beat', when(nextBeatAt) || 'none'],
        [
          'Last beat',
          lastBeat
            ? `${when(lastBeat.at)}, ${lastBeat.outcome}, for: ${[...new Set(lastBeat.reasons.map(({ kind }) => kind))].join(', ')}`
            : 'none',
        ],
        ...(lastLook?.skipped
          ? [['Skipped', `${when(lastLook.at)}, ${lastLook.skipped.replaceAll('_', ' ')}`]]
          : []),
        ...items.map(({ text, cadence }) => ['Item', `${text.slice(0, 80)} (${cadence})`]),
        ...(problem ? [['Problem', problem]] : []),
      ]),
    );
  }
}

function row({ id, name, schedule, enabled, nextLocalTimes: [next], timezone }: Schedule): string[] {
  const timing =
    schedule.kind === 'cron'
      ? schedule.expr
      : schedule.kind === 'every'
        ? `every ${schedule.everyMs / 60_000} min`
        : 'once';
  return [id, timing, next ? `next ${next} (${timezone})` : enabled ? 'done' : 'paused', name];
}
