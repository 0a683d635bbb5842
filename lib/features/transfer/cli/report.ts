import type { Skipped } from '../../../cli/file-tree.ts';
import type { Outcome } from '../../../core/lifecycle/import-outcome.ts';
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
  notes: string[];
}

export function count(
  report: Report,
  agent: string,
  kind: string,
  name: string,
  { status, reason }: Outcome,
): void {
  const kinds = Object.hasOwn(report.agents, agent) ? report.agents[agent] : undefined;
  const counts = { ...kinds?.[kind] };
  report.agents[agent] = { ...kinds, [kind]: { ...counts, [status]: (counts[status] ?? 0) + 1 } };
  if (reason)
    report.skipped.push({ path: `${agent}: ${kind.endsWith('files') ? name : `${kind} "${name}"`}`, reason });
}

export function describeReport({ dryRun, agents, skipped, warnings, converted, notes }: Report): string[] {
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
    ...byReason('Not imported', skipped),
    ...byReason('Imported, but not in Unicode', warnings),
    ...byReason('Converted to UTF-8', changed),
    ...(notes.length > 0 ? ['', ...notes] : []),
  ];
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
