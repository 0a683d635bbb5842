import type { Skipped } from '../../../cli/file-tree.ts';
import type { Outcome } from '../../../core/lifecycle/import-outcome.ts';
import { HOME } from '../../../core/workspace/aliases.ts';
import { describeHeartbeat, type HeartbeatReport } from './heartbeat-report.ts';
import type { Plan } from './plan.ts';

const MAX_SHOWN = 10;

type Counts = Partial<Record<Outcome['status'], number>>;

export interface Report {
  dryRun: boolean;
  source: Plan['source'];
  /** Counts of outcomes by agent, and then by kind. Personal skills are under `*`. */
  agents: Record<string, Record<string, Counts>>;
  /** Everything that was not imported, and why. */
  skipped: Skipped[];
  /** Files that were imported with a name or a text that is not Unicode. */
  warnings: Skipped[];
  /** Files that `--encoding` turned into UTF-8. */
  converted: string[];
  /** What an earlier import brought wrongly, and this one put right. */
  mended: Skipped[];
  /** The absolute paths that now mean each agent's workspace. */
  aliases: { agent: string; path: string }[];
  /** Each skill and schedule, with what it still lacks. A dry run has none. */
  readiness: { agent: string; kind: 'skill' | 'schedule'; name: string; lacks: string[] }[];
  /** How each agent's HEARTBEAT.md was read, if it has anything in it. A dry run has none. */
  heartbeats: HeartbeatReport[];
  notes: string[];
}

export function count(
  report: Report,
  agent: string,
  kind: string,
  name: string,
  { status, reason, mended }: Outcome,
): void {
  if (kind === 'aliases' && !reason) return void report.aliases.push({ agent, path: name });
  const kinds = Object.hasOwn(report.agents, agent) ? report.agents[agent] : undefined;
  const counts = { ...kinds?.[kind] };
  report.agents[agent] = { ...kinds, [kind]: { ...counts, [status]: (counts[status] ?? 0) + 1 } };
  const path = `${agent}: ${kind.endsWith('files') ? name : `${kind} "${name}"`}`;
  if (reason) report.skipped.push({ path, reason });
  if (mended) report.mended.push({ path, reason: mended });
}

export function describeReport(report: Report): string[] {
  const { dryRun, agents, skipped, warnings, converted, aliases, readiness, notes } = report;
  const countLines = Object.entries(agents).flatMap(([agent, kinds]) => [
    agent === '*' ? 'For all your agents' : `Agent ${agent}`,
    ...Object.entries(kinds).map(
      ([kind, counts]) =>
        `  ${kind}: ${Object.entries(counts)
          .map(([status, total]) => `${total} ${status}`)
          .join(', ')}`,
    ),
  ]);
  const changed = converted.map((path) => ({ path, reason: 'The source is not changed.' }));
  return [
    ...(dryRun ? ['This is a dry run. Nothing was changed.'] : []),
    ...countLines,
    ...byReason(dryRun ? 'Would be mended' : 'Mended', report.mended),
    ...byReason('Not imported', skipped),
    ...byReason('Imported, but not in Unicode', warnings),
    ...byReason('Converted to UTF-8', changed),
    ...byReason(
      'Old paths that lead to the workspace',
      aliases.map(({ agent, path }) => ({ path: path.replace(HOME, '~'), reason: `Agent ${agent}` })),
    ),
    ...describeReadiness(readiness),
    ...report.heartbeats.flatMap(describeHeartbeat),
    ...(notes.length > 0 ? ['', ...notes] : []),
  ];
}

function describeReadiness(readiness: Report['readiness']): string[] {
  return [...new Set(readiness.map(({ agent }) => agent))].flatMap((agent) => {
    const own = readiness.filter((one) => one.agent === agent);
    const totals = ['skill', 'schedule'].flatMap((kind) => {
      const all = own.filter((one) => one.kind === kind);
      const ready = all.filter(({ lacks }) => lacks.length === 0);
      return all.length > 0 ? `${ready.length} of ${all.length} ${kind}s` : [];
    });
    const lines = own.flatMap(({ kind, name, lacks }) =>
      lacks.length > 0 ? [`  The ${kind} "${name}"`, ...lacks.map((lack) => `    ${lack}`)] : [],
    );
    const advice =
      lines.length > 0 ? [`  \`wakeful doctor --agent ${agent}\` says what to do about each.`] : [];
    return ['', `Ready for ${agent}: ${totals.join(', ')}`, ...lines, ...advice];
  });
}

function byReason(heading: string, files: Skipped[]): string[] {
  const lines = [...new Set(files.map(({ reason }) => reason))].flatMap((reason) => {
    const paths = files.filter((one) => one.reason === reason).map(({ path }) => `    ${path}`);
    const more =
      paths.length > MAX_SHOWN ? [`    and ${paths.length - MAX_SHOWN} more, which --json lists`] : [];
    return [`  ${reason}`, ...paths.slice(0, MAX_SHOWN), ...more];
  });
  return lines.length > 0 ? ['', heading, ...lines] : [];
}
