import { z } from 'zod';
import { whileFree } from '../../core/accounts/agents.ts';
import type { Behaviour } from '../../core/runs/behaviour.ts';
import type { AgentContext } from '../../core/runs/contexts.ts';
import { checksIn, Diagnosis } from '../../core/runs/health-check.ts';
import { defineJob, type JobContext, putJob } from '../../core/runs/job.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { MINUTE } from '../../platform/clock.ts';
import { isOutage, messageOf } from '../../platform/fault.ts';
import { put, recordType, unchanged } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';

export const Finding = z.object({ check: z.string(), ...Diagnosis.shape });
export type Finding = z.infer<typeof Finding>;

/** An agent's latest checkup. A worker runs it, because only a worker has the model's key and the index. */
const Checkup = z.object({
  agent: z.string(),
  fix: z.boolean(),
  /** Null until the checkup is done. */
  findings: z.array(Finding).nullable(),
  createdAt: z.number(),
});

export const checkupKey = (agent: string) => `${ownedBy(agent)}checkup`;
export const CheckupRecord = recordType('checkup', Checkup, {
  // `onForget` removes the checkup, whose findings may quote a file.
  forget: 'own-step',
  restore: 'put-back',
  export: 'none',
  changes: 'none',
});

export async function startCheckup({ user, agent }: AgentContext, fix: boolean): Promise<void> {
  const job = putJob(user, CheckupRecord, checkupKey(agent), {
    agent,
    fix,
    findings: null,
    createdAt: user.clock.now(),
  });
  await untilUncontended(
    async () => (await user.records.commit([await whileFree(user, agent), job])).ok || CONTENDED,
  );
}

export const checkupJob = defineJob(
  CheckupRecord,
  async (context, stored) => {
    if (stored.value.findings) return undefined;

    const found = examinations(context.features).map(
      async ({ name: check, run, healthy }): Promise<Finding[]> => {
        const faults = await run(context, stored.value.fix).catch((error: unknown): Diagnosis[] => [
          {
            status: 'error',
            message: messageOf(error),
            advice: isOutage(error) ? 'Try again.' : "See the server's log.",
          },
        ]);
        return faults.length > 0
          ? faults.map((one) => ({ check, ...one }))
          : [{ check, status: 'ok', message: healthy }];
      },
    );
    const done = { ...stored.value, findings: (await Promise.all(found)).flat() };

    // The sweep changes the version of a slow job, so only a newer request for a checkup counts as a conflict.
    return untilUncontended(async () => {
      const now = await context.user.records.get(CheckupRecord, stored.key);
      if (now?.value.createdAt !== done.createdAt || now.value.fix !== done.fix) return 'more';
      const { ok } = await context.user.records.commit([
        put(CheckupRecord, stored.key, done, { expect: unchanged(now) }),
      ]);
      return ok ? undefined : CONTENDED;
    });
  },
  { afterFailureMs: 10 * MINUTE },
);

/** One examination for each check that has `examine`, and a last one for all the checks that have only `watch`. */
export function examinations(features: Behaviour[]) {
  const checks = checksIn(features);
  const run = async (context: JobContext): Promise<Diagnosis[]> => {
    const problems = await Promise.all(
      checks.map(({ watch, examine }) => (examine ? undefined : watch?.(context))),
    );
    return problems.flatMap((message) => (message ? [{ status: 'warning', message }] : []));
  };
  return [
    ...checks.flatMap(({ name, examine }) => (examine ? { name, ...examine } : [])),
    { name: 'workspace', run, healthy: 'The checklist, the storage and the budget are in order.' },
  ];
}
