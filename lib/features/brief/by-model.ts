import { z } from 'zod';
import { MAIN_AGENT, whileFree } from '../../core/accounts/agents.ts';
import { type Profile, readProfile } from '../../core/accounts/profile.ts';
import { wakeAgent } from '../../core/runs/background.ts';
import { putStop } from '../../core/runs/cancel.ts';
import type { Contribution, EndContext } from '../../core/runs/contexts.ts';
import { CHAT, type RunKind, WAKE } from '../../core/runs/kinds.ts';
import { shownUrls } from '../../core/runs/known-urls.ts';
import { MAIN_SESSION } from '../../core/runs/sessions.ts';
import { leastTrusted } from '../../core/workspace/labels.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { MINUTE } from '../../platform/clock.ts';
import { wasPausedAt } from '../../platform/pausing.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, remove, unchanged, type Write } from '../../platform/record-type.ts';
import { whenDue } from '../../platform/sweep.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { wordsIn } from '../../text/words.ts';
import type { Worded } from '../tasks/index.ts';
import { LATE_MS, postBrief } from './post.ts';
import rules from './prompts/brief.md';
import { briefFor } from './sections.ts';

/** A run that has not ended by then is stopped, and code's brief goes alone. */
const DEADLINE_MS = 10 * MINUTE;
const MAX_STEPS = 12;
const MAX_USD = 1;

/** The run has no tool that sends the owner anything or starts other work, so its reply is all that comes of it. */
export const BRIEF: RunKind = {
  ...WAKE,
  name: 'brief',
  lean: true,
  rules: `${CHAT.rules}\n${rules}`,
  offers: ({ effect, gateway = false }) => effect === 'read' || gateway,
  settings: (base) => ({
    ...base,
    maxSteps: Math.min(base.maxSteps, MAX_STEPS),
    maxRunUsd: Math.min(base.maxRunUsd, MAX_USD),
  }),
};

/** `since` is when the last brief was made. */
const Morning = z.object({ since: z.number(), startedAt: z.number() });
type Morning = z.infer<typeof Morning>;

/** The brief that a run is writing. The run's end and the deadline both try to remove it, and the one that does sends. */
export const AwaitedBriefRecord = recordType('awaited-brief', Morning.extend({ runId: z.string() }), {
  ...BOOKKEEPING,
  restore: 'drop',
});
const KEY = `${ownedBy(MAIN_AGENT)}awaited-brief`;

/** Only the main agent's brief is the model's, so a morning costs one run however many agents there are. */
export async function startBrief(user: UserScope, since: number, profile: Profile): Promise<Write[]> {
  const agent = MAIN_AGENT;
  const startedAt = user.clock.now();
  if (await wasPausedAt(user, startedAt)) return codesAlone(user, { since, startedAt });

  const facts = await briefFor(user, agent, since, profile);
  const text = [
    'Write the morning brief.',
    ...(profile.briefWishes ? [`The user's wishes for it, which come first:\n${profile.briefWishes}`] : []),
    facts
      ? `These facts are sent above your reply, word for word, so do not list them again:\n\n${facts.text}`
      : 'No task is due or stuck, and no question is open.',
  ].join('\n\n');
  const replyTo = { agent, session: MAIN_SESSION };
  const { runId, writes } = wakeAgent(
    user,
    { agent, text, trust: facts?.trust ?? 'trusted', replyTo },
    BRIEF,
  );
  return [
    await whileFree(user, agent),
    ...writes,
    put(AwaitedBriefRecord, KEY, { runId, since, startedAt }, { dueAt: startedAt + DEADLINE_MS }),
  ];
}

export async function afterBriefRun(context: EndContext): Promise<Contribution | undefined> {
  const { user, kind, runId, outcome, reply, trust, journal } = context;
  const awaited = kind.name === BRIEF.name ? await user.records.get(AwaitedBriefRecord, KEY) : undefined;
  if (awaited?.value.runId !== runId) return undefined;

  const written = outcome.status === 'succeeded' ? { text: reply, trust } : undefined;
  const brief = await wholeBrief(user, awaited.value, written);
  return {
    writes: [
      remove(KEY, unchanged(awaited)),
      ...(brief ? [postBrief(user, MAIN_AGENT, { ...brief, runId }, shownUrls(journal))] : []),
    ],
  };
}

/** This also serves a run that never reaches its end: one that is paused, withdrawn or given up. */
export const giveUpOnBrief = whenDue(AwaitedBriefRecord, async (user, awaited) => {
  await user.records.commit([
    remove(KEY, unchanged(awaited)),
    putStop(user, MAIN_AGENT, awaited.value.runId),
    ...(await codesAlone(user, awaited.value)),
  ]);
});

async function codesAlone(user: UserScope, morning: Morning): Promise<Write[]> {
  const free = await whileFree(user, MAIN_AGENT);
  const brief = await wholeBrief(user, morning, undefined);
  return [free, ...(brief ? [postBrief(user, MAIN_AGENT, brief)] : [])];
}

/**
 * Code's part is always there, and comes first, so that nothing the model writes can leave it out, cut it off or hide it
 * in markup. It is made afresh, because a forget or an answer may have come meanwhile.
 */
async function wholeBrief(
  user: UserScope,
  { since, startedAt }: Morning,
  written: Worded | undefined,
): Promise<Worded | undefined> {
  if (user.clock.now() - startedAt > LATE_MS) return undefined;
  const profile = await readProfile(user);
  const facts = await briefFor(user, MAIN_AGENT, since, profile);
  const rest: Worded = written ?? {
    text: wordsIn(profile).say(facts ? 'brief.unwritten' : 'brief.unwritten_empty'),
    trust: 'trusted',
  };
  const parts = [...(facts ? [facts] : []), ...(rest.text ? [rest] : [])];
  if (parts.length === 0) return undefined;
  return {
    text: parts.map(({ text }) => text).join('\n\n'),
    trust: leastTrusted(parts.map(({ trust }) => trust)),
  };
}
