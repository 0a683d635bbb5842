import { z } from 'zod';
import { zoneName } from '../../core/accounts/local-time.ts';
import type { Profile } from '../../core/accounts/profile.ts';
import { ProfileChanges } from '../../core/lifecycle/profile-changes.ts';
import { onOneLine } from '../../core/runs/call-in-words.ts';
import type { Words } from '../../text/words.ts';

/** The settings as a model gives them. */
export const Given = z.object({
  quietHours: z.string().optional().describe('As 20:00-08:00, or off'),
  morningBrief: z.string().optional().describe('HH:MM, or off'),
  briefBy: z.enum(['code', 'model']).optional().describe('model adds calendar, mail and wishes, at a cost'),
  briefWishes: z.string().optional().describe('In their words, or off'),
  maxMessagesPerDay: z.number().optional(),
  timezone: z.string().optional().describe('IANA'),
  language: z
    .string()
    .optional()
    .describe('BCP 47. Set it if asked, or if unset and they do not write in English'),
});
export type Given = z.infer<typeof Given>;

export function parseChanges({ quietHours, morningBrief, briefWishes, ...same }: Given) {
  const [start, end] = quietHours?.split(/\s*[-–]\s*/) ?? [];
  return ProfileChanges.safeParse({
    ...same,
    ...(quietHours && { quietHours: quietHours === 'off' ? null : { start, end } }),
    ...(morningBrief && { morningBrief: morningBrief === 'off' ? null : morningBrief }),
    ...(briefWishes && { briefWishes: briefWishes === 'off' ? null : briefWishes }),
  });
}

/** One phrase for each change, for the owner. */
export function changesInWords(changes: Partial<Profile>, words: Words): string[] {
  const {
    quietHours,
    morningBrief,
    briefBy,
    briefWishes,
    maxMessagesPerDay: count,
    timezone,
    language,
  } = changes;
  return [
    quietHours && words.say('settings.quiet_hours', quietHours),
    quietHours === null && words.say('settings.quiet_hours_off'),
    morningBrief && words.say('settings.brief', { time: morningBrief }),
    morningBrief === null && words.say('settings.brief_off'),
    briefBy && words.say(`settings.brief_by_${briefBy}`),
    briefWishes &&
      words.say('settings.brief_wishes', { wishes: onOneLine(briefWishes, Number.POSITIVE_INFINITY) }),
    briefWishes === null && words.say('settings.brief_wishes_off'),
    count !== undefined && words.say('settings.max_messages', { count }),
    timezone && words.say('settings.timezone', { zone: zoneName(timezone, words.locale) }),
    language && words.say('settings.language', { language: languageName(language, words) }),
  ].filter((phrase) => typeof phrase === 'string');
}

function languageName(tag: string, { locale }: Words): string {
  return new Intl.DisplayNames(locale, { type: 'language' }).of(new Intl.Locale(tag).baseName) ?? tag;
}
