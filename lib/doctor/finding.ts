import { z } from 'zod';

export const Finding = z.object({
  check: z.enum([
    'server',
    'configuration',
    'model',
    'prompt',
    'skills',
    'index',
    'schedules',
    'runs',
    'workspace',
  ]),
  status: z.enum(['ok', 'warning', 'error', 'fixed']),
  message: z.string(),
  /** What to do about it. */
  advice: z.string().optional(),
});
export type Finding = z.infer<typeof Finding>;

export type Verdict = Omit<Finding, 'check'>;

const RUN_FIX = 'Run `wakeful doctor --fix`.';

/** For a fault that the doctor can mend. */
export async function mendable(
  fix: boolean,
  message: string,
  mend: () => Promise<unknown>,
): Promise<Verdict> {
  if (!fix) return { status: 'error', message, advice: RUN_FIX };
  await mend();
  return { status: 'fixed', message };
}
