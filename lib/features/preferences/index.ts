import { z } from 'zod';
import { readProfile, TimeOfDay } from '../../core/accounts/profile.ts';
import { defineFeature } from '../../core/feature.ts';
import { draftChanges } from '../../core/lifecycle/profile-changes.ts';
import { EXTRACTORS, type Extractor } from '../memory/index.ts';
import instructions from './prompts/quiet-hours.md';
import { settingsTool } from './settings-tool.ts';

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

/** Lets the user choose, from a chat, when and in what language they may be messaged. */
export default defineFeature({
  name: 'preferences',
  dependsOn: ['memory'],
  tools: [settingsTool],
  provides: [EXTRACTORS.add(quietHoursAskedFor)],
});
