import { z } from 'zod';
import { put, unchanged, type Write } from '../../platform/record-type.ts';
import { AgentRecord, requireAgent } from '../accounts/agents.ts';
import { capabilityInWords } from '../accounts/capability-in-words.ts';
import { draftProfile, readProfile } from '../accounts/profile.ts';
import { Level, levelOf, lowest } from '../accounts/rights.ts';
import { defineTool, refusal } from '../runs/tool.ts';

const ONLY_DOWN = 'You can only tighten a limit. The user can loosen it, in the app.';

/** `capabilities` has `KIND:ID` for each kind of thing that the owner can add. */
export function restrictTool(capabilities: string[]) {
  const choices = capabilities.join(', ').replace(/, (?=[^,]*$)/, ' or ');
  const isKnown = (capability: string) => capabilities.includes(capability.replace(/:[\w-]{1,32}$/, ':ID'));

  return defineTool({
    name: 'restrict',
    description: 'Tighten your own limits when the user asks. You cannot loosen them.',
    input: z.object({
      capability: z.string().optional().describe(choices),
      level: Level.optional(),
      dailyBudgetUsd: z.number().min(0).optional(),
    }),
    effect: 'write',
    output: 'trusted',
    profile: 'messaging',
    chatOnly: true,
    needs: async () => [{ capability: 'settings', act: 'instruct' }],
    async inWords({ capability, level, dailyBudgetUsd: amount }, { words }) {
      const lines = [
        level &&
          capability &&
          isKnown(capability) &&
          words.say('restrict.level', { level, what: capabilityInWords(capability, words) }),
        amount !== undefined && words.say('restrict.budget', { amount }),
      ];
      return { text: lines.filter(Boolean).join('\n') || words.say('restrict.nothing') };
    },
    async run({ capability, level, dailyBudgetUsd }, { user, agent: id }) {
      const [agent, profile] = await Promise.all([requireAgent(user, id), readProfile(user)]);
      const writes: Write[] = [];
      if (capability !== undefined || level !== undefined || dailyBudgetUsd === undefined) {
        if (!level || !capability || !isKnown(capability))
          return refusal(`Give a level, and as the capability one of ${choices}.`);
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
}
