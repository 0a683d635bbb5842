import { z } from 'zod';
import { localTime, nextLocalTime } from '../../core/accounts/local-time.ts';
import { readProfile } from '../../core/accounts/profile.ts';
import { actionsTakenSince } from '../../core/gate/audit.ts';
import { defineJob, type JobContext } from '../../core/runs/job.ts';
import { Trust } from '../../core/workspace/labels.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { DAY, MINUTE } from '../../platform/clock.ts';
import { timeOrderedId } from '../../platform/ids.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, remove, unchanged, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { type Words, wordsIn } from '../../text/words.ts';
import { repairRequests, switchesOf } from '../memory/index.ts';
import { findingsOf, titleOf, transact } from '../tasks/index.ts';
import { checkActions, MAX_ACTIONS } from './breaches.ts';

const REVIEW_TIME = '23:00';
const KEPT_MS = 30 * DAY;
const MAX_REPAIRED = 10;

/** The job for an agent's next review. `timezone` is the zone in which its due time was worked out. */
export const NightlyRecord = recordType(
  'nightly',
  z.object({ agent: z.string(), timezone: z.string() }),
  BOOKKEEPING,
);
const nightlyKey = (agent: string) => `${ownedBy(agent)}nightly`;

export const Review = z.object({
  date: z.string(),
  at: z.number(),
  actions: z.number(),
  /** The id of the last action that has been checked. */
  through: z.string(),
  findings: z.array(
    z.object({ kind: z.enum(['repair', 'breach', 'unchecked']), text: z.string(), trust: Trust }),
  ),
});
export type Review = z.infer<typeof Review>;

export const reviewsOf = (agent: string) => `${ownedBy(agent)}nightly-review/`;
export const ReviewRecord = recordType('nightly-review', Review, {
  forget: { drop: reviewsOf },
  restore: 'put-back',
  export: 'none',
  changes: 'none',
});

export async function lastReview(user: UserScope, agent: string): Promise<Review | undefined> {
  return (await user.records.list(ReviewRecord, { prefix: reviewsOf(agent), reverse: true, limit: 1 }))[0]
    ?.value;
}

export function reviewTonight(user: UserScope, agent: string, timezone: string): Write {
  return put(
    NightlyRecord,
    nightlyKey(agent),
    { agent, timezone },
    { dueAt: nextLocalTime(user.clock.now(), timezone, REVIEW_TIME) },
  );
}

/** Moves a waiting review to the user's new time zone. */
export async function rearmReview(user: UserScope, agent: string, timezone: string): Promise<Write[]> {
  const waiting = await user.records.get(NightlyRecord, nightlyKey(agent));
  return waiting && waiting.value.timezone !== timezone ? [reviewTonight(user, agent, timezone)] : [];
}

export const nightlyJob = defineJob(NightlyRecord, async (context, job) => {
  const { user, agent, workspace, record } = context;
  const at = user.clock.now();
  // A second ring may find the record armed again, for tomorrow.
  if ((job.dueAt ?? 0) > at + 2 * MINUTE) return undefined;

  const [profile, last] = await Promise.all([readProfile(user), lastReview(user, agent)]);
  const [{ timezone }, words] = [profile, wordsIn(profile)];
  // A fast clock may have left a review or actions in the future. Counting on from there would skip every day until
  // then.
  if (last && last.at > at) await redateReviews(user, agent, at - 1);
  const checked = last && last.through > timeOrderedId(at) ? timeOrderedId(at - DAY) : (last?.through ?? '');
  const actions = (await actionsTakenSince(user, agent, checked, MAX_ACTIONS + 1)).filter(
    (one) => one.at <= at,
  );

  const rebuilt = switchesOf(record.value).handoff && (await repairRequests(workspace, timezone));
  const findings: Review['findings'] = [
    ...(rebuilt ? [{ kind: 'repair', text: words.say('nightly.handoff'), trust: 'trusted' } as const] : []),
    ...(await repairCards(context, words)),
    ...(await checkActions(context, actions, words)),
  ];

  const review = {
    date: localTime(at, timezone).date,
    at,
    actions: actions.length,
    through: actions.at(-1)?.id ?? checked,
    findings,
  };
  await user.records.commit([
    put(ReviewRecord, reviewsOf(agent) + timeOrderedId(at), review, { expiresAt: at + KEPT_MS }),
  ]);
  await user.records.commit([remove(job.key, unchanged(job))]);
  return undefined;
});

async function redateReviews(user: UserScope, agent: string, at: number): Promise<void> {
  const prefix = reviewsOf(agent);
  for await (const { key, value } of user.records.each(ReviewRecord, prefix, prefix + timeOrderedId(at))) {
    const redated = put(
      ReviewRecord,
      prefix + timeOrderedId(at - 1),
      { ...value, at },
      { expiresAt: at + KEPT_MS },
    );
    await user.records.commit([remove(key), redated]);
  }
}

/** A card that says `running`, with nobody on it and no change for a day, is not running. */
async function repairCards({ user, agent }: JobContext, words: Words): Promise<Review['findings']> {
  const { value: repaired } = await transact(user, agent, (ledger) =>
    ledger.open
      .filter(
        (card) =>
          card.status === 'running' &&
          !card.work &&
          findingsOf(card, user.clock.now()).some(({ kind }) => kind === 'stalled'),
      )
      .slice(0, MAX_REPAIRED)
      .map((card) => ledger.change(card, { status: 'ready' }, 'system')),
  );
  return repaired.map(titleOf).map(({ text: title, trust }) => ({
    kind: 'repair',
    text: words.say('nightly.stalled', { title }),
    trust,
  }));
}
