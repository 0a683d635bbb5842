import { z } from 'zod';
import { listAgents, whileFree } from '../../core/accounts/agents.ts';
import { describeTime, localTime, nextLocalTime } from '../../core/accounts/local-time.ts';
import { type Profile, readProfile } from '../../core/accounts/profile.ts';
import { post } from '../../core/outbox/outbox.ts';
import { NEAR_ENOUGH_MS } from '../../core/runs/lapses.ts';
import { MAIN_SESSION } from '../../core/runs/sessions.ts';
import { DAY, HOUR } from '../../platform/clock.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, remove, type Stored, unchanged, type Write } from '../../platform/record-type.ts';
import { whenDue } from '../../platform/sweep.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { oneLine } from '../../text/note-lines.ts';
import { lastReview } from '../nightly/index.ts';
import { liveSchedules } from '../schedules/index.ts';
import { byUrgency, type Card, describeWait, type Finding, findingsOf, Ledger } from '../tasks/index.ts';

const MAX_LINES = 8;
const MAX_AGENTS = 40;

/** A brief that is later than this is skipped: the morning is over, and the next brief has all that still holds. */
const LATE_MS = 4 * HOUR;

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

/** Code writes the brief, with no model call. An agent with nothing to report sends nothing. */
async function send(user: UserScope, stored: Stored<z.infer<typeof Brief>>): Promise<void> {
  const { morningBrief, timezone } = await readProfile(user);
  const now = user.clock.now();
  const expect = unchanged(stored);
  if (!morningBrief) return void (await user.records.commit([remove(KEY, expect)]));

  const late = now - stored.value.at > LATE_MS;
  const writes: Write[] = [];
  for (const { id: agent } of late ? [] : await listAgents(user)) {
    const text =
      writes.length < 2 * MAX_AGENTS ? await briefFor(user, agent, stored.value.since, timezone) : '';
    if (text !== '')
      writes.push(
        await whileFree(user, agent),
        post(user, { agent, session: MAIN_SESSION, kind: 'brief', text, trust: 'trusted', wanted: true }),
      );
  }

  const at = nextLocalTime(now, timezone, morningBrief);
  await user.records.commit([
    put(BriefRecord, KEY, { at, since: late ? stored.value.since : now }, { expect, dueAt: at }),
    ...writes,
  ]);
}

async function briefFor(user: UserScope, agent: string, since: number, timezone: string): Promise<string> {
  const [ledger, schedules, review] = await Promise.all([
    Ledger.read(user, agent),
    liveSchedules(user, agent),
    lastReview(user, agent),
  ]);
  const now = user.clock.now();
  const cardsWith = (...kinds: Finding['kind'][]) =>
    byUrgency(ledger.open, now).filter((card) =>
      findingsOf(card, now).some(({ kind }) => kinds.includes(kind)),
    );
  const title = ({ id, title, trust }: Card) => (trust === 'trusted' ? oneLine(title) : `The task ${id}`);
  const today = schedules.flatMap(({ value: { timing, name, trust, enabled } }) => {
    const isToday =
      enabled &&
      timing.kind === 'at' &&
      timing.at > now &&
      localTime(timing.at, timezone).date === localTime(now, timezone).date;
    return isToday
      ? `${trust === 'trusted' ? oneLine(name) : 'A reminder'}, at ${localTime(timing.at, timezone).time}`
      : [];
  });

  const sections = {
    Due: [
      ...cardsWith('overdue', 'due_soon').map(
        (card) =>
          `${title(card)}, ${(card.dueAt ?? 0) <= now ? 'overdue since' : 'by'} ${describeTime(card.dueAt ?? 0, timezone)}`,
      ),
      ...today,
    ],
    Stuck: cardsWith('stalled', 'blocker_failed').map((card) => {
      const waits = card.trust === 'trusted' && card.blockedBy.map(describeWait).join(' and ');
      return `${title(card)}, ${waits ? `waiting for ${oneLine(waits)}` : `${card.status} since ${describeTime(card.updatedAt, timezone)}`}`;
    }),
    "From last night's review": (review && review.at > since && review.at <= now ? review.findings : []).map(
      ({ text, trust }) =>
        trust === 'trusted'
          ? text
          : 'An action that followed outside text broke a rule. The review has the details.',
    ),
  };

  const filled = Object.entries(sections).filter(([, lines]) => lines.length > 0);
  const listed = (lines: string[]) => [
    ...lines.slice(0, MAX_LINES),
    ...(lines.length > MAX_LINES ? [`And ${lines.length - MAX_LINES} more`] : []),
  ];
  return filled
    .map(([heading, lines]) => [`**${heading}**`, ...listed(lines).map((line) => `- ${line}`)].join('\n'))
    .join('\n\n');
}
