import { HOUR, isWaiting, MINUTE, pause, withDeadline } from '../../platform/clock.ts';
import { isOutage } from '../../platform/fault.ts';
import type { Platform, Ring, WorkerDeadline } from '../../platform/platform.ts';
import { check, type Stored, unchanged } from '../../platform/record-type.ts';
import { mayBeAtWork, type UserScope, userScope } from '../../platform/user-scope.ts';
import { type Agent, findAgent, isHeld } from '../accounts/agents.ts';
import { readPlan } from '../accounts/plans.ts';
import { HeadRecord, NEW_HEAD } from './head.ts';
import { readJournal } from './journal.ts';
import { keys, type SessionRef } from './keys.ts';
import { Lease, LeaseLost, RENEWAL_MS } from './lease.ts';
import { type Mail, readMailbox } from './mailbox.ts';
import type { Meter } from './meter.ts';
import { keepsCrashing, nextStep, type Step } from './next-step.ts';
import { presenceIn } from './presence.ts';
import { onPlan } from './settings.ts';
import { ask } from './steps/ask.ts';
import { begin, steer } from './steps/begin.ts';
import { compact } from './steps/compact.ts';
import { abandon, finish, reset } from './steps/finish.ts';
import { runTool } from './steps/run-tool.ts';
import { transcribe } from './steps/transcribe.ts';
import { loadTurn, loadTurnNow, type TurnInputs } from './turn-inputs.ts';
import { type Runtime, type Work, workFor, workOn } from './work.ts';

/** A step starts only with at least this much time left, which is the SDK's limit for one request. */
const STEP_RESERVE_MS = 10 * MINUTE;
/** A command may take as long, and needs its sandbox started and its changes stored as well. */
const TOOL_RESERVE_MS = 12 * MINUTE;

/** Answers a ring: claims the session and works until nothing is left to do or the worker's time runs out. */
export async function answerRing(
  platform: Platform,
  runtime: Runtime,
  ring: Ring,
  deadline: WorkerDeadline,
): Promise<void> {
  const ref = { agent: ring.agent, session: ring.session };
  await workOnSession(runtime, userScope(platform, ring.user, ring.hops + 1), ref, deadline);
}

async function workOnSession(
  shared: Runtime,
  user: UserScope,
  ref: SessionRef,
  deadline: WorkerDeadline,
): Promise<void> {
  const runtime = {
    ...shared,
    settings: onPlan(shared.settings, await readPlan(user, shared.settings.plans)),
  };
  const claimed = await claim(runtime, user, ref);
  if (!claimed) return;

  const left = await whileHolding(claimed.lease, deadline, (signal) => {
    const work = workOn(runtime, claimed.lease, claimed.agent, signal);
    // An inner run spends as its outer run does, and fits in the time that was left for the tool.
    const meter: Meter = (spender) => runtime.meter({ ...spender, background: work.kind.background });
    const workInside = (inner: SessionRef) =>
      workOnSession({ ...shared, meter }, user, inner, {
        signal,
        timeLeftMs: () => Number.POSITIVE_INFINITY,
      });
    return takeSteps({ ...work, workInside }, claimed, deadline);
  });
  if (!left) return;

  // A ring that came during the lease was turned away, so its mail is looked for once the lease is over.
  const versions = (mailbox: Stored<Mail>[]) => mailbox.map(({ version }) => version).join();
  const more = left === 'unfinished' || versions(await readMailbox(user, ref)) !== versions(left);
  if (more) await user.ring(ref);
}

/** The loop. Returns the mailbox as it stood when nothing more could be done. */
async function takeSteps(
  session: Work,
  claimed: Claim,
  deadline: WorkerDeadline,
): Promise<Stored<Mail>[] | 'unfinished'> {
  const { lease, signal } = session;
  if (!keepsCrashing(lease.head)) await lease.loadJournal();

  const showPresence = presenceIn(session);
  let { mailbox } = claimed;
  for (let taken = 0; ; taken++) {
    const state = { head: lease.head, journal: lease.journal, mailbox: mailbox.map(({ value }) => value) };
    const [next] = state.mailbox;
    const work = workFor(session, (lease.head.turn ?? (next?.kind === 'message' ? next : undefined))?.origin);
    const step = nextStep(state, work.settings, lease.user.clock.now());
    showPresence(step.kind === 'finish' ? null : lease.head.turn);
    if (step.kind === 'rest') return mailbox;
    const reserveMs = step.kind === 'tool' ? TOOL_RESERVE_MS : STEP_RESERVE_MS;
    const isShortOfTime = taken > 0 && step.kind !== 'finish' && deadline.timeLeftMs() < reserveMs;
    // The next claim takes up a plan that has changed.
    const isOnOldPlan =
      taken > 0 &&
      step.kind === 'begin' &&
      (await readPlan(lease.user, work.settings.plans)) !== work.settings.plan;
    if (signal.aborted || isShortOfTime || isOnOldPlan) return 'unfinished';
    await take(step, work, taken === 0 ? claimed.inputs : undefined);
    // The model is asked straight after a turn begins, and that step watches the mailbox itself.
    if (step.kind !== 'begin' || !lease.head.turn) mailbox = await readMailbox(lease.user, lease.ref);
  }
}

async function take(
  step: Exclude<Step, { kind: 'rest' }>,
  work: Work,
  inputs: TurnInputs | undefined,
): Promise<void> {
  switch (step.kind) {
    case 'transcribe':
      return transcribe(work, step.mail);
    case 'begin':
      return begin(work, inputs ?? (await loadTurnNow(work, step.mail)));
    case 'steer':
      return steer(work, step.turn, await loadTurnNow(work, step.mail));
    case 'compact':
      return compact(work, step.turn);
    case 'ask':
      return ask(work, step.turn);
    case 'tool':
      return runTool(work, step);
    case 'finish':
      return finish(work, step.turn, step.outcome);
    case 'reset':
      return reset(work, step.mail);
    case 'abandon':
      return void (await abandon(work, step.mail));
  }
}

interface Claim {
  lease: Lease;
  mailbox: Stored<Mail>[];
  agent: Agent;
  /** Set if the first step will begin a turn. */
  inputs: TurnInputs | undefined;
}

async function claim(runtime: Runtime, user: UserScope, ref: SessionRef): Promise<Claim | undefined> {
  for (;;) {
    const [stored, mailbox, agent] = await Promise.all([
      user.records.get(HeadRecord, keys.head(ref)),
      readMailbox(user, ref),
      findAgent(user, ref.agent),
    ]);
    const head = stored?.value ?? NEW_HEAD;
    const held = mayBeAtWork(user) && isWaiting(head.leaseUntil, user.clock.now(), HOUR);
    if (!mailbox[0] || held || !agent || isHeld(agent.value)) return undefined;

    // The reads are not one snapshot. These conditions show that nothing changed in between.
    const conditions = [mailbox[0], agent].map((record) => check(record.key, unchanged(record)));
    const claiming = Lease.claim(user, ref, stored, conditions);

    // A turn's reads run in parallel with the claim, unless they may be what killed the last worker.
    const mail = mailbox[0].value;
    const begins = mail.kind === 'message' && !mail.unheard && !head.turn && head.fruitlessClaims === 0;
    const inputs = begins ? loadTurn(runtime, { user, ref, head }, agent.value, mail) : undefined;
    const [lease] = await Promise.all([
      claiming,
      begins && readJournal(user, ref, head.epoch).catch(() => undefined),
    ]);
    if (lease) return { lease, mailbox, agent: agent.value, inputs };
  }
}

/** Renews the lease while `work` runs, and releases it after. Returns undefined if the lease was lost. */
async function whileHolding<T>(
  lease: Lease,
  deadline: WorkerDeadline,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  try {
    const result = await withDeadline(deadline.signal, Number.POSITIVE_INFINITY, async (signal, stop) => {
      const renewing = renew(lease, signal).catch(stop);
      try {
        return await work(signal);
      } finally {
        stop();
        await renewing;
      }
    });
    await lease.release({ clean: true });
    return result;
  } catch (error) {
    if (error instanceof LeaseLost) return undefined;
    await lease.release({ clean: isOutage(error) }).catch(() => undefined);
    throw error;
  }
}

async function renew(lease: Lease, signal: AbortSignal): Promise<void> {
  for (await pause(RENEWAL_MS, signal); !signal.aborted; await pause(RENEWAL_MS, signal))
    await lease.publish([]);
}
