import { findAgent, isHeld } from '../accounts/agents.ts';
import { HOUR, isWaiting, MINUTE, pause, withDeadline } from '../platform/clock.ts';
import { isOutage } from '../platform/fault.ts';
import { isBackground, type Platform, type Ring, type Shift } from '../platform/platform.ts';
import { ReadAhead } from '../platform/read-ahead.ts';
import { check, type Stored, unchanged } from '../platform/record-type.ts';
import { type UserScope, userScope } from '../platform/user-scope.ts';
import { HeadRecord } from './head.ts';
import { readJournal } from './journal.ts';
import { keys, type SessionRef } from './keys.ts';
import { Lease, LeaseLost, RENEWAL_MS } from './lease.ts';
import { type Mail, readMailbox } from './mailbox.ts';
import { keepsCrashing, nextStep, type Step } from './next-step.ts';
import { RunRecord } from './run.ts';
import { ask } from './steps/ask.ts';
import { begin, steer } from './steps/begin.ts';
import { compact } from './steps/compact.ts';
import { abandon, finish, reset } from './steps/finish.ts';
import { runTool } from './steps/run-tool.ts';
import { type Runtime, type Work, workOn } from './work.ts';

/** A step that starts has at least this long, which is the SDK's limit for one request. */
const STEP_RESERVE_MS = 10 * MINUTE;

/** A shift that opens with these steps may take them on what was read ahead. Any other step reads afresh. */
const STEPS_READ_AHEAD: Step['kind'][] = ['begin', 'ask'];

/** Answers a ring: claims the session and works until it has nothing to do or the shift is over. */
export async function answerRing(
  platform: Platform,
  runtime: Runtime,
  ring: Ring,
  shift: Shift,
): Promise<void> {
  const ref = { agent: ring.agent, session: ring.session };
  // Only a chat on shared storage has someone waiting on its round trips.
  const occasion = JSON.stringify([ring.user, ref]);
  const ahead =
    platform.exclusive || isBackground(ref.session)
      ? undefined
      : new ReadAhead(platform, occasion, [keys.head(ref), keys.mailbox(ref)]);
  const user = userScope(ahead?.platform ?? platform, ring.user, ring.hops + 1);
  const claimed = await claim(user, ref, platform.exclusive);
  if (!claimed) return;
  const left = await holding(claimed.lease, shift, (signal) => {
    const work = {
      ...workOn(runtime, claimed.lease, claimed.agent, signal),
      endReadAhead: () => ahead?.end(),
    };
    return takeSteps(work, claimed.mailbox, shift);
  });
  if (!left) return;
  // A ring that came during the lease was turned away, so its mail is looked for once the lease is over.
  const versions = (mailbox: Stored<Mail>[]) => mailbox.map(({ version }) => version).join();
  const more = left === 'unfinished' || versions(await readMailbox(user, ref)) !== versions(left);
  if (more) await user.ring(ref);
}

/** The loop. Returns the mailbox as it stood when nothing more could be done. */
async function takeSteps(
  work: Work,
  first: Stored<Mail>[],
  shift: Shift,
): Promise<Stored<Mail>[] | 'unfinished'> {
  const { lease, settings, signal } = work;
  if (!keepsCrashing(lease.head)) await lease.loadJournal();
  let mailbox = first;
  for (let taken = 0; ; taken++) {
    const state = { head: lease.head, journal: lease.journal, mailbox: mailbox.map(({ value }) => value) };
    const step = nextStep(state, settings, lease.user.clock.now());
    if (step.kind === 'rest') return mailbox;
    const short = taken > 0 && step.kind !== 'finish' && shift.timeLeftMs() < STEP_RESERVE_MS;
    if (signal.aborted || short) return 'unfinished';
    if (step.kind !== STEPS_READ_AHEAD[taken]) work.endReadAhead?.();
    await take(step, work);
    // The model is asked straight after a turn begins, and that step watches the mailbox itself.
    if (step.kind !== 'begin' || !lease.head.turn) mailbox = await readMailbox(lease.user, lease.ref);
  }
}

function take(step: Exclude<Step, { kind: 'rest' }>, work: Work): Promise<void> {
  switch (step.kind) {
    case 'begin':
      return begin(work, step.mail);
    case 'steer':
      return steer(work, step.turn, step.mail);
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
      return abandon(work, step.mail);
  }
}

async function claim(user: UserScope, ref: SessionRef, exclusive: boolean) {
  for (;;) {
    const [head, mailbox, agent] = await Promise.all([
      user.records.get(HeadRecord, keys.head(ref)),
      readMailbox(user, ref),
      findAgent(user, ref.agent),
    ]);
    const held = !exclusive && isWaiting(head?.value.leaseUntil, user.clock.now(), HOUR);
    if (!mailbox[0] || held || !agent || isHeld(agent.value)) return undefined;
    // The reads are not one snapshot. These conditions show that nothing changed in between.
    const conditions = [mailbox[0], agent].map((record) => check(record.key, unchanged(record)));
    const first = mailbox[0].value;
    // These are the next reads. Made now, they cost no round trip of their own.
    const next =
      !exclusive && !isBackground(ref.session) && first.kind === 'message' && !head?.value.fruitlessClaims;
    const early = next
      ? [
          user.records.get(RunRecord, keys.run(first.runId)),
          readJournal(user, ref, head?.value.epoch ?? null),
        ]
      : [];
    const [lease] = await Promise.all([Lease.claim(user, ref, head, conditions), Promise.allSettled(early)]);
    if (lease) return { lease, mailbox, agent: agent.value };
  }
}

/** Renews the lease while `work` runs, and releases it after. Undefined if the lease was lost. */
async function holding<T>(
  lease: Lease,
  shift: Shift,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  try {
    const result = await withDeadline(shift.signal, Number.POSITIVE_INFINITY, async (signal, stop) => {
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
