import { z } from 'zod';
import { type Agent, readSwitches } from '../../core/accounts/agents.ts';
import { Fault } from '../../platform/fault.ts';
import type { IndexView } from './indexing/index-state.ts';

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

export const SWITCH_NAMES = MemorySwitches.keyof().options;

export function switchesOf(agent: Agent | undefined): MemorySwitches {
  return MemorySwitches.parse(readSwitches(agent, 'memory', SWITCH_NAMES));
}

export function assertSearchable({ agent }: IndexView): void {
  if (agent.forgetting)
    throw new Fault('forgetting', 'Something is being forgotten. Search again in a moment.');
  if (!switchesOf(agent).index)
    throw new Fault('switched_off', "The index is switched off in this agent's settings.");
}
