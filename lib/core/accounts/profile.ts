import { z } from 'zod';
import { put, recordType, unchanged, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { withoutMarks } from '../../text/forgotten.ts';
import { type Words, wordsIn } from '../../text/words.ts';
import { instantOf, localTime, nextLocalTime } from './local-time.ts';

export const TimeOfDay = z
  .string()
  .regex(/^([01]\d|2[0-3]):[0-5]\d$/, 'must be a 24-hour time such as 20:00');

export const Language = z
  .string()
  .max(35)
  .refine(isLanguageTag, 'must be a BCP 47 language tag such as en or zh-Hant');

/** BCP 47 also reserves first parts of five to eight letters, so without the pattern "English" would pass. */
function isLanguageTag(tag: string): boolean {
  try {
    return /^[a-z]{2,3}$/.test(new Intl.Locale(tag).language ?? '');
  } catch {
    return false;
  }
}

export const Profile = z.object({
  timezone: z.string(),
  /** The language in which the user is written to. It is null until they or their app choose one. */
  language: z.string().nullable(),
  quietHours: z.strictObject({ start: TimeOfDay, end: TimeOfDay }).nullable(),
  dailyBudgetUsd: z.number().min(0).max(10_000),
  monthlyBudgetUsd: z.number().min(0).max(100_000).nullable(),
  /** The daily cap on messages that the user did not ask for. */
  maxMessagesPerDay: z.number().int().min(1).max(1000),
  /** The local time at which the morning brief is sent. */
  morningBrief: TimeOfDay.nullable(),
  /** With `model`, a run adds the calendar, the mail and whatever `briefWishes` asks for to what code writes. */
  briefBy: z.enum(['code', 'model']),
  briefWishes: z.string().max(1000).regex(/\S/, 'must not be empty').nullable(),
});
export type Profile = z.infer<typeof Profile>;

const DEFAULTS: Profile = {
  timezone: 'UTC',
  language: null,
  quietHours: null,
  dailyBudgetUsd: 10,
  monthlyBudgetUsd: null,
  maxMessagesPerDay: 20,
  morningBrief: null,
  briefBy: 'code',
  briefWishes: null,
};

const PROFILE_KEY = 'profile';

/** A field that is missing has its default. */
export const ProfileRecord = recordType('profile', Profile.partial(), {
  // The wishes may have been told to any agent, so a forget in any agent reaches them.
  forget: {
    kind: 'settings',
    prefix: () => PROFILE_KEY,
    identify: () => ({ where: 'briefWishes' }),
    scrub(profile, scrub) {
      const marked = profile.briefWishes && scrub(profile.briefWishes);
      if (!marked || marked === profile.briefWishes) return profile;
      return { ...profile, briefWishes: withoutMarks(marked) || null };
    },
  },
  restore: 'put-back',
  export: 'elsewhere',
  changes: { topic: 'me', ofUser: [{ prefix: PROFILE_KEY }] },
});

export async function readProfile(user: UserScope): Promise<Profile> {
  return { ...DEFAULTS, ...(await user.records.get(ProfileRecord, PROFILE_KEY))?.value };
}

/** False while the zone is only the default, which a device may then replace with its own. */
export async function isZoneSet(user: UserScope): Promise<boolean> {
  return (await user.records.get(ProfileRecord, PROFILE_KEY))?.value.timezone !== undefined;
}

/** A run has its user's `words` already, with no read. */
export async function wordsFor(user: UserScope): Promise<Words> {
  return wordsIn(await readProfile(user));
}

/** The write fails if the profile has changed since it was read here. */
export async function draftProfile(
  user: UserScope,
  changes: Partial<Profile>,
): Promise<{ profile: Profile; write: Write }> {
  const stored = await user.records.get(ProfileRecord, PROFILE_KEY);
  const value = { ...stored?.value, ...changes };
  return {
    profile: { ...DEFAULTS, ...value },
    write: put(ProfileRecord, PROFILE_KEY, value, { expect: unchanged(stored) }),
  };
}

/** The end of the quiet hours that hold at this instant. Undefined outside quiet hours. */
export function quietUntil(instant: number, { quietHours, timezone }: Profile): number | undefined {
  if (!quietHours) return undefined;
  const { start, end } = quietHours;
  const { time } = localTime(instant, timezone);
  const quiet = start <= end ? time >= start && time < end : time >= start || time < end;
  // In an hour that a clock repeats, the end may have been reached once already.
  const repeated =
    quiet &&
    time < end &&
    instantOf(Date.parse(`${localTime(instant, timezone).date}T${end}Z`), timezone) <= instant;
  return quiet && !repeated ? nextLocalTime(instant, timezone, end) : undefined;
}
