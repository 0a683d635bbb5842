import { inThread } from '../../../platform/threads.ts';
import { AGENTS, AgentRecord } from '../../accounts/agents.ts';
import { wordsFor } from '../../accounts/profile.ts';
import { findStandardFiles, standardName } from '../../workspace/prompt-files.ts';
import { TEMPLATE_AUTHOR } from '../../workspace/provenance.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { scanning } from './file-tasks.ts';
import type { Order } from './order.ts';
import type { Survey } from './survey.ts';
import { forEachFile, versionsOf } from './versions.ts';

/**
 * A new agent starts with a copy of the main agent's USER.md, and a forget changes only its own agent. So it names each
 * other agent whose USER.md has what is being forgotten, now or as it started.
 */
export async function surveyOtherAgents(
  { user, agent }: Workspace,
  order: Order,
  survey: Survey,
): Promise<void> {
  const all = (await user.records.list(AgentRecord, { prefix: AGENTS })).map(({ value }) => value);
  const others = new Map(
    all.flatMap((one) => (one.id === agent || one.deleting ? [] : [[one.id, one.name]])),
  );
  await forEachFile(others.keys(), async (id) => {
    if (survey.isOutOfTime() || !(await holds(new Workspace(user, id), order))) return;
    const message = (await wordsFor(user)).say('forget.other_agent', {
      name: others.get(id) ?? id,
      file: 'USER.md',
    });
    survey.miss({ where: `${id}/USER.md`, reason: 'other_agent', message });
  });
}

async function holds(workspace: Workspace, order: Order): Promise<boolean> {
  const path = (await findStandardFiles(workspace)).get('USER.md')?.key ?? 'USER.md';
  const versions = (await versionsOf(workspace, path)).filter(
    ({ author, deleted }, index) => !deleted && (index === 0 || author === TEMPLATE_AUTHOR),
  );
  const files = await Promise.all(versions.map(({ id }) => workspace.read(path, id)));
  // The order's choice of matches does not apply, because no preview offers any in another agent's file.
  const search = { ...order.inFile(path), only: undefined, near: false };
  const isWholeFile = standardName(order.path ?? '') === 'USER.md';
  const scans = await inThread(workspace.user, scanning, {
    search: isWholeFile ? { ...search, copies: search.lookalikes } : search,
    format: 'prose',
    bodies: files.flatMap((file) => file?.body ?? []),
  });
  return scans.some((scan) => scan.holds);
}
