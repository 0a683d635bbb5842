import { toolCallsOf } from '../../../model/model.ts';
import { isBackground } from '../../../platform/platform.ts';
import { put, remove, type Write } from '../../../platform/record-type.ts';
import { withoutSilence } from '../../../text/silence.ts';
import { type NoticeCode, type Params, wordsIn } from '../../../text/words.ts';
import { readProfile } from '../../accounts/profile.ts';
import { putOnTrail } from '../../accounts/trail.ts';
import { type Attachment, withWords } from '../../messages/message.ts';
import type { Received } from '../contexts.ts';
import { noticeEvent, type RunEvent } from '../events.ts';
import { NO_LOCALE, newTurn, type Turn } from '../head.ts';
import { HistoryRecord } from '../history.ts';
import { gather } from '../hooks.ts';
import { type Journal, trustOf } from '../journal.ts';
import { keys } from '../keys.ts';
import { kindOf, type RunKind } from '../kinds.ts';
import type { Lease } from '../lease.ts';
import type { Mail, MessageMail } from '../mailbox.ts';
import { reportOf } from '../message-outcome.ts';
import { notes } from '../notes.ts';
import { expiryIn, historyExpiryIn, ownOrigin } from '../origin.ts';
import { spoilsEpoch } from '../reply-decision.ts';
import {
  failedWith,
  type Notice,
  type Outcome,
  type Run,
  RunRecord,
  received,
  requireRun,
  type Via,
  viaOf,
} from '../run.ts';
import { replyOf, shownText, startOf } from '../transcript.ts';
import { runContext, type Work } from '../work.ts';
import { historyOf } from './ended-history.ts';

interface Ending {
  turn: Turn;
  runs: Run[];
  outcome: Outcome;
  reply: string;
  /** The attached files that go out as the turn ends. */
  files: Attachment[];
}

/** Ends a turn: its runs, its reply and the hooks' writes are committed together, and its mail is removed. */
export async function finish(work: Work, turn: Turn, outcome: Outcome): Promise<void> {
  const { lease, features } = work;
  const runs = await runsOf(lease, turn);
  const reply = work.kind.background ? lastWordsOf(lease.journal, turn) : replyOf(lease.journal, turn);
  const files = outcome.status === 'cancelled' ? [] : (turn.files?.waiting ?? []);
  const context = {
    ...runContext(work, turn.runs[0].id),
    outcome,
    reply,
    files,
    messaged: turn.messaged ?? false,
    notices: turn.notices,
    changed: changedIn(lease.journal, turn),
    conversation: lease.head.epoch?.conversation,
    messages: turn.automatic ? [] : messagesOf(runs, work.kind, outcome),
    via: placesOf(runs),
    answeredBy: turn.model,
    automatic: turn.automatic ?? false,
    approvedCalls: turn.approvedCalls ?? [],
  };
  const added = await gather(lease.user, features, (feature) => feature.afterRun?.(context));
  await end(lease, { turn, runs, outcome, reply, files }, added);
}

/**
 * Fails a run that cannot begin, or that keeps killing its worker. It touches as little as it can: it reads no file
 * and no journal. Returns false, with nothing saved, if a write's condition fails.
 */
export async function abandon(
  { lease, features }: Work,
  { runId, position }: MessageMail,
  why: { code: NoticeCode; params?: Params; writes?: Write[] } = { code: 'crashed' },
): Promise<boolean> {
  // The profile may be what keeps failing.
  const locale = lease.head.turn?.locale ?? (await readProfile(lease.user).catch(() => NO_LOCALE));
  const turn = lease.head.turn ?? newTurn({ id: runId, position }, lease.user.clock.now(), locale, []);
  const ending = {
    turn,
    runs: await runsOf(lease, turn),
    outcome: failedWith(wordsIn(locale).notice(why.code, why.params)),
    reply: '',
    files: [],
  };
  const context = {
    ...lease.ref,
    user: lease.user,
    runId,
    via: placesOf(ending.runs),
    outcome: ending.outcome,
    origin: turn.origin ?? ownOrigin(lease.ref, runId),
    words: wordsIn(turn.locale),
    approvedCalls: turn.approvedCalls ?? [],
  };
  const isSaved = await end(lease, ending, {
    notices: [],
    writes: [...features.flatMap((feature) => feature.onAbandon?.(context) ?? []), ...(why.writes ?? [])],
  });
  await lease.loadJournal();
  return isSaved;
}

export async function reset({ lease, features }: Work, mail: Mail): Promise<void> {
  const { user, ref } = lease;
  const { writes } = await gather(user, features, (feature) => feature.onReset?.({ ...ref, user }));
  await lease.save({ epoch: 'ended', writes: [remove(keys.mail(ref, mail.position)), ...writes] });
}

function placesOf(runs: Run[]): Via[] {
  return [
    ...new Map(runs.flatMap((run) => viaOf(run) ?? []).map((via) => [JSON.stringify(via), via])).values(),
  ];
}

function messagesOf(runs: Run[], kind: RunKind, outcome: Outcome): Received[] {
  if (kind.background) return runs.map(received);
  return spoilsEpoch(outcome) ? [] : runs.map(received).map(inOwnWords);
}

function inOwnWords(message: Received): Received {
  return message.trust === 'trusted' ? message : withWords(message, notes.forwardedPointer);
}

function runsOf({ user }: Lease, turn: Turn): Promise<Run[]> {
  return Promise.all(turn.runs.map(async ({ id }) => (await requireRun(user, id)).value));
}

async function end(
  lease: Lease,
  ending: Ending,
  added: { notices: Notice[]; writes: Write[] },
): Promise<boolean> {
  const { user, ref, head, journal } = lease;
  const { turn, outcome, reply, files } = ending;
  const sentFiles = [...(turn.files?.sent ?? []), ...files];
  const withdrawal: RunEvent[] = head.streamed ? [{ type: 'reset', step: turn.steps + 1 }] : [];
  const events = [...withdrawal, ...added.notices.map(noticeEvent)];
  const shared = {
    status: outcome.status,
    error: outcome.status === 'failed' ? outcome.error : null,
    reply: outcome.status === 'succeeded' || reply !== '' || files.length > 0 ? reply : null,
    sentFiles: sentFiles.length > 0 ? sentFiles : undefined,
    trust: trustOf(journal),
    notices: [...turn.notices, ...added.notices],
    model: turn.model,
    endedAt: user.clock.now(),
  };
  const leader = { usage: turn.usage, eventCount: head.eventCount + events.length };
  const runs = ending.runs.map(
    (run, index): Run => ({ ...run, ...shared, ...(index === 0 ? leader : { eventCount: 1 }) }),
  );

  const note =
    outcome.status === 'succeeded'
      ? undefined
      : notes.interrupted(outcome, trustOf(journal) === 'trusted' ? changedIn(journal, turn) : []);
  const expiresAt = expiryIn(ref, user);
  const isChat = !isBackground(ref.session);
  const history = historyOf(runs, {
    // Erasing a session erases its messages' files, and a background run's files belong to the chat that they went to.
    files: isChat ? files : [],
    interruption: note,
    withdrawn: spoilsEpoch(outcome),
    outcome: isChat ? { status: outcome.status, ...reportOf(shared, turn.done ?? {}) } : undefined,
  });
  const saved = await lease.save({
    entries: note ? [{ kind: 'interruption', note, trust: 'trusted' }] : [],
    turn: null,
    epoch: spoilsEpoch(outcome) ? 'spoiled' : undefined,
    events,
    writes: [
      ...runs.flatMap((run) => [
        put(RunRecord, keys.run(run.id), run, { expiresAt }),
        remove(keys.mail(ref, run.position)),
      ]),
      ...history.map((message) =>
        put(HistoryRecord, keys.message(ref, message.position, message.author), message, {
          expiresAt: historyExpiryIn(ref, user),
        }),
      ),
      ...added.writes,
      ...(shared.error
        ? [
            putOnTrail(user, 'failedRuns', {
              agent: ref.agent,
              run: turn.runs[0].id,
              kind: kindOf(ref.session),
              schedule: turn.origin?.schedule,
              code: shared.error.code,
            }),
          ]
        : []),
    ],
  });

  const figures = { ...turn.usage, steps: turn.steps, ms: shared.endedAt - turn.startedAt };
  const result = { kind: kindOf(ref.session), status: shared.status, code: shared.error?.code };
  if (saved) user.log('info', 'run.ended', { run: turn.runs[0].id, ...ref, ...result, ...figures });
  return saved;
}

function changedIn(journal: Journal, turn: Turn): string[] {
  const entries = journal.slice(startOf(journal, turn));
  return [...new Set(entries.flatMap((entry) => (entry.kind === 'result' && entry.changed) || []))];
}

/** A background run's outcome is its last step. What it said along the way was for nobody. */
function lastWordsOf(journal: Journal, turn: Turn): string {
  const last = journal.slice(startOf(journal, turn)).findLast((entry) => entry.kind === 'reply');
  return last && toolCallsOf(last.content).length === 0 ? withoutSilence(shownText(journal, last)) : '';
}
