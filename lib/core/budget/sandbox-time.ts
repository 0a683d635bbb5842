import { z } from 'zod';
import { NO_USAGE } from '../../model/usage.ts';
import { put, unchanged } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { announceUsage } from '../accounts/announcements.ts';
import type { Settings } from '../runs/settings.ts';
import { readAccount, USAGE, UsageRecord } from './account.ts';

export const SandboxCap = z.object({
  WAKEFUL_SANDBOX_DAILY_SECONDS: z.coerce.number().nonnegative().default(3600),
});

export interface SandboxTime {
  date: string;
  seconds: number;
  capSeconds: number;
}

/** How long all of a user's agents have had programs running today. */
export async function readSandboxTime(user: UserScope, settings: Settings): Promise<SandboxTime> {
  const { date } = await readAccount(user, settings);
  const rows = await user.records.list(UsageRecord, { prefix: `${USAGE}${date}/` });
  const seconds = rounded(rows.reduce((sum, { value }) => sum + (value.sandboxSeconds ?? 0), 0));
  return { date, seconds, capSeconds: settings.of(SandboxCap).WAKEFUL_SANDBOX_DAILY_SECONDS };
}

export async function bookSandboxTime(
  user: UserScope,
  agent: string,
  date: string,
  seconds: number,
): Promise<void> {
  const key = `${USAGE}${date}/${agent}/sandbox`;
  await untilUncontended(async () => {
    const stored = await user.records.get(UsageRecord, key);
    const sandboxSeconds = rounded((stored?.value.sandboxSeconds ?? 0) + seconds);
    const row = { ...NO_USAGE, date, agent, kind: 'sandbox', sandboxSeconds };
    return (
      (
        await user.records.commit([
          put(UsageRecord, key, row, { expect: unchanged(stored) }),
          ...announceUsage(user, date),
        ])
      ).ok || CONTENDED
    );
  });
}

const rounded = (seconds: number) => Number(seconds.toFixed(3));
