import type { z } from 'zod';
import type { Behaviour } from '../../core/runs/behaviour.ts';
import type { AgentContext } from '../../core/runs/contexts.ts';
import { extensionPoint } from '../../core/runs/extension-point.ts';
import type { HistoryMessage } from '../../core/runs/history.ts';
import type { SessionRef } from '../../core/runs/keys.ts';
import type { Write } from '../../platform/record-type.ts';

/** Something more for the flush's model call to draw from a conversation. */
export interface Extractor<T = unknown> {
  /** Its field in the model's answer. */
  field: string;
  instructions: string;
  item: z.ZodType<T>;
  /** What is on file already, for the model to leave out. */
  known?(context: AgentContext): Promise<string>;
  /** The writes are committed once, with the flush's own. */
  file(
    items: T[],
    context: AgentContext & SessionRef & { said: HistoryMessage[]; features: Behaviour[] },
  ): Promise<Write[]>;
}

export const EXTRACTORS = extensionPoint<Extractor>();
