import { z } from 'zod';
import { whileFree } from '../../core/accounts/agents.ts';
import { wordsFor } from '../../core/accounts/profile.ts';
import { wordsOf } from '../../core/messages/message.ts';
import { postNotice } from '../../core/outbox/outbox.ts';
import { startRun, wakeAgent } from '../../core/runs/background.ts';
import type { EndContext } from '../../core/runs/contexts.ts';
import { defineJob, putJob, quickJobType } from '../../core/runs/job.ts';
import { keys } from '../../core/runs/keys.ts';
import { type RunKind, WAKE } from '../../core/runs/kinds.ts';
import { notes } from '../../core/runs/notes.ts';
import { RunOrigin } from '../../core/runs/origin.ts';
import { spoilsEpoch } from '../../core/runs/reply-decision.ts';
import { hasEnded, RunRecord } from '../../core/runs/run.ts';
import { lastPosition } from '../../core/runs/sessions.ts';
import { leastTrusted } from '../../core/workspace/labels.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { HOUR, MINUTE } from '../../platform/clock.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, remove, type Stored, unchanged, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { shortened } from '../../text/text.ts';
import type { Card } from './card.ts';
import { Ledger } from './ledger.ts';
import readyText from './prompts/ready.md';
import retryText from './prompts/retry.md';
import { titleOf } from './wording.ts';

/** All the tries fall within one epoch, so each sees what the last one did. */
const RETRY_DELAYS_MS = [MINUTE, 10 * MINUTE, HOUR];

/** How soon a wake is checked on. One that is given up after crashes runs no hook. */
const WATCH_MS = 15 * MINUTE;

/** The agent, woken for cards that have been freed. */
export const READY: RunKind = { ...WAKE, name: 'ready' };

/** The record exists from the start of a wake until it has succeeded, or the owner has been told that it could not. */
const Wake = z.object({
  agent: z.string(),
  session: z.string(),
  origin: RunOrigin,
  cards: z.array(z.string()),
  /** The ids of the wake's runs, oldest first. The first holds what the agent was told. */
  runs: z.array(z.string()),
  /** True if the last run failed in a way after which another can repeat no effect. */
  mayRetry: z.boolean(),
});
type Wake = z.infer<typeof Wake>;

export const WakeRecord = quickJobType('task-wake', Wake, BOOKKEEPING);
const wakeKey = ({ agent, session }: Pick<Wake, 'agent' | 'session'>) =>
  `${ownedBy(agent)}task-wake/${session}`;

/** The writes that wake the agent for cards that have the label and the conversation of the first. */
export function wakeFor({ user, agent }: Ledger, { origin, trust }: Card, cards: Card[]): Write[] {
  const descriptions = cards.map(({ id, title, goal, news }) =>
    [`Task ${id}: ${title}`, shortened(goal, 2000), notes.news, ...news].filter(Boolean).join('\n'),
  );
  const text = [readyText.trim(), ...descriptions].join('\n\n');
  const { session, runId, writes } = wakeAgent(user, { agent, text, trust, ...origin }, READY);
  const wake = { agent, session, origin, cards: cards.map(({ id }) => id), runs: [runId], mayRetry: false };
  return [...writes, put(WakeRecord, wakeKey(wake), wake, { dueAt: user.clock.now() + WATCH_MS })];
}

export async function wakeEnded(context: EndContext): Promise<Write[]> {
  const { user, kind, runId, outcome, journal } = context;
  const stored = kind.name === READY.name ? await user.records.get(WakeRecord, wakeKey(context)) : undefined;
  if (!stored || stored.value.runs.at(-1) !== runId) return [];
  if (outcome.status !== 'failed') return [remove(stored.key)];

  const mayHaveActed = journal.some(
    (entry) =>
      entry.kind === 'intent' ||
      (entry.kind === 'opening' && entry.recap) ||
      (entry.kind === 'result' && spoilsEpoch(outcome)),
  );
  // A model that looped until it was stopped has had its turn.
  const looped = ['too_many_steps', 'too_many_errors'].includes(outcome.error.code);
  return [putJob(user, WakeRecord, stored.key, { ...stored.value, mayRetry: !mayHaveActed && !looped })];
}

/** Tries a failed wake again. When it may not, it tells the owner which tasks are left undone. */
export const wakeJob = defineJob(WakeRecord, async ({ user, agent }, job) => {
  const writes = await nextFor(user, job);
  return (await user.records.commit([await whileFree(user, agent), ...writes])).ok ? undefined : 'more';
});

async function nextFor(user: UserScope, job: Stored<Wake>): Promise<Write[]> {
  const { agent, session, origin, runs, mayRetry } = job.value;
  const now = user.clock.now();
  const expect = unchanged(job);
  const lookAt = (dueAt: number, wake = job.value) => put(WakeRecord, job.key, wake, { expect, dueAt });
  const read = async (id = '') => (await user.records.get(RunRecord, keys.run(id)))?.value;
  const [first, last, ledger] = await Promise.all([
    read(runs[0]),
    read(runs.at(-1)),
    Ledger.read(user, agent),
  ]);
  if (last && !hasEnded(last)) return [lookAt(now + WATCH_MS)];

  const undone = ledger.open.filter(
    ({ id, status, assignee }) =>
      job.value.cards.includes(id) && !assignee && ['ready', 'running'].includes(status),
  );
  if (last?.status !== 'failed' || undone.length === 0) return [remove(job.key, expect)];

  const delay = RETRY_DELAYS_MS[runs.length - 1];
  if (!first || !mayRetry || delay === undefined)
    return [remove(job.key, expect), await giveUp(user, origin, undone)];
  const retryAt = Math.min(last.endedAt ?? now, now) + delay;
  if (now < retryAt) return [lookAt(retryAt)];

  const { runId, writes } = startRun(user, {
    ...{ agent, session, origin },
    position: (await lastPosition(user, { agent, session })) + 1,
    text: `${retryText.trim()}\n\n${wordsOf(first.message)}`,
    trust: first.message.trust,
  });
  return [...writes, lookAt(now + WATCH_MS, { ...job.value, runs: [...runs, runId], mayRetry: false })];
}

async function giveUp(user: UserScope, { replyTo }: RunOrigin, cards: Card[]): Promise<Write> {
  const words = await wordsFor(user);
  const all = cards.map(titleOf);
  const titles = words.list(all.map(({ text }) => words.say('task.quoted', { title: text })));
  const draft = { ...replyTo, trust: leastTrusted(all.map(({ trust }) => trust)), taskId: cards[0]?.id };
  return postNotice(user, draft, words.notice('task_wake_failed', { titles }));
}
