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

/** How one kind of record is exported and imported. */
export interface Carrier<T> {
  shape: z.ZodType<T>;
  /** Lists the items in an order that an import can follow. */
  all(place: AgentContext, after: string | undefined): AsyncIterable<{ position: string; item: T }>;
  take(place: AgentContext, item: T, options: RecordOptions): Promise<Outcome>;
}

/** Returns one outcome for each item. The items are not yet validated, and a malformed one stops no other. */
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

const receiptKey = (agent: string, id: string) => `${ownedBy(agent)}imported/${id}`;
const fingerprint = (value: unknown) => derivedId(JSON.stringify(value));

/** Whether these are the parts that the record had when it was last imported. */
export async function wasImportedAs(
  { user, agent }: AgentContext,
  id: string,
  parts: unknown,
): Promise<boolean> {
  return (await user.records.get(ReceiptRecord, receiptKey(agent, id)))?.value === fingerprint(parts);
}

export interface Arrival<T> {
  id: string;
  /** The parts of the existing record that a person could change, if it exists. `incoming` has the same parts. */
  here: T | undefined;
  incoming: T;
  /** What an update would put right, for the report. */
  mended?: string;
  writes(): Promise<Write[]>;
}

export function arrive<T>(
  { user, agent }: AgentContext,
  { dryRun, overwrite }: RecordOptions,
  look: () => Promise<Arrival<T>>,
): Promise<Outcome> {
  return untilUncontended(async () => {
    const { id, here, incoming, mended, writes } = await look();
    const key = receiptKey(agent, id);
    const receipt = (await user.records.get(ReceiptRecord, key))?.value;
    const decideImport = (): Outcome => {
      if (here === undefined) return receipt && !overwrite ? DELETED_HERE : { status: 'created' };
      if (fingerprint(here) === fingerprint(incoming)) return { status: 'unchanged' };
      return overwrite || fingerprint(here) === receipt ? { status: 'updated', mended } : CHANGED_HERE;
    };

    const outcome = decideImport();
    if (dryRun || !takesEffect(outcome)) return outcome;

    const all = [
      await whileFree(user, agent),
      ...(await writes()),
      put(ReceiptRecord, key, fingerprint(incoming)),
    ];
    return (await user.records.commit(all)).ok ? outcome : CONTENDED;
  });
}
