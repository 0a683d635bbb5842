import { z } from 'zod';
import { whileFree } from '../accounts/agents.ts';
import { MINUTE } from '../platform/clock.ts';
import { isOutage, messageOf } from '../platform/fault.ts';
import { put, recordType, remove, unchanged } from '../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../platform/records.ts';
import type { AgentContext, Feature } from '../runs/feature.ts';
import { defineJob, type JobContext, putJob } from '../runs/job.ts';
import { ownedBy } from '../workspace/owned-by.ts';
import { Finding, type Verdict } from './finding.ts';
import { checkConfiguration, checkModels } from './setup-checks.ts';
import { checkRuns, checkSchedules } from './work-checks.ts';
import { checkIndex, checkPrompt, checkSkills } from './workspace-checks.ts';

type Check = (context: JobContext, fix: boolean) => Promise<Verdict[]>;

/** Each with what it says when it finds nothing. */
const CHECKS: [Finding['check'], Check, string][] = [
  ['configuration', checkConfiguration, 'The settings are sound.'],
  ['model', checkModels, 'The key works for both models.'],
  ['prompt', checkPrompt, 'Every prompt file fits its budget.'],
  ['skills', checkSkills, 'Every skill loads.'],
  ['index', checkIndex, 'The index agrees with the files.'],
  ['schedules', checkSchedules, 'Every schedule is armed.'],
  ['runs', checkRuns, 'No run is stuck.'],
  ['workspace', checkTheRest, 'The checklist, the storage and the budget are in order.'],
];

/** An agent's latest. A worker does it, because only a worker has the model's key and the index. */
export const Checkup = z.object({
  agent: z.string(),
  fix: z.boolean(),
  /** Null until it is done. */
  findings: z.array(Finding).nullable(),
  createdAt: z.number(),
});
export type Checkup = z.infer<typeof Checkup>;
export const CheckupRecord = recordType('checkup', Checkup);
export const checkupKey = (agent: string) => `${ownedBy(agent)}checkup`;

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

const job = defineJob(
  CheckupRecord,
  async (context, stored) => {
    if (stored.value.findings) return undefined;
    const found = CHECKS.map(async ([check, run, healthy]): Promise<Finding[]> => {
      const verdicts = await run(context, stored.value.fix).catch((error: unknown): Verdict[] => [
        {
          status: 'error',
          message: messageOf(error),
          advice: isOutage(error) ? 'Try again.' : "See the server's log.",
        },
      ]);
      return verdicts.length > 0
        ? verdicts.map((one) => ({ check, ...one }))
        : [{ check, status: 'ok', message: healthy }];
    });
    const done = { ...stored.value, findings: (await Promise.all(found)).flat() };
    // The sweep changes the version of a job that is slow, so only a newer order counts as a conflict.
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

/** The sentinel's checks that no other covers. */
async function checkTheRest(context: JobContext): Promise<Verdict[]> {
  const checks = context.features
    .flatMap((feature) => feature.checks ?? [])
    .filter(({ name }) => name !== 'model' && name !== 'index');
  const problems = await Promise.all(checks.map((check) => check.problem(context)));
  return problems.flatMap((message) => (message ? [{ status: 'warning', message }] : []));
}

export const doctor: Feature = {
  name: 'doctor',
  jobs: [job],
  async onForget({ user, agent }) {
    await user.records.commit([remove(checkupKey(agent))]);
    await user.records.shred(checkupKey(agent));
  },
};
