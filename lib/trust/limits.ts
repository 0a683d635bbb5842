import { z } from 'zod';
import { AgentRecord, requireAgent } from '../accounts/agents.ts';
import { draftProfile, readProfile } from '../accounts/profile.ts';
import { CAPABILITIES, Level, levelOf, lowest } from '../accounts/rights.ts';
import { scrubStrings } from '../erasure/scrub-records.ts';
import { put, unchanged, type Write } from '../platform/record-type.ts';
import type { Feature } from '../runs/feature.ts';
import { recordScrub } from '../runs/record-scrub.ts';
import { defineTool, refusal } from '../runs/tool.ts';
import { budgetHealth } from './budget/meter.ts';
import { GrantRecord, grantsOf } from './grants.ts';

const ONLY_DOWN = 'You can only tighten a limit. The user can loosen it, in the app.';

const restrict = defineTool({
  name: 'restrict',
  description: 'Tighten your own limits when the user asks. You cannot loosen them.',
  input: z.object({
    capability: z
      .string()
      .optional()
      .describe(`${CAPABILITIES.join(', ')} or connector:ID`),
    level: Level.optional(),
    dailyBudgetUsd: z.number().min(0).optional(),
  }),
  effect: 'write',
  output: 'trusted',
  chatOnly: true,
  needs: async () => [{ capability: 'settings', act: 'instruct' }],
  async run({ capability, level, dailyBudgetUsd }, { user, agent: id }) {
    const [agent, profile] = await Promise.all([requireAgent(user, id), readProfile(user)]);
    const writes: Write[] = [];
    if (capability !== undefined || level !== undefined || dailyBudgetUsd === undefined) {
      if (
        !level ||
        !capability ||
        !(CAPABILITIES.includes(capability) || /^connector:[\w-]{1,32}$/.test(capability))
      )
        return refusal(
          `Give a level, and as the capability one of ${CAPABILITIES.join(', ')} or connector:ID.`,
        );
      if (lowest([level, levelOf(agent.value, capability)]) !== level) return refusal(ONLY_DOWN);
      writes.push(
        put(
          AgentRecord,
          agent.key,
          { ...agent.value, levels: { ...agent.value.levels, [capability]: level } },
          { expect: unchanged(agent) },
        ),
      );
    }
    if (dailyBudgetUsd !== undefined) {
      if (dailyBudgetUsd > profile.dailyBudgetUsd) return refusal(ONLY_DOWN);
      writes.push((await draftProfile(user, { dailyBudgetUsd })).write);
    }
    return { content: 'Tightened.', writes };
  },
});

export const limits: Feature = {
  name: 'limits',
  tools: [restrict],
  checks: [budgetHealth],
  scrubs: [
    recordScrub({
      kind: 'permission',
      type: GrantRecord,
      prefix: grantsOf,
      identify: ({ id, tool }) => ({ where: id, title: tool }),
      scrub: (grant, scrub) =>
        JSON.stringify(scrubStrings(grant.fixed, scrub)) === JSON.stringify(grant.fixed) ? grant : undefined,
    }),
  ],
};
