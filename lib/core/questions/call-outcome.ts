import { z } from 'zod';
import { notes } from '../runs/notes.ts';
import type { ToolResult } from '../runs/tool.ts';

/** The first line of the result of a call that waits for the owner. */
export const PENDING = notes.pending;

export const CallOutcome = z.enum(['done', 'failed', 'unknown', 'held']);
export type CallOutcome = z.infer<typeof CallOutcome>;

/** Reads from a call's result what became of the call. */
export function outcomeOfCall({ content, isError }: Pick<ToolResult, 'content' | 'isError'>): CallOutcome {
  if (!isError) return 'done';
  if (content === notes.outcomeUnknown) return 'unknown';
  return content.startsWith(PENDING) ? 'held' : 'failed';
}
