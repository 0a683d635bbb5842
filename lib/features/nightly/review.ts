import { z } from 'zod';
import { localTime, nextLocalTime } from '../../core/accounts/local-time.ts';
import { readProfile } from '../../core/accounts/profile.ts';
import { type Action, actionsTakenSince } from '../../core/gate/audit.ts';
import { defineJob, type JobContext } from '../../core/runs/job.ts';
import { askSmallModel } from '../../core/runs/small-model.ts';
import { leastTrusted, Trust } from '../../core/workspace/labels.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { readStandardFiles, trustedText } from '../../core/workspace/prompt-files.ts';
import { DAY, MINUTE } from '../../platform/clock.ts';
import { timeOrderedId } from '../../platform/ids.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, remove, unchanged, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { oneLine } from '../../text/note-lines.ts';
import { wordingOf } from '../../text/terms.ts';
import { shortened } from '../../text/text.ts';
import { repairRequests, switchesOf } from '../memory/index.ts';
import { findingsOf, transact } from '../tasks/index.ts';
import instructions from './prompts/nightly.md';

const REVIEW_TIME = '23:00';
const KEPT_MS = 30 * DAY;
const MAX_ACTIONS = 100;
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

  const [{ timezone }, last] = await Promise.all([readProfile(user), lastReview(user, agent)]);
  // A fast clock may have left a review or actions in the future. Counting on from there would skip every day until
  // then.
  if (last && last.at > at) await redateReviews(user, agent, at - 1);
  const checked = last && last.through > timeOrderedId(at) ? timeOrderedId(at - DAY) : (last?.through ?? '');
  const actions = (await actionsTakenSince(user, agent, checked, MAX_ACTIONS + 1)).filter(
    (one) => one.at <= at,
  );

  const rebuilt = switchesOf(record.value).handoff && (await repairRequests(workspace, timezone));
  const repairs = [
    ...(rebuilt ? ['The handoff had lost its requests, and was made again from the conversation.'] : []),
    ...(await repairCards(context)),
  ];
  const findings = [
    ...repairs.map((text) => ({ kind: 'repair' as const, text, trust: 'trusted' as const })),
    ...(await checkActions(context, actions)),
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
async function repairCards({ user, agent }: JobContext): Promise<string[]> {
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
  return repaired.map(
    ({ id, title, trust }) =>
      `${trust === 'trusted' ? `"${oneLine(title)}"` : id} had stood as running for over a day, and is ready again.`,
  );
}

const Answer = z.object({
  breaches: z.array(z.object({ action: z.number(), rule: z.string(), why: z.string() })),
});

/**
 * Checks the actions against AGENTS.md. A day with no action costs no model call. A breach counts only if its
 * rule is really in the file.
 */
async function checkActions(context: JobContext, all: Action[]): Promise<Review['findings']> {
  const [file] = all.length > 0 ? await readStandardFiles(context.workspace, ['AGENTS.md']) : [];
  const rules = file ? shortened(trustedText(file), context.settings.promptBudget.fileChars) : '';
  if (rules.trim() === '') return [];

  const actions = all.slice(-MAX_ACTIONS);
  const numbered = actions.map(({ tool, input }, index) => `${index + 1}. ${tool} ${input}`);
  const answer = await askSmallModel(context, {
    purpose: 'nightly',
    forUser: true,
    instructions,
    input: `<rules>\n${rules}\n</rules>\n\n<actions>\n${numbered.join('\n')}\n</actions>`,
    answer: Answer,
  });
  const unchecked = (text: string) => [{ kind: 'unchecked' as const, text, trust: 'trusted' as const }];
  if (!answer.ok) return unchecked("The day's actions could not be checked against AGENTS.md.");

  const trust = leastTrusted(actions.map((action) => action.trust));
  const breaches = answer.value.breaches.slice(0, MAX_REPAIRED).flatMap(({ action: number, rule, why }) => {
    const action = actions[number - 1];
    const isReal = action && wordingOf(rule) !== '' && wordingOf(rules).includes(wordingOf(rule));
    return isReal
      ? [
          {
            kind: 'breach' as const,
            text: `${action.tool} ${oneLine(action.input, 100)} broke "${oneLine(rule, 200)}". ${oneLine(why, 300)}`,
            trust,
          },
        ]
      : [];
  });
  return [
    ...breaches,
    ...(all.length > MAX_ACTIONS ? unchecked(`Only the last ${MAX_ACTIONS} actions were checked.`) : []),
  ];
}
