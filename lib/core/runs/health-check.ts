import { z } from 'zod';
import type { JobContext } from './job.ts';

export const Diagnosis = z.object({
  status: z.enum(['ok', 'warning', 'error', 'fixed']),
  message: z.string(),
  /** What to do about the fault. */
  advice: z.string().optional(),
});
export type Diagnosis = z.infer<typeof Diagnosis>;

/** One subject that the sentinel watches, that the doctor examines, or both. */
export interface HealthCheck {
  name: string;
  /**
   * Says what is wrong, if anything is. The sentinel asks on every round, so this must be quick and make no paid call.
   */
  watch?(context: JobContext): Promise<string | undefined>;
  /** A closer check, made when the owner asks for one. Without this, the doctor reports what `watch` finds. */
  examine?: {
    /** Returns only the faults. With `fix`, it mends those that it can. */
    run(context: JobContext, fix: boolean): Promise<Diagnosis[]>;
    /** What the doctor says when there is no fault. */
    healthy: string;
  };
}

export function checksIn(features: { checks?: HealthCheck[] }[]): HealthCheck[] {
  return features.flatMap(({ checks = [] }) => checks);
}

const RUN_FIX = 'Run `wakeful doctor --fix`.';

/** Reports a fault that the doctor can mend, and with `fix` mends it. */
export async function mendable(
  fix: boolean,
  message: string,
  mend: () => Promise<unknown>,
): Promise<Diagnosis> {
  if (!fix) return { status: 'error', message, advice: RUN_FIX };
  await mend();
  return { status: 'fixed', message };
}
