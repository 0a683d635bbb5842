import { z } from 'zod';
import { whileFree } from '../../../core/accounts/agents.ts';
import type { AgentContext } from '../../../core/runs/contexts.ts';
import { ownedBy } from '../../../core/workspace/owned-by.ts';
import { HOUR } from '../../../platform/clock.ts';
import { BOOKKEEPING } from '../../../platform/record-policies.ts';
import { put, recordType, remove, type Stored, unchanged } from '../../../platform/record-type.ts';
import type { RunnerClient } from '../../../platform/sandbox/runner-client.ts';
import { whenDue } from '../../../platform/sweep.ts';
import type { Job } from '../execution.ts';

const MAX_BYTES = 200 * 1024 * 1024;

const Names = z.array(z.string());
const Archive = z.object({
  id: z.string(),
  parts: z.number(),
  programs: Names,
  pythonModules: Names,
  nodePackages: Names,
});
type Archive = z.infer<typeof Archive>;

/** An agent's packages. A tainted command starts from the clean ones, and what it leaves reaches no clean command. */
const Packages = z.object({ clean: Archive.optional(), tainted: Archive.optional() });
type Packages = z.infer<typeof Packages>;

const packagesKey = (agent: string) => `${ownedBy(agent)}packages/archives`;
const archivesOf = ({ user, agent }: AgentContext) => user.blobs(`agents/${agent}/packages/`);

export const PackagesRecord = recordType('packages', Packages, {
  ...BOOKKEEPING,
  // A program could have put anything among its packages.
  forget: { drop: (agent) => `${ownedBy(agent)}packages/` },
  // The archives that a backup names may be gone.
  restore: 'leave',
});

/** Falls due some time after an archive is stored, to erase those that are no longer used. */
export const TidyRecord = recordType('packages-tidy', z.object({ agent: z.string() }), BOOKKEEPING);

export function readPackages({ user, agent }: AgentContext): Promise<Stored<Packages> | undefined> {
  return user.records.get(PackagesRecord, packagesKey(agent));
}

export interface Loaded {
  stored: Stored<Packages> | undefined;
  areTainted: boolean;
  remarks: string[];
}

export async function loadPackages(runner: RunnerClient, { context, network }: Job): Promise<Loaded> {
  const stored = await readPackages(context);
  const { clean, tainted } = stored?.value ?? {};
  const archive = (context.trust === 'untrusted' && !network.isScheduled && tainted) || clean;
  const remarks: string[] = [];
  async function* parts({ id, parts: count }: Pick<Archive, 'id' | 'parts'>) {
    for (let part = 0; part < count && remarks.length === 0; part++) {
      const blob = await archivesOf(context).get(`${id}/${part}`);
      if (blob) yield blob.body;
      else remarks.push('Some installed packages are lost. Install them again.');
    }
  }
  if (runner.packages !== (archive?.id ?? null))
    await runner.unpack(archive?.id ?? null, parts(archive ?? { id: '', parts: 0 }));
  return { stored, areTainted: archive !== undefined && archive === tainted, remarks };
}

/** Stores the runner's packages for the agent's later commands. Returns a remark if they could not be. */
export async function keepPackages(
  runner: RunnerClient,
  context: AgentContext,
  { stored, isClean }: Loaded & { isClean: boolean },
): Promise<string[]> {
  const { user, agent } = context;
  const id = user.newId();
  await user.records.commit([
    put(TidyRecord, `${ownedBy(agent)}packages-tidy`, { agent }, { dueAt: user.clock.now() + HOUR }),
  ]);
  let [parts, bytes] = [0, 0];
  const installed = await runner.pack(id, async (part) => {
    bytes += part.length;
    if (bytes <= MAX_BYTES)
      await archivesOf(context).put(`${id}/${parts++}`, part, { expect: 'absent', note: '' });
  });
  if (bytes > MAX_BYTES)
    return [
      `The new packages were not kept: an agent's may take ${MAX_BYTES / 2 ** 20} MiB when compressed.`,
    ];

  const archive = { ...installed, id, parts };
  const packages = isClean ? { clean: archive } : { clean: stored?.value.clean, tainted: archive };
  const { ok } = await user.records.commit([
    await whileFree(user, agent),
    put(PackagesRecord, packagesKey(agent), packages, { expect: unchanged(stored) }),
  ]);
  if (!ok) return ['The new packages were not kept, because another command installed some meanwhile.'];
  return isClean
    ? []
    : ['The command had met text from outside, so only commands that have too will find its packages.'];
}

export const erasePackages = (context: AgentContext) => archivesOf(context).purge('');

export const tidyPackages = whenDue(TidyRecord, async (user, job) => {
  const context = { user, agent: job.value.agent };
  const { clean, tainted } = (await readPackages(context))?.value ?? {};
  for await (const { key } of archivesOf(context).list('', { shallow: true })) {
    if (key !== `${clean?.id}/` && key !== `${tainted?.id}/`) await archivesOf(context).purge(key);
  }
  await user.records.commit([remove(job.key, unchanged(job))]);
});
