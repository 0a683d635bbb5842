import type { z } from 'zod';
import type { Behaviour } from '../../core/runs/behaviour.ts';
import type { AgentContext } from '../../core/runs/contexts.ts';
import { extensionPoint } from '../../core/runs/extension-point.ts';
import type { HistoryMessage } from '../../core/runs/history.ts';
import type { SessionRef } from '../../core/runs/keys.ts';
import type { Write } from '../../platform/record-type.ts';
import type { Handling } from './handling.ts';

/** Lets another feature have the flush's model call extract something more from a conversation. */
export interface Extractor<T = unknown> {
  /** The name of the extractor's field in the model's answer. */
  field: string;
  instructions: string;
  item: z.ZodType<T>;
  /** Describes what is already stored, so that the model can leave it out. */
  known?(context: AgentContext): Promise<string>;
  /** Returns the writes that store the items. They are committed once, together with the flush's own writes. */
  file(
    items: T[],
    context: AgentContext &
      SessionRef & { messages: HistoryMessage[]; handled: Handling[]; features: Behaviour[] },
  ): Promise<Write[]>;
}

export const EXTRACTORS = extensionPoint<Extractor>();
