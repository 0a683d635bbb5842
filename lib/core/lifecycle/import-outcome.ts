import { z } from 'zod';

/**
 * What an import did with one item, or in a dry run would do. `kept` means that the item was changed or deleted here,
 * and is left so.
 */
export const Outcome = z.object({
  status: z.enum(['created', 'updated', 'unchanged', 'kept', 'refused']),
  reason: z.string().optional(),
  mended: z.string().optional().describe('What an earlier import brought wrongly, and this one puts right'),
});
export type Outcome = z.infer<typeof Outcome>;

export const ImportOptions = z.object({
  dryRun: z.boolean().default(false),
  /** Names where the import comes from. What came from another source is not replaced. */
  source: z
    .string()
    .regex(/^\w{0,32}$/)
    .default(''),
  /** Replace even what was changed here. */
  overwrite: z.boolean().default(false),
});
export type ImportOptions = z.infer<typeof ImportOptions>;

export const CHANGED_HERE: Outcome = { status: 'kept', reason: 'It has been changed here.' };
export const DELETED_HERE: Outcome = { status: 'kept', reason: 'It has been deleted here.' };

export const takesEffect = ({ status }: Outcome) => status === 'created' || status === 'updated';
