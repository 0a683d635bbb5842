import { z } from 'zod';
import { listAgents, MAIN_AGENT, whileFree } from '../../core/accounts/agents.ts';
import { nextLocalTime } from '../../core/accounts/local-time.ts';
import { type Profile, readProfile } from '../../core/accounts/profile.ts';
import { NEAR_ENOUGH_MS } from '../../core/runs/lapses.ts';
import { DAY } from '../../platform/clock.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, remove, type Stored, unchanged, type Write } from '../../platform/record-type.ts';
import { whenDue } from '../../platform/sweep.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { startBrief } from './by-model.ts';
import { LATE_MS, postBrief } from './post.ts';
import { briefFor } from './sections.ts';

const MAX_AGENTS = 40;

/** The record exists only for a user who has chosen an hour. `since` is when the last brief was made. */
const Brief = z.object({ at: z.number(), since: z.number() });
export const BriefRecord = recordType('brief', Brief, BOOKKEEPING);
const KEY = 'brief';

export async function armBrief(user: UserScope, { morningBrief, timezone }: Profile): Promise<Write[]> {
  const stored = await user.records.get(BriefRecord, KEY);
  if (!morningBrief) return stored ? [remove(KEY)] : [];

  const now = user.clock.now();
  const since = stored && (stored.value.since - now > NEAR_ENOUGH_MS ? now - DAY : stored.value.since);
  // A brief that has gone out today is not sent again at a later hour.
  const tomorrow = since === undefined ? 0 : nextLocalTime(since, timezone, '00:00') - 1;
  const at = nextLocalTime(Math.max(now, tomorrow), timezone, morningBrief);
  return [put(BriefRecord, KEY, { at, since: since ?? at - DAY }, { dueAt: at })];
}

export const sendBrief = whenDue(BriefRecord, send, {
  async onSetback(user) {
    const writes = await armBrief(user, await readProfile(user));
    if (writes.length > 0) await user.records.commit(writes);
  },
});

async function send(user: UserScope, stored: Stored<z.infer<typeof Brief>>): Promise<void> {
  const profile = await readProfile(user);
  const { morningBrief, timezone } = profile;
  const now = user.clock.now();
  const expect = unchanged(stored);
  if (!morningBrief) return void (await user.records.commit([remove(KEY, expect)]));

  const late = now - stored.value.at > LATE_MS;
  const writes = late ? [] : await briefsOfAll(user, stored.value.since, profile);

  const at = nextLocalTime(now, timezone, morningBrief);
  await user.records.commit([
    put(BriefRecord, KEY, { at, since: late ? stored.value.since : now }, { expect, dueAt: at }),
    ...writes,
  ]);
}

/** Code writes a brief with no model call, and an agent with nothing to report sends nothing. */
async function briefsOfAll(user: UserScope, since: number, profile: Profile): Promise<Write[]> {
  const isByModel = profile.briefBy === 'model';
  const writes: Write[] = [];
  for (const { id: agent } of await listAgents(user)) {
    if (isByModel && agent === MAIN_AGENT) continue;
    const brief = writes.length < 2 * MAX_AGENTS && (await briefFor(user, agent, since, profile));
    if (brief) writes.push(await whileFree(user, agent), postBrief(user, agent, brief));
  }
  return isByModel ? [...writes, ...(await startBrief(user, since, profile))] : writes;
}
