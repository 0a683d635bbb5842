import { z } from 'zod';
import type { RecordType } from '../../../platform/record-type.ts';

/** A preview lists this many matches, and as many near ones. An order may choose all of them. */
export const MAX_MATCHES = 5000;

/** A file, session or record that a forget changes. */
export const Place = z.object({
  /** One of the kinds that `matchKindsIn` returns. */
  kind: z.string(),
  /** A file's path, a session's id or a record's id. */
  where: z.string(),
  /** The name by which the owner knows a record. */
  title: z.string().optional(),
  /** The whole thing is erased, and not only the text that matches. */
  whole: z.boolean(),
});
export type Place = z.infer<typeof Place>;

export const Match = z.object({ id: z.string(), ...Place.shape, text: z.string() });
export type Match = z.infer<typeof Match>;

/** A place in which a forget may leave something behind. */
export const Unreached = z.object({
  where: z.string(),
  reason: z.enum([
    'name',
    'not_unicode',
    'old_version',
    'not_text',
    'document',
    'data',
    'unreadable',
    'other_agent',
  ]),
  message: z.string(),
});
export type Unreached = z.infer<typeof Unreached>;

export const Removed = z.object({
  files: z.number(),
  messages: z.number(),
  /** The paths of text files and documents that were left as they are. `unreached` gives each one's cause. */
  skipped: z.array(z.string()),
  touched: z.array(Place),
  unreached: z.array(Unreached),
});
export type Removed = z.infer<typeof Removed>;

/** The kinds of thing that a preview and a result can name. */
export function matchKindsIn(types: RecordType[]): string[] {
  const ofRecords = types.flatMap(({ forget }) =>
    typeof forget === 'object' && 'kind' in forget ? forget.kind : [],
  );
  return [...new Set(['file', 'version', 'session', 'message', ...ofRecords])];
}
