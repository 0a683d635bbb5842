import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SingleBar } from 'cli-progress';
import { Refused } from '../../../cli/client.ts';
import { makeAgent } from '../../../cli/make-agent.ts';
import { ApiError, type Client } from '../../../client/index.ts';
import { MAIN_AGENT } from '../../../core/accounts/agents.ts';
import { isAdded } from '../../../core/accounts/rights.ts';
import { STANDARD_NAMES, standardName } from '../../../core/workspace/prompt-files.ts';
import { derivedId } from '../../../platform/ids.ts';
import type { Manifest } from '../manifest.ts';
import { decoderFor } from './encoding.ts';
import { addFindings } from './findings.ts';
import { heartbeatsOf } from './heartbeat-report.ts';
import { addOldPaths } from './old-paths.ts';
import type { AgentPlan, Plan } from './plan.ts';
import { count, type Report } from './report.ts';
import { ALL_AGENTS, type Destination, type SendOptions, sendFiles, sendRecords } from './sender.ts';
import { readSource } from './source.ts';

interface ImportOptions extends SendOptions {
  /** The id that the first agent gets here. */
  agent?: string;
  enableSchedules: boolean;
  encoding?: string;
}

export async function importFrom(client: Client, path: string, given: ImportOptions): Promise<Report> {
  const decode = given.encoding === undefined ? undefined : decoderFor(given.encoding);
  const spool = mkdtempSync(join(tmpdir(), 'wakeful-import-'));
  const bar = new SingleBar({ format: '{bar} {value} of {total}', clearOnComplete: true, hideCursor: false });
  const interrupted = () => process.exit(130);
  const tidy = () => rmSync(spool, { recursive: true, force: true });
  process.once('SIGINT', interrupted).once('exit', tidy);

  try {
    const plan = await readSource(path, spool, decode);
    if (plan.source !== 'export') addOldPaths(plan, spool);
    const options = {
      ...given,
      decode,
      source: derivedId(plan.agents[0]?.manifest?.originId ?? realpathSync(path)),
    };
    const report: Report = {
      dryRun: options.dryRun,
      source: plan.source,
      agents: {},
      skipped: plan.skipped,
      warnings: [],
      converted: [],
      mended: [],
      aliases: [],
      readiness: [],
      heartbeats: [],
      notes: [],
    };

    const known = (await client.list('GET /v1/agents', {}, 1000)).items.map(({ id }) => id);
    const to = (agent: string, kind: string): Destination => ({
      client,
      agent,
      exists: agent === ALL_AGENTS || known.includes(agent) || !options.dryRun,
      done(name, outcome) {
        count(report, agent, kind, name, outcome);
        bar.increment();
      },
      warn: (name, reason) => report.warnings.push({ path: `${agent}: ${name}`, reason }),
      converted: (name) => report.converted.push(`${agent}: ${name}`),
    });

    const agents = renamed(plan, options.agent);
    bar.start(totalOf(plan), 0);
    await adoptZone(client, plan.timezone, report);
    await adoptWishes(client, plan.agents[0]?.manifest?.briefWishes, report);
    await sendFiles(to(ALL_AGENTS, 'skill files'), plan.personalSkills, options);
    for (const agent of agents)
      await importAgent(client, agent, { known: known.includes(agent.id), to, report }, options);
    if (!options.dryRun)
      report.heartbeats = await heartbeatsOf(
        client,
        agents.map(({ id }) => id),
      );
    advise(report, plan, options);
    return report;
  } finally {
    bar.stop();
    process.off('SIGINT', interrupted).off('exit', tidy);
    tidy();
  }
}

function renamed({ agents }: Plan, id: string | undefined): AgentPlan[] {
  const first = agents.find((agent) => agent.id === MAIN_AGENT) ?? agents[0];
  if (id === undefined || id === first?.id) return agents;
  if (agents.some((agent) => agent.id === id))
    throw new Refused(`--agent: the source has another agent called "${id}".`);
  return agents.map((agent) => (agent === first ? { ...agent, id } : agent));
}

function totalOf({ agents, personalSkills }: Plan): number {
  const lists = [
    personalSkills,
    ...agents.flatMap(({ files, records }) => [files, ...Object.values(records)]),
  ];
  return lists.reduce((sum, list) => sum + list.length, 0);
}

/** A schedule with no time zone follows the user's, so a user who still has the default zone gets the source's. */
async function adoptZone(
  client: Client,
  timezone: string | undefined,
  { dryRun, notes }: Report,
): Promise<void> {
  const own = (await client.call('GET /v1/me')).timezone;
  if (!timezone || timezone === own) return;
  if (own !== 'UTC') return void notes.push(`The source's time zone is ${timezone}. Yours stays ${own}.`);

  try {
    if (!dryRun) await client.call('PATCH /v1/me', { json: { timezone } });
    notes.push(`Your time zone ${dryRun ? 'would be' : 'is now'} ${timezone}.`);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    notes.push(`The source's time zone was not taken. ${error.message}`);
  }
}

/** Wishes alone start no run: the user still chooses the hour, and that the model writes. */
async function adoptWishes(
  client: Client,
  briefWishes: Manifest['briefWishes'],
  { dryRun, notes }: Report,
): Promise<void> {
  if (!briefWishes || (await client.call('GET /v1/me')).briefWishes) return;
  if (!dryRun) await client.call('PATCH /v1/me', { json: { briefWishes } });
  notes.push(`Your wishes for the morning brief ${dryRun ? 'would be' : 'are now'} the source's.`);
}

interface Progress {
  known: boolean;
  report: Report;
  to(agent: string, kind: string): Destination;
}

async function importAgent(
  client: Client,
  plan: AgentPlan,
  { known, to, report }: Progress,
  options: ImportOptions,
): Promise<void> {
  const { id, name, files, records, manifest } = plan;
  const { dryRun, overwrite, enableSchedules: enable } = options;

  if (!known && !dryRun) await makeAgent(client, { id, name: name?.trim() || undefined });
  // Settings are imported before the files, so that no heartbeat or schedule runs with more rights than the agent had.
  if (manifest && !dryRun) await adoptSettings(client, id, manifest, overwrite, report);
  await sendFiles(to(id, 'files'), files, options, plan.labels);

  // An agent that comes with standard files has had its first conversation. An export is the whole workspace,
  // so it needs no templates.
  const present = files.flatMap(({ path }) => standardName(path) ?? []);
  const isUnwanted = (one: string) =>
    manifest !== undefined || (one === 'BOOTSTRAP.md' && present.length > 0);
  const dropTemplates = STANDARD_NAMES.filter((one) => isUnwanted(one) && !present.includes(one));
  if (!dryRun)
    await client.call('POST /v1/agents/{agent}/import/files', {
      agent: id,
      json: { files: [], dropTemplates },
    });

  const kinds = (await client.list('GET /v1/export/kinds', {})).items.map(({ kind }) => kind);
  // Conversations go first, so that a card which waits for an answer does not take an old message for one.
  for (const kind of new Set(['transcripts' as const, ...kinds]))
    await sendRecords(to(id, kind), kind, records[kind] ?? [], { dryRun, overwrite, enable });
  for (const [kind, items] of Object.entries(records)) {
    if (items.length > 0 && !kinds.some((one) => one === kind))
      report.skipped.push({ path: `${kind}.json`, reason: `This server has no feature that keeps ${kind}.` });
  }

  if (!dryRun) await addFindings(client, id, kinds.includes('schedules'), report);
}

async function adoptSettings(
  client: Client,
  id: string,
  { agent, trust }: Manifest,
  overwrite: boolean,
  { notes }: Report,
): Promise<void> {
  const [here, rights] = await Promise.all([
    client.call('GET /v1/agents/{agent}', { agent: id }),
    client.call('GET /v1/agents/{agent}/trust', { agent: id }),
  ]);
  const { tools, levels } = rights;
  const isUntouched =
    [id, agent.name].includes(here.name) &&
    Object.values(here.memory).every(Boolean) &&
    tools.profile === 'full' &&
    tools.allow.length + tools.deny.length === 0 &&
    Object.entries(levels).every(([capability, level]) => isAdded(capability) || level === 'auto');
  if (Object.keys(trust.levels).some((capability) => !(capability in levels)))
    notes.push(`${id} had connectors. Their secrets are never exported, so add them again.`);
  if (!isUntouched && !overwrite) return;

  // A rule for a connector's tool must hold before the connector is there, and only a pattern can.
  const rules = (names: string[]) =>
    names.map((rule) => (rule.includes('/') && !rule.endsWith('*') ? `${rule}*` : rule));
  const json = {
    tools: {
      ...trust.tools,
      allow: trust.tools.allow.filter((rule) => !rule.includes('/')),
      deny: rules(trust.tools.deny),
    },
    levels: Object.fromEntries(Object.entries(trust.levels).filter(([capability]) => capability in levels)),
  };
  await client.call('PATCH /v1/agents/{agent}/trust', { agent: id, json });
  await client.call('PATCH /v1/agents/{agent}', {
    agent: id,
    json: { name: agent.name, memory: agent.memory },
  });
}

function advise({ agents, notes, dryRun }: Report, plan: Plan, { enableSchedules }: ImportOptions): void {
  const kinds = Object.values(agents).flatMap((one) => Object.entries(one));
  if (dryRun)
    notes.push(
      'What skills and schedules still lack is checked once they are imported, and HEARTBEAT.md is read then.',
    );
  if (!enableSchedules && kinds.some(([kind, counts]) => kind === 'schedules' && counts.created))
    notes.push(
      'Schedules are paused, so that nothing fires twice. Once the old agent is stopped, import again with --enable-schedules.',
    );
  if (plan.source === 'openclaw' && kinds.some(([kind]) => kind === 'schedules'))
    notes.push(
      "Jobs' delivery channels do not come. A job that announced its result sends its final reply to your inbox.",
    );
  if (
    plan.source === 'workspace' &&
    plan.agents[0]?.files.some(({ path }) => standardName(path) === 'AGENTS.md')
  )
    notes.push(
      'OpenClaw keeps schedules, and now the heartbeat checklist, outside the workspace. To bring those, import ~/.openclaw.',
    );
  if (kinds.some(([, counts]) => counts.kept))
    notes.push('To replace what was changed here, import again with --overwrite.');
}
