import { z } from 'zod';
import { listAgents } from '../accounts/agents.ts';
import { TimeZone } from '../accounts/local-time.ts';
import { draftProfile, Profile, readProfile, TimeOfDay } from '../accounts/profile.ts';
import { ReleaseRecord, releaseKey } from '../inbox/parcels.ts';
import { MINUTE } from '../platform/clock.ts';
import { describeIssues } from '../platform/environment.ts';
import { put, recordType, remove, type Stored, unchanged, type Write } from '../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../platform/records.ts';
import { whenDue } from '../platform/sweep.ts';
import type { UserScope } from '../platform/user-scope.ts';
import type { Extractor, Feature } from '../runs/feature.ts';
import { putJob } from '../runs/job.ts';
import { defineTool, refusal } from '../runs/tool.ts';
import { callHeartbeat } from './heartbeat/state.ts';
import { armBrief, sendBrief } from './morning-brief.ts';
import { rearmReview } from './nightly.ts';
import instructions from './prompts/quiet-hours.md';
import { followZone } from './schedules/schedules.ts';
import { undoLapses } from './undo-lapses.ts';

export const ProfileChanges = z.strictObject({ ...Profile.shape, timezone: TimeZone }).partial();

/** Stays due until all that was timed by the old settings has been timed again. */
const RetimeRecord = recordType('retime', z.object({}));
const KEY = 'retime';

async function draftChanges(
  user: UserScope,
  changes: Partial<Profile>,
  dueAt = user.clock.now(),
): Promise<{ profile: Profile; writes: Write[] }> {
  const { profile, write } = await draftProfile(user, changes);
  return {
    profile,
    writes: [write, put(RetimeRecord, KEY, {}, { dueAt }), ...(await armBrief(user, profile))],
  };
}

export async function changeProfile(user: UserScope, changes: Partial<Profile>): Promise<Profile> {
  const { profile, version } = await untilUncontended(async () => {
    const draft = await draftChanges(user, changes, user.clock.now() + MINUTE);
    const result = await user.records.commit(draft.writes);
    return result.ok ? { ...draft, ...result } : CONTENDED;
  });
  // The change is stored, and the sweep does this if it fails.
  await retime(user, { version }).catch(() => undefined);
  return profile;
}

async function retime(user: UserScope, record: Pick<Stored<unknown>, 'version'>): Promise<void> {
  const { timezone } = await readProfile(user);
  for (const { id: agent } of await listAgents(user)) {
    await followZone(user, agent, timezone);
    const held = await user.records.get(ReleaseRecord, releaseKey(agent));
    const release = held ? [putJob(user, ReleaseRecord, held.key, held.value)] : [];
    await user.records.commit([
      callHeartbeat(user, agent),
      ...release,
      ...(await rearmReview(user, agent, timezone)),
    ]);
  }
  await user.records.commit([remove(KEY, unchanged(record))]);
}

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
  chatOnly: true,
  needs: async (input) => [
    { capability: 'settings', act: Object.keys(input).length > 0 ? 'instruct' : 'read' },
  ],
  async run({ quietHours, morningBrief, ...same }, { user }) {
    const [start, end] = quietHours?.split(/\s*[-–]\s*/) ?? [];
    const given = {
      ...same,
      ...(quietHours && { quietHours: quietHours === 'off' ? null : { start, end } }),
      ...(morningBrief && { morningBrief: morningBrief === 'off' ? null : morningBrief }),
    };
    const changes = ProfileChanges.safeParse(given);
    if (!changes.success) return refusal(describeIssues(changes.error));
    if (Object.keys(given).length === 0) return { content: JSON.stringify(await readProfile(user)) };
    const { profile, writes } = await draftChanges(user, changes.data);
    return { content: `Saved. ${JSON.stringify(profile)}`, writes };
  },
});

/** For a model that said "of course" and set nothing. It never replaces hours that are set. */
const quietHoursAskedFor: Extractor<{ start: string; end: string }> = {
  field: 'quietHours',
  instructions,
  item: z.object({ start: z.string(), end: z.string() }),
  async file([hours], { user }) {
    const valid = hours && [hours.start, hours.end].every((time) => TimeOfDay.safeParse(time).success);
    return valid && !(await readProfile(user)).quietHours
      ? (await draftChanges(user, { quietHours: hours })).writes
      : [];
  },
};

/** The user's say in when they are spoken to. */
export const preferences: Feature = {
  name: 'preferences',
  tools: [settingsTool],
  extractors: [quietHoursAskedFor],
  due: [whenDue(RetimeRecord, retime, { onRestart: true }), sendBrief, undoLapses],
};
