import { whileFree } from '../../core/accounts/agents.ts';
import { wakeAgent } from '../../core/runs/background.ts';
import { defineJob, type JobContext } from '../../core/runs/job.ts';
import { keys } from '../../core/runs/keys.ts';
import { putLapse } from '../../core/runs/lapses.ts';
import { hasEnded, RunRecord } from '../../core/runs/run.ts';
import { MAIN_SESSION } from '../../core/runs/sessions.ts';
import { HOUR, MINUTE } from '../../platform/clock.ts';
import { put, remove, unchanged, type Write } from '../../platform/record-type.ts';
import { close } from '../commitments/index.ts';
import { agenda } from './agenda.ts';
import { BEAT } from './beat.ts';
import { type Checklist, openChecklist } from './checklist.ts';
import { gatherFacts } from './facts.ts';
import { hasClockTime, type Item } from './items.ts';
import { LookRecord } from './look-record.ts';
import { type Facts, type Plan, planBeat } from './plan.ts';
import { withBeat } from './rate.ts';
import { type Heartbeat, HeartbeatRecord, heartbeatKey, type Reason, type Taken } from './state.ts';

/**
 * How soon a running beat is checked on. A beat calls the heartbeat when it ends, but one that is given up runs
 * no hook.
 */
const WATCH_MS = 15 * MINUTE;
const MAX_EXPIRED = 20;

/**
 * Looks for a reason to beat, and starts a beat if there is one. Otherwise the job sleeps until there will be
 * one, or removes its record if there never will.
 */
export const lookJob = defineJob(
  LookRecord,
  async (context, job) => {
    const { user, agent } = context;
    const checklist = await openChecklist(context.workspace);
    const { state: before, stored } = checklist;
    const now = user.clock.now();
    const run = before.running && (await user.records.get(RunRecord, keys.run(before.running.runId)));
    const { state, writes, lookAt } =
      run && !hasEnded(run.value)
        ? { state: before, writes: [], lookAt: now + WATCH_MS }
        : await look(
            context,
            { ...checklist, state: before.running ? givenUp(before) : before },
            job.value.now,
          );

    const expect = unchanged(job);
    const result = await user.records.commit([
      await whileFree(user, agent),
      put(HeartbeatRecord, heartbeatKey(agent), state, { expect: unchanged(stored) }),
      lookAt === undefined
        ? remove(job.key, expect)
        : put(LookRecord, job.key, { agent }, { expect, dueAt: lookAt }),
      ...writes,
    ]);
    return result.ok ? undefined : 'more';
  },
  { onRestart: true },
);

function givenUp(state: Heartbeat): Heartbeat {
  return {
    ...state,
    running: null,
    failures: state.failures + 1,
    lastBeat: state.lastBeat && { ...state.lastBeat, outcome: 'failed' },
  };
}

async function look(
  context: JobContext,
  checklist: Checklist,
  forced = false,
): Promise<{ state: Heartbeat; writes: Write[]; lookAt: number | undefined }> {
  const { user, agent } = context;
  const before = checklist.state;
  const { facts, ledger, expired, review } = await gatherFacts(context, checklist);
  const { now, state, commitments } = facts;
  const plan = planBeat(facts, forced);

  const writes = [
    ...review.writes,
    ...expired.slice(0, MAX_EXPIRED).flatMap((one) => close(user, one, 'expired')),
  ];
  const wasAwake =
    before.lastLook !== null && before.lastLook.skipped !== 'dormant' ? before.lastLook.at : now;
  const givenUpAt = [
    ...expired.map(({ value }) => value.expiresAt),
    plan.skipped === 'dormant' ? wasAwake : now,
  ];
  if (givenUpAt.some((at) => now - at > HOUR)) writes.push(putLapse(user, agent));

  const lastLook = { at: now, skipped: plan.skipped };
  user.log('info', 'heartbeat.looked', { agent, due: plan.due.length, skipped: plan.skipped ?? undefined });
  if (plan.due.length === 0) {
    const times = [
      plan.nextAt ?? [],
      review.lookAt ?? [],
      commitments.map(({ expiresAt }) => expiresAt),
      expired.length > MAX_EXPIRED ? now : [],
    ].flat();
    return {
      state: { ...state, lastLook, nextBeatAt: plan.nextAt ?? null },
      writes,
      lookAt: times.length > 0 ? Math.min(...times) : undefined,
    };
  }

  const { text, reasons, trust, sends, session = MAIN_SESSION } = agenda(plan.due, facts, ledger);
  const ids = reasons.flatMap(({ kind, id }) => (kind === 'commitment' ? id : []));
  const followUps = ids.length > 0 ? { ids, isSole: reasons.length === 1 } : undefined;
  const { runId, writes: start } = wakeAgent(
    user,
    { agent, text, trust, sends, followUps, replyTo: { agent, session } },
    BEAT,
  );
  const beating = {
    signalsAt: reasons[0]?.kind === 'signal' ? now : state.signalsAt,
    running: { runId, reasons, items: takenIn(reasons, plan, facts) },
    spent: forced ? state.spent : withBeat(state, tiersIn(reasons, plan, facts), now),
    lastBeat: { at: now, runId, reasons, outcome: 'running' as const },
  };
  return {
    state: { ...state, ...beating, lastLook, nextBeatAt: null },
    writes: [...writes, ...start],
    lookAt: now + WATCH_MS,
  };
}

/** The tier of each reason for which the beat runs. Only an item has one. */
function tiersIn(reasons: Reason[], { sharing }: Plan, { rate }: Facts) {
  return reasons.filter(({ id }) => !sharing?.has(id)).map(({ id }) => rate.tiers.get(id));
}

function takenIn(reasons: Reason[], { sharing }: Plan, { items, now }: Facts): Taken[] {
  return items
    .filter((item) => reasons.some(({ id }) => id === item.id))
    .map((item) => ({
      id: item.id,
      parts: item.parts,
      at: hasClockTime(item) ? Math.max(now, sharing?.get(item.id) ?? now) : now,
      ends: endOf(item),
    }));
}

function endOf({ kind, block, readBy }: Item): Taken['ends'] {
  if (kind !== 'once') return 'never';
  if (block.box === 'none') return 'when_settled';
  return readBy === 'unread' ? 'in_doubt' : 'when_ticked';
}
