import { z } from 'zod';
import { readProfile, TimeOfDay } from '../../core/accounts/profile.ts';
import { defineFeature } from '../../core/feature.ts';
import { draftChanges, ProfileChanges } from '../../core/lifecycle/profile-changes.ts';
import { defineTool, refusal } from '../../core/runs/tool.ts';
import { describeIssues } from '../../platform/environment.ts';
import { EXTRACTORS, type Extractor } from '../memory/index.ts';
import instructions from './prompts/quiet-hours.md';

const settingsTool = defineTool({
  name: 'settings',
  description:
    'Change when the user may be messaged. The system enforces these; a note would not. With no input, shows them.',
  input: z.object({
    quietHours: z.string().optional().describe('As 20:00-08:00, or off'),
    morningBrief: z.string().optional().describe('HH:MM, or off'),
    maxMessagesPerDay: z.number().optional(),
    timezone: z.string().optional().describe('IANA'),
  }),
  effect: 'write',
  output: 'trusted',
  profile: 'messaging',
  chatOnly: true,
  needs: async (input) => [
    { capability: 'settings', act: Object.keys(input).length > 0 ? 'instruct' : 'read' },
  ],
  async run({ quietHours, morningBrief, ...same }, { user, features }) {
    const [start, end] = quietHours?.split(/\s*[-–]\s*/) ?? [];
    const given = {
      ...same,
      ...(quietHours && { quietHours: quietHours === 'off' ? null : { start, end } }),
      ...(morningBrief && { morningBrief: morningBrief === 'off' ? null : morningBrief }),
    };
    const changes = ProfileChanges.safeParse(given);
    if (!changes.success) return refusal(describeIssues(changes.error));
    if (Object.keys(given).length === 0) return { content: JSON.stringify(await readProfile(user)) };

    const { profile, writes } = await draftChanges({ user, features }, changes.data);
    return { content: `Saved. ${JSON.stringify(profile)}`, writes };
  },
});

/**
 * Sets the quiet hours that the user asked for, in case the model agreed and then set nothing. It never replaces
 * hours that are already set.
 */
const quietHoursAskedFor: Extractor<{ start: string; end: string }> = {
  field: 'quietHours',
  instructions,
  item: z.object({ start: z.string(), end: z.string() }),
  async file([hours], { user, features }) {
    const valid = hours && [hours.start, hours.end].every((time) => TimeOfDay.safeParse(time).success);
    return valid && !(await readProfile(user)).quietHours
      ? (await draftChanges({ user, features }, { quietHours: hours })).writes
      : [];
  },
};

/** Lets the user choose, from a chat, when they may be messaged. */
export default defineFeature({
  name: 'preferences',
  dependsOn: ['memory'],
  tools: [settingsTool],
  provides: [EXTRACTORS.add(quietHoursAskedFor)],
});
