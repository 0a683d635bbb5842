import { z } from 'zod';
import { NO_USAGE, Usage } from '../../model/usage.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { USAGE, UsageRecord, type UsageRow } from './account.ts';

export const Totals = z.object({ ...Usage.shape, sandboxSeconds: z.number() });
export type Totals = z.infer<typeof Totals>;

type Row = z.infer<typeof UsageRow>;

/** The usage rows of a month such as `2026-03`, or of a day, in the user's time zone. */
export async function usageIn(user: UserScope, period: string): Promise<Row[]> {
  const rows: Row[] = [];
  for await (const { value } of user.records.each(UsageRecord, USAGE + period)) rows.push(value);
  return rows;
}

export function totalsOf(rows: Partial<Totals>[]): Totals {
  const sum = (field: keyof Totals) =>
    Number(rows.reduce((total, row) => total + (row[field] ?? 0), 0).toFixed(9));
  return {
    ...NO_USAGE,
    sandboxSeconds: 0,
    ...Object.fromEntries(Totals.keyof().options.map((field) => [field, sum(field)])),
  };
}
