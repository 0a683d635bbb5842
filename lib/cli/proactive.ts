import type { CommitmentView } from '../http/routes/commitments.ts';
import type { HeartbeatView } from '../http/routes/heartbeat.ts';
import type { OccurrenceView, ScheduleView } from '../http/schedule-view.ts';
import type { Environment } from '../platform/environment.ts';
import { randomId } from '../platform/ids.ts';
import { agentPath, Client, Refused } from './client.ts';
import { type AgentOptions, columns, print, when } from './print.ts';

const MAX_LISTED = 1000;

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
  readonly #path: string;

  constructor(environment: Environment, options: AgentOptions) {
    this.#client = new Client(environment);
    this.#options = options;
    this.#path = agentPath(options.agent);
  }

  async schedules(all: boolean): Promise<void> {
    const page = await this.#client.list<ScheduleView>(
      `${this.#path}/schedules`,
      all ? {} : { spent: 'false' },
      MAX_LISTED,
    );
    print(
      this.#options,
      page,
      page.items.length > 0 ? columns(page.items.map(row)) : ['There are no schedules.'],
    );
  }

  async add({ cron: expr, tz, at, every: everyMs, ...rest }: NewSchedule): Promise<void> {
    const timings = [
      expr !== undefined && { kind: 'cron', expr, tz },
      at !== undefined && { kind: 'at', at },
      everyMs !== undefined && { kind: 'every', everyMs },
    ].filter(Boolean);
    if (timings.length !== 1) throw new Refused('Give one of --cron, --at and --every.');
    if (tz && expr === undefined)
      throw new Refused('--tz goes with --cron. Give --at an offset instead, such as +09:00.');
    const call = {
      method: 'POST',
      json: { ...rest, schedule: timings[0] },
      headers: { 'idempotency-key': randomId() },
    };
    const made = await this.#client.json<ScheduleView>(`${this.#path}/schedules`, call);
    print(this.#options, made, [
      `Added ${made.id}. Next, in ${made.timezone}:`,
      ...made.nextLocalTimes.map((time) => `  ${time}`),
    ]);
  }

  async schedule(action: 'show' | 'pause' | 'resume' | 'run' | 'remove', word: string): Promise<void> {
    const found = await this.#client.json<ScheduleView>(
      `${this.#path}/schedules/${encodeURIComponent(word)}`,
    );
    const path = `${this.#path}/schedules/${found.id}`;
    if (action === 'remove') {
      await this.#client.call(path, { method: 'DELETE' });
      return print(this.#options, found, [`Removed ${found.id}.`]);
    }
    if (action === 'show') {
      const { items: runs } = await this.#client.list<OccurrenceView>(`${path}/runs`, {}, 10);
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
      ? this.#client.json<ScheduleView>(`${path}/run`, { method: 'POST' })
      : this.#client.json<ScheduleView>(path, { method: 'PATCH', json: { enabled: action === 'resume' } }));
    print(this.#options, changed, columns([row(changed)]));
  }

  async commitments(all: boolean): Promise<void> {
    const page = await this.#client.list<CommitmentView>(
      `${this.#path}/commitments`,
      { all: String(all) },
      MAX_LISTED,
    );
    const rows = page.items.map(({ id, status, dueAt, text }) => [id, status, when(dueAt), text]);
    print(this.#options, page, rows.length > 0 ? columns(rows) : ['There are no commitments.']);
  }

  async resolve(id: string, json: { status: string; until?: string }): Promise<void> {
    const changed = await this.#client.json<CommitmentView>(
      `${this.#path}/commitments/${encodeURIComponent(id)}`,
      { method: 'PATCH', json },
    );
    print(this.#options, changed, [
      `It is ${changed.status}${json.until ? ` until ${when(changed.dueAt)}` : ''}.`,
    ]);
  }

  async heartbeat(): Promise<void> {
    const view = await this.#client.json<HeartbeatView>(`${this.#path}/heartbeat`);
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

function row({ id, name, schedule, enabled, nextLocalTimes: [next], timezone }: ScheduleView): string[] {
  const timing =
    schedule.kind === 'cron'
      ? schedule.expr
      : schedule.kind === 'every'
        ? `every ${schedule.everyMs / 60_000} min`
        : 'once';
  return [id, timing, next ? `next ${next} (${timezone})` : enabled ? 'done' : 'paused', name];
}
