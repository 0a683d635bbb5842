import { z } from 'zod';
import { putJob, quickJobType } from '../../core/runs/job.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { recordType, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { Finding } from './findings.ts';

export const Check = z.object({
  name: z.string(),
  problem: z.string().nullable(),
  /** When the problem was first seen. */
  since: z.number().nullable(),
});
export type Check = z.infer<typeof Check>;

/** What the two sentinels last found. */
export const Report = z.object({
  checkedAt: z.number(),
  open: z.number(),
  red: z.number(),
  yellow: z.number(),
  /** The most urgent of the findings. */
  findings: z.array(Finding),
  /** The latest tasks that the sentinel freed, because their file had come or their approval was decided. */
  freed: z.array(z.object({ taskId: z.string(), at: z.number() })),
  checks: z.array(Check),
});
export type Report = z.infer<typeof Report>;

export const ReportRecord = recordType('sentinel-report', Report, BOOKKEEPING);
export const reportKey = (agent: string) => `${ownedBy(agent)}sentinel-report`;

/** The sentinels' job. The record exists only while there is something to watch. */
export const SentinelRecord = quickJobType('sentinel', z.object({ agent: z.string() }), BOOKKEEPING);
export const sentinelKey = (agent: string) => `${ownedBy(agent)}sentinel`;

export function callSentinel(user: UserScope, agent: string): Write {
  return putJob(user, SentinelRecord, sentinelKey(agent), { agent });
}

export async function readReport(user: UserScope, agent: string): Promise<Report | undefined> {
  return (await user.records.get(ReportRecord, reportKey(agent)))?.value;
}
