import { z } from 'zod';
import { LineRange } from './labels.ts';

export const TEMPLATE_AUTHOR = 'template';
export const IMPORT_AUTHOR = 'import';

/** What is stored with every version of a file. */
export const Provenance = z.object({
  /**
   * Who wrote the version: `user`, `template`, `system`, `flush`, `dream`, `import`, `transplant` or `run:ID`. It is
   * `outside` for a change that did not come through Wakeful.
   */
  author: z.string(),
  /** Names the write, so that after a crash we can tell whether it happened. */
  operation: z.string().optional(),
  at: z.number().optional(),
  untrusted: z.array(LineRange),
  /** Code wrote the version as upkeep, and may erase it once others follow. No earlier release set this. */
  routine: z.literal(true).optional(),
});
export type Provenance = z.infer<typeof Provenance>;

const Note = Provenance.extend({ format: z.literal(1) });

export function toNote(provenance: Provenance): string {
  return JSON.stringify({ format: 1, ...provenance });
}

export function fromNote(note: string | undefined): Provenance {
  return note ? Provenance.parse(Note.parse(JSON.parse(note))) : { author: 'outside', untrusted: [] };
}
