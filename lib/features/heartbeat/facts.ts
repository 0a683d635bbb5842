import { localTime } from '../../core/accounts/local-time.ts';
import type { JobContext } from '../../core/runs/job.ts';
import { MINUTE } from '../../platform/clock.ts';
import { openCommitments } from '../commitments/index.ts';
import { type Card, findingsOf, Ledger, labelOfAll, readBlockers } from '../tasks/index.ts';
import type { Checklist } from './checklist.ts';
import { statesFor } from './item-states.ts';
import type { Facts } from './plan.ts';
import { reviewChecklist } from './review.ts';
import { waitingSignals } from './signals.ts';
import { ActivityRecord, activityKey, type Heartbeat, withoutFuture } from './state.ts';

/** Each red finding as a beat's reason, and those among them whose card holds outside text. */
async function redFindings(ledger: Ledger, now: number): Promise<Pick<Facts, 'red' | 'labelled'>> {
  const redOf = (card: Card) =>
    findingsOf(card, now).flatMap(({ taskId, kind, level }) => (level === 'red' ? `${taskId} ${kind}` : []));
  const cards = ledger.open.filter((card) => redOf(card).length > 0);
  await readBlockers(ledger, cards);
  const labelled = cards.filter((card) => labelOfAll(ledger, card) === 'untrusted');
  return { red: cards.flatMap(redOf), labelled: labelled.flatMap(redOf) };
}

/** Reads all that decides whether a beat is due. */
export async function gatherFacts(context: JobContext, checklist: Checklist) {
  const { user, agent } = context;
  const { profile, items, state: stored } = checklist;
  const [open, ledger, signals, activity] = await Promise.all([
    openCommitments(user, agent),
    Ledger.read(user, agent),
    waitingSignals(user, agent),
    user.records.get(ActivityRecord, activityKey(agent)),
  ]);

  const now = user.clock.now();
  const before = withoutFuture(stored, items, now);
  const isPast = (at: number) => at <= now + MINUTE;
  const activeAt = activity && !isPast(activity.value) ? before.activeAt : (activity?.value ?? 0);
  const userIsBack = activeAt > before.activeAt;
  const { red, labelled } = await redFindings(ledger, now);

  const state: Heartbeat = {
    ...before,
    activeAt,
    stopped: before.stopped && !userIsBack,
    failures: userIsBack ? Math.min(1, before.failures) : before.failures,
    items: statesFor(checklist, before, userIsBack, now),
    toldOf: before.toldOf.filter((id) => red.includes(id)),
  };
  const review = await reviewChecklist(context, { ...checklist, state });
  const facts: Facts = {
    ...{ now, profile, items, red, state: review.state, rate: review.rate, allowed: review.allowed },
    labelled: [...labelled, ...open.flatMap(({ value }) => (value.trust === 'untrusted' ? value.id : []))],
    commitments: open.map(({ value }) => value).filter(({ expiresAt }) => expiresAt > now),
    signals: signals.map(({ value }) => (isPast(value.at) ? value : { ...value, at: 0 })),
    followUpsToday:
      state.followUps.date === localTime(now, profile.timezone).date ? state.followUps.count : 0,
  };
  return { facts, ledger, review, expired: open.filter(({ value }) => value.expiresAt <= now) };
}
