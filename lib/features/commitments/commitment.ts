import { z } from 'zod';
import { whileFree } from '../../core/accounts/agents.ts';
import { putChanged } from '../../core/runs/changes.ts';
import { Trust } from '../../core/workspace/labels.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { DAY } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { topicUnder } from '../../platform/record-policies.ts';
import { put, recordType, remove, type Stored, unchanged, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';

export const CLOSED_KEPT_MS = 90 * DAY;

/** The shortest and the longest window in which a follow-up may be made. */
export const LEAST_WINDOW_MS = DAY;
export const MAX_WINDOW_MS = 14 * DAY;

const CommitmentStatus = z.enum(['pending', 'snoozed', 'sent', 'settled', 'dismissed', 'expired']);

/** A follow-up that nobody asked for in so many words. */
export const Commitment = z.object({
  id: z.string(),
  agent: z.string(),
  session: z.string(),
  /** A `promise` is something that the agent said it would do. An `open_loop` is an unfinished matter of the user's. */
  kind: z.enum(['promise', 'open_loop']),
  text: z.string(),
  /** What to say when the follow-up is due, if the model says nothing better. */
  followUp: z.string(),
  confidence: z.number(),
  status: CommitmentStatus,
  dueAt: z.number(),
  expiresAt: z.number(),
  /** The label of `text` and `followUp`, which are written together. */
  trust: Trust,
  createdAt: z.number(),
});
export type Commitment = z.infer<typeof Commitment>;

export const commitmentsOf = (agent: string) => `${ownedBy(agent)}commitment/`;
export const openOf = (agent: string) => `${commitmentsOf(agent)}open/`;
export const closedOf = (agent: string) => `${commitmentsOf(agent)}closed/`;

export const CommitmentRecord = recordType('commitment', Commitment, {
  forget: {
    kind: 'commitment',
    prefix: commitmentsOf,
    identify: ({ id, text }) => ({ where: id, title: text }),
    sessionOf: ({ session }) => session,
    scrub: (one, scrub) => ([one.text, one.followUp].every((text) => scrub(text) === text) ? one : undefined),
  },
  restore: 'put-back',
  export: { as: 'commitments', by: 'carrier' },
  changes: topicUnder('commitments', openOf),
});

/** What a context with no outside text is told that a commitment is about. */
export function cleanTextOf({ text, trust }: Commitment): string {
  return trust === 'trusted' ? text : '[from an outside source; you are shown it when it is due]';
}

export function openCommitments(user: UserScope, agent: string): Promise<Stored<Commitment>[]> {
  return user.records.list(CommitmentRecord, { prefix: openOf(agent) });
}

export async function findCommitment(
  user: UserScope,
  agent: string,
  id: string,
): Promise<Stored<Commitment> | undefined> {
  if (!/^\w{1,64}$/.test(id)) return undefined;
  return (
    (await user.records.get(CommitmentRecord, openOf(agent) + id)) ??
    user.records.get(CommitmentRecord, closedOf(agent) + id)
  );
}

export async function requireCommitment(
  user: UserScope,
  agent: string,
  id: string,
): Promise<Stored<Commitment>> {
  const found = await findCommitment(user, agent, id);
  if (!found) throw new Fault('not_found', `There is no commitment "${id.slice(0, 100)}".`);
  return found;
}

export function close(user: UserScope, open: Stored<Commitment>, status: Commitment['status']): Write[] {
  const { agent, id } = open.value;
  const expiresAt = user.clock.now() + CLOSED_KEPT_MS;
  return [
    remove(open.key, unchanged(open)),
    put(CommitmentRecord, closedOf(agent) + id, { ...open.value, status }, { expiresAt }),
  ];
}

/** Reopens the commitments that expired only because the clock was fast. */
export async function reopenUnexpired(user: UserScope, agent: string): Promise<void> {
  for await (const closed of user.records.each(CommitmentRecord, closedOf(agent))) {
    const { id, status, expiresAt } = closed.value;
    if (status !== 'expired' || expiresAt <= user.clock.now()) continue;
    await user.records.commit([
      await whileFree(user, agent),
      remove(closed.key, unchanged(closed)),
      put(CommitmentRecord, openOf(agent) + id, { ...closed.value, status: 'pending' }),
    ]);
  }
}

export type Resolution = { status: 'settled' | 'dismissed' } | { status: 'snoozed'; until: number };

/** Settles, dismisses or snoozes a commitment. Snoozing one that is closed opens it again. */
export async function resolve(
  user: UserScope,
  stored: Stored<Commitment>,
  how: Resolution,
): Promise<{ commitment: Commitment; writes: Write[] }> {
  const { agent, id, expiresAt } = stored.value;
  const wasOpen = stored.key === openOf(agent) + id;
  const commonWrites = [await whileFree(user, agent), putChanged(user, agent)];

  if (how.status !== 'snoozed') {
    const commitment = { ...stored.value, status: how.status };
    const kept = { expect: unchanged(stored), expiresAt: user.clock.now() + CLOSED_KEPT_MS };
    return {
      commitment,
      writes: [
        ...commonWrites,
        ...(wasOpen
          ? close(user, stored, how.status)
          : [put(CommitmentRecord, stored.key, commitment, kept)]),
      ],
    };
  }

  if (how.until <= user.clock.now()) throw new Fault('invalid_request', 'until: it is in the past.');
  const commitment = {
    ...stored.value,
    status: how.status,
    dueAt: how.until,
    expiresAt: Math.max(expiresAt, how.until + LEAST_WINDOW_MS),
  };
  const reopened = put(CommitmentRecord, openOf(agent) + id, commitment, {
    expect: wasOpen ? unchanged(stored) : 'absent',
  });
  return {
    commitment,
    writes: [...commonWrites, reopened, ...(wasOpen ? [] : [remove(stored.key, unchanged(stored))])],
  };
}
