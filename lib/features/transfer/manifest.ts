import { z } from 'zod';
import { Profile } from '../../core/accounts/profile.ts';
import { Level, ToolPolicy } from '../../core/accounts/rights.ts';
import { MemorySwitches } from '../memory/index.ts';
import { FileLabels } from './portable.ts';

export const Manifest = z.object({
  format: z.number(),
  /** Tells the agent from a later one with the same id. */
  originId: z.string().optional(),
  agent: z.object({ id: z.string(), name: z.string(), memory: MemorySwitches.partial() }),
  trust: z.object({ tools: ToolPolicy, levels: z.record(z.string(), Level) }),
  timezone: z.string(),
  /** Only the main agent's export has the user's wishes for the morning brief. */
  briefWishes: Profile.shape.briefWishes.optional(),
});
export type Manifest = z.infer<typeof Manifest>;

/** The labels of the exported files, by path. Line numbers hold only while the file has that hash. */
export const Labels = z.record(z.string(), FileLabels.extend({ sha256: z.string() }));
export type Labels = z.infer<typeof Labels>;
