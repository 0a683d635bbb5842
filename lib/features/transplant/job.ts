import { findAgent } from '../../core/accounts/agents.ts';
import { defineJob, type JobContext } from '../../core/runs/job.ts';
import { Workspace } from '../../core/workspace/workspace.ts';
import { isFileFault } from '../../platform/fault.ts';
import { oneLine } from '../../text/note-lines.ts';
import { moveItems, noteInIdentity, takeBack } from './move.ts';
import { draftProposal } from './proposal.ts';
import { isBusy, putTransplant, type Transplant, TransplantRecord } from './transplant.ts';

export const transplantJob = defineJob(
  TransplantRecord,
  async (context, stored) => {
    const { user } = context;
    if (!isBusy(stored.value)) return undefined;
    const changes = await carryOut(context, stored.value);
    if (!changes) return 'more';

    // The sweep changes the version of a slow job, so the record is read again. Nothing else changes a busy transplant.
    const now = await user.records.get(TransplantRecord, stored.key);
    if (now?.value.status !== stored.value.status) return undefined;
    const { ok } = await user.records.commit([putTransplant(user, { ...stored.value, ...changes }, now)]);
    return ok ? undefined : 'more';
  },
  { onRestart: true },
);

/** Returns the changes to make to the transplant's record, or undefined if time ran out first. */
async function carryOut(
  context: JobContext,
  transplant: Transplant,
): Promise<Partial<Transplant> | undefined> {
  const { user, workspace: from, record, signal } = context;
  const { id, status, items } = transplant;
  if (status === 'proposing') return { ...(await draftProposal(context, transplant)), status: 'proposed' };

  const other = (await findAgent(user, transplant.to))?.value;
  const to = other && !other.deleting ? new Workspace(user, other.id) : undefined;
  const paths = [...new Set(items.map(({ path }) => path))];
  const notices = [...transplant.notices];
  const faultAsNotice = (error: unknown) => {
    if (!isFileFault(error)) throw error;
    return [error.message];
  };

  if (status === 'undoing') {
    for (const path of [...paths, 'IDENTITY.md']) {
      if (signal.aborted) return undefined;
      const both = takeBack(id, from, path).then(() => to && takeBack(id, to, path));
      notices.push(...((await both.catch(faultAsNotice)) ?? []));
    }
    return { status: 'undone', notices };
  }

  if (!to || !other)
    return { status: 'applied', notices: [`The agent "${transplant.to}" has been deleted.`] };
  for (const path of paths) {
    if (signal.aborted) return undefined;
    const ofFile = items.filter((item) => item.path === path);
    notices.push(...(await moveItems(id, from, to, ofFile).catch(faultAsNotice)));
  }

  const subject = oneLine(transplant.subject);
  if (items.length > 0) {
    await noteInIdentity(
      id,
      to,
      `- ${subject}: yours. It came from ${oneLine(record.value.name)} (agent ${from.agent}).`,
    );
    await noteInIdentity(
      id,
      from,
      `- ${subject}: now with ${oneLine(other.name)} (agent ${other.id}). Hand such work to them.`,
    );
  }
  return { status: 'applied', notices };
}
