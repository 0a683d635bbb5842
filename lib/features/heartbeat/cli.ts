import { connect } from '../../cli/client.ts';
import { type AgentOptions, columns, print, when } from '../../cli/print.ts';
import type { Environment } from '../../platform/environment.ts';
import { Fault } from '../../platform/fault.ts';
import { rangesOf } from './line-ranges.ts';
import type { Correction, Kind, Meaning } from './meaning.ts';
import type { HeartbeatView, ItemView } from './view-schema.ts';

const WAIT_SECONDS = 20;
const SHOWN_CHARS = 60;
const EVERY_DAY = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'] as const;
const READ_BY = {
  code: 'read by code',
  model: 'read by the model',
  owner: 'corrected',
  unread: 'not read yet',
};

interface Flags {
  lines?: string;
  kind?: Kind;
  cron?: string[];
  every?: number;
  at?: string;
  tz?: string;
  hours?: string;
}

const fetchView = (environment: Environment, agent: string, wait = WAIT_SECONDS) =>
  connect(environment).call('GET /v1/agents/{agent}/heartbeat', { agent, query: { wait } });

export async function showHeartbeat(environment: Environment, options: AgentOptions): Promise<void> {
  show(await fetchView(environment, options.agent), options);
}

export async function correctItem(
  environment: Environment,
  item: string,
  given: Flags,
  options: AgentOptions,
) {
  const { agent } = options;
  const [json, id] = [correctionIn(given), await idOf(environment, agent, item)];
  show(
    await connect(environment).call('PATCH /v1/agents/{agent}/heartbeat/items/{id}', { agent, id, json }),
    options,
  );
}

export async function undoCorrection(environment: Environment, item: string, options: AgentOptions) {
  const { agent } = options;
  const id = await idOf(environment, agent, item);
  show(
    await connect(environment).call('DELETE /v1/agents/{agent}/heartbeat/items/{id}/correction', {
      agent,
      id,
    }),
    options,
  );
}

export async function readAgain(environment: Environment, options: AgentOptions) {
  await connect(environment).call('POST /v1/agents/{agent}/heartbeat/reading', { agent: options.agent });
  await showHeartbeat(environment, options);
}

export async function confirmPlan(environment: Environment, plan: string, options: AgentOptions) {
  const request = { agent: options.agent, json: { plan } };
  show(await connect(environment).call('POST /v1/agents/{agent}/heartbeat/confirmation', request), options);
}

export async function answerProposal(
  environment: Environment,
  proposal: string,
  decision: 'accept' | 'decline',
  options: AgentOptions,
) {
  const { agent } = options;
  const id = idAmong((await fetchView(environment, agent)).proposals, proposal, 'proposal for');
  const request = { agent, id, json: { decision } };
  show(await connect(environment).call('POST /v1/agents/{agent}/heartbeat/proposals/{id}', request), options);
}

async function idOf(environment: Environment, agent: string, idOrLine: string): Promise<string> {
  const { items, notes } = await fetchView(environment, agent);
  return idAmong([...items, ...notes], idOrLine, 'item of');
}

function idAmong(all: { id: string; lines: number[] }[], idOrLine: string, what: string): string {
  const found = all.find(({ id, lines }) => id === idOrLine || lines.includes(Number(idOrLine)));
  if (!found) throw new Fault('not_found', `No ${what} HEARTBEAT.md has the id or line ${idOrLine}.`);
  return found.id;
}

function correctionIn({ lines, kind, cron = [], every, at, tz, hours }: Flags): Correction {
  const timings: Meaning['timings'] = [
    ...cron.map((expr) => ({ kind: 'cron' as const, expr })),
    ...(every === undefined ? [] : [{ kind: 'every' as const, everyMs: every }]),
    ...(at === undefined ? [] : [{ kind: 'at' as const, at }]),
  ];
  if (timings.length === 0 && [kind, tz, hours].every((value) => value === undefined))
    throw new Fault(
      'invalid_request',
      'Give at least one of --kind, --cron, --every, --at, --tz and --hours.',
    );
  return {
    kind,
    lines: lines?.split(',').map(Number),
    timings: timings.length > 0 ? timings : undefined,
    zone: tz === 'mine' ? null : tz,
    hours: hours === undefined ? undefined : spansIn(hours),
  };
}

function spansIn(hours: string): Meaning['hours'] {
  if (hours === 'all') return [];
  const [, from, until] = /^(\d?\d:\d\d) ?[-–] ?(\d?\d:\d\d)$/.exec(hours) ?? [];
  if (!from || !until)
    throw new Fault('invalid_request', '--hours takes a span such as 08:00-22:00, or "all".');
  return [{ days: [...EVERY_DAY], from: from.padStart(5, '0'), until: until.padStart(5, '0') }];
}

function show(view: HeartbeatView, options: AgentOptions): void {
  const { nextBeatAt, lastBeat, lastLook, items, notes, proposals, reading, day, toConfirm, problem } = view;
  const reasons = [...new Set(lastBeat?.reasons.map(({ kind }) => kind))].join(', ');
  const unread = rangesOf(reading.unreadLines.map((line) => line - 1)).join(', ');
  const rows = [
    ['Next beat', when(nextBeatAt) || 'none'],
    ['Last beat', lastBeat ? `${when(lastBeat.at)}, ${lastBeat.outcome}, for: ${reasons}` : 'none'],
    lastLook?.skipped && ['Skipped', `${when(lastLook.at)}, ${lastLook.skipped.replaceAll('_', ' ')}`],
    ...items.flatMap((item) => rowsOf('Item', item)),
    ...notes.flatMap((item) => rowsOf('Note', item)),
    ...proposals.flatMap(({ lines, proposed }) => [
      ['Proposed', `${linesInWords(lines)}: ${proposed}`],
      ['', `To settle it: wakeful heartbeat accept ${lines[0]}, or decline ${lines[0]}`],
    ]),
    reading.status === 'reading' && ['Reading', 'The file is still being read.'],
    reading.status === 'unread' && ['Unread', `Lines ${unread}. To try again: wakeful heartbeat read`],
    ['A day', day.summary],
    toConfirm && ['To allow', `wakeful heartbeat confirm ${toConfirm}`],
    problem && ['Problem', problem],
  ];
  print(options, view, columns(rows.filter((row) => Array.isArray(row))));
}

function rowsOf(label: string, { text, cadence, lines, when: timing, readBy }: ItemView): string[][] {
  const shown = text.replace(/\s+/g, ' ').slice(0, SHOWN_CHARS);
  return [
    [label, label === 'Item' ? `${shown} (${cadence})` : shown],
    ['', `${linesInWords(lines)}: ${timing}; ${READ_BY[readBy]}`],
  ];
}

const linesInWords = (lines: number[]) =>
  `${lines.length > 1 ? 'lines' : 'line'} ${rangesOf(lines.map((line) => line - 1)).join(', ')}`;
