import { z } from 'zod';
import { describeIssues } from '../../platform/environment.ts';
import { Fault, isFault } from '../../platform/fault.ts';
import { derivedId } from '../../platform/ids.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, type Write } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { whileFree } from '../accounts/agents.ts';
import type { AgentContext } from '../runs/contexts.ts';
import { ownedBy } from '../workspace/owned-by.ts';
import { CHANGED_HERE, DELETED_HERE, ImportOptions, type Outcome, takesEffect } from './import-outcome.ts';

export const RecordOptions = ImportOptions.extend({
  /** Let schedules run, and sub-agents take up their cards. */
  enable: z.boolean().default(false),
});
export type RecordOptions = z.infer<typeof RecordOptions>;

/** How one kind of record travels. */
export interface Carrier<T> {
  shape: z.ZodType<T>;
  /** In an order that an import can follow. */
  all(place: AgentContext, after: string | undefined): AsyncIterable<{ position: string; item: T }>;
  take(place: AgentContext, item: T, options: RecordOptions): Promise<Outcome>;
}

/** One outcome for each item, which may be anything. One that is malformed stops no other. */
export async function importRecords<T>(
  place: AgentContext,
  { shape, take }: Carrier<T>,
  items: unknown[],
  options: RecordOptions,
): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const item of items) {
    try {
      const parsed = shape.safeParse(item);
      if (!parsed.success) throw new Fault('invalid_request', describeIssues(parsed.error));
      outcomes.push(await take(place, parsed.data, options));
    } catch (error) {
      if (!isFault(error, 'invalid_request', 'limit_reached', 'illegal_transition')) throw error;
      outcomes.push({ status: 'refused', reason: error.message });
    }
  }
  return outcomes;
}

/** The fingerprint of a record as it was imported. While the record still has it, nobody has changed it here. */
export const ReceiptRecord = recordType('import-receipt', z.string(), BOOKKEEPING);

export interface Arrival<T> {
  id: string;
  /** The parts that a person could change: of what is here, if anything is, and of what has come. */
  here: T | undefined;
  incoming: T;
  writes(): Promise<Write[]>;
}

export function arrive<T>(
  { user, agent }: AgentContext,
  { dryRun, overwrite }: RecordOptions,
  look: () => Promise<Arrival<T>>,
): Promise<Outcome> {
  return untilUncontended(async () => {
    const { id, here, incoming, writes } = await look();
    const key = `${ownedBy(agent)}imported/${id}`;
    const print = (value: T) => derivedId(JSON.stringify(value));
    const receipt = (await user.records.get(ReceiptRecord, key))?.value;
    const decideImport = (): Outcome => {
      if (here === undefined) return receipt && !overwrite ? DELETED_HERE : { status: 'created' };
      if (print(here) === print(incoming)) return { status: 'unchanged' };
      return overwrite || print(here) === receipt ? { status: 'updated' } : CHANGED_HERE;
    };
    const outcome = decideImport();
    if (dryRun || !takesEffect(outcome)) return outcome;
    const all = [await whileFree(user, agent), ...(await writes()), put(ReceiptRecord, key, print(incoming))];
    return (await user.records.commit(all)).ok ? outcome : CONTENDED;
  });
}
