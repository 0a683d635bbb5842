import { z } from 'zod';
import type { Agent } from '../accounts/agents.ts';

/** The parts of memory. Each is on unless the owner has switched it off for the agent. */
export const MemorySwitches = z.strictObject({
  index: z.boolean(),
  vectors: z.boolean(),
  recall: z.boolean(),
  dailyNotes: z.boolean(),
  flush: z.boolean(),
  typed: z.boolean(),
  compaction: z.boolean(),
  handoff: z.boolean(),
  dreaming: z.boolean(),
});
export type MemorySwitches = z.infer<typeof MemorySwitches>;

const PREFIX = 'memory.';

export function switchesOf(agent: Agent | undefined): MemorySwitches {
  const parts = MemorySwitches.keyof().options;
  return MemorySwitches.parse(
    Object.fromEntries(parts.map((part) => [part, agent?.switches[PREFIX + part] ?? true])),
  );
}

export function toAgentSwitches(switches: Partial<MemorySwitches> = {}): Agent['switches'] {
  return Object.fromEntries(Object.entries(switches).map(([part, on]) => [PREFIX + part, on]));
}
