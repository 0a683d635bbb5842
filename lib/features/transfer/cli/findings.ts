import type { Client } from '../../../client/index.ts';
import type { Report } from './report.ts';

const MAX_LISTED = 10_000;

/** Adds to the report what an imported agent's skills and schedules still lack, and what its prompt leaves out. */
export async function addFindings(
  client: Client,
  agent: string,
  hasSchedules: boolean,
  report: Report,
): Promise<void> {
  const query = { spent: 'false', check: 'true' } as const;
  const [skills, schedules, { parts }] = await Promise.all([
    client.list('GET /v1/agents/{agent}/skills', { agent }, MAX_LISTED),
    hasSchedules
      ? client.list('GET /v1/agents/{agent}/schedules', { agent, query }, MAX_LISTED)
      : { items: [] },
    client.call('GET /v1/agents/{agent}/context', { agent }),
  ]);

  const own = skills.items.filter(
    ({ source, status }) => !/bundled|managed/.test(source) && status !== 'shadowed',
  );
  report.readiness.push(
    ...own.map(({ name, status, problems }) => ({
      agent,
      kind: 'skill' as const,
      name,
      lacks: status === 'ready' ? [] : problems,
    })),
    ...schedules.items.map(({ name, problems = [] }) => ({
      agent,
      kind: 'schedule' as const,
      name,
      lacks: problems,
    })),
  );

  const cut = parts.filter(({ truncated }) => truncated).map(({ name }) => name);
  if (cut.length > 0)
    report.notes.push(
      `The prompt of ${agent} has only part of ${cut.join(', ')}. See \`wakeful doctor --agent ${agent}\`.`,
    );
}
