import { DAY, isWaiting } from '../../platform/clock.ts';
import { type NoticeCode, type Params, wordsIn } from '../../text/words.ts';
import { needsCompaction } from './compaction.ts';
import type { Head, Turn } from './head.ts';
import type { Journal } from './journal.ts';
import type { Mail, MessageMail } from './mailbox.ts';
import { MAX_WAIT_MS } from './reply-decision.ts';
import { failedWith, type Outcome } from './run.ts';
import type { Settings } from './settings.ts';
import { failedStepsInARow, type OpenCall, openCall } from './transcript.ts';

const MAX_FAILED_STEPS = 6;
const MAX_FRUITLESS_CLAIMS = 8;

/** A turn that is resumed later than this would be acting on stale instructions. */
const MAX_TURN_MS = DAY;

/** Finishing takes a few writes for each run, all in one transaction. */
const MAX_RUNS_IN_A_TURN = 15;

export interface SessionState {
  head: Head;
  journal: Journal;
  /** The session's mail, oldest first. It includes the mail of the turn under way. */
  mailbox: Mail[];
}

export type Step =
  | { kind: 'rest' }
  | { kind: 'reset'; mail: Mail }
  | { kind: 'transcribe'; mail: MessageMail }
  | { kind: 'begin'; mail: MessageMail }
  | { kind: 'steer'; turn: Turn; mail: MessageMail }
  | { kind: 'compact'; turn: Turn }
  | { kind: 'ask'; turn: Turn }
  | { kind: 'tool'; turn: Turn; open: OpenCall; stopping: boolean }
  | { kind: 'finish'; turn: Turn; outcome: Outcome }
  | { kind: 'abandon'; mail: MessageMail };

/** What a session does next depends only on what is stored, so resuming after a crash is no special case. */
export function nextStep(state: SessionState, settings: Settings, now: number): Step {
  const { head, journal, mailbox } = state;
  const { turn } = head;
  const [oldest] = mailbox;
  if (!oldest) return { kind: 'rest' };
  if (oldest.kind === 'reset') return { kind: 'reset', mail: oldest };
  if (keepsCrashing(head)) return { kind: 'abandon', mail: oldest };
  if (!turn) return { kind: oldest.unheard ? 'transcribe' : 'begin', mail: oldest };

  const stop = reasonToStop(turn, mailbox, now);
  const open = openCall(journal);
  if (open) return { kind: 'tool', turn, open, stopping: stop !== undefined };

  const outcome = turn.outcome ?? stop ?? capReached(turn, journal, settings);
  if (outcome) return { kind: 'finish', turn, outcome };
  if (isWaiting(turn.retryAt, now, MAX_WAIT_MS)) return { kind: 'rest' };

  const waiting = mailbox.find((mail) => !isPartOf(turn, mail));
  const betweenSteps = turn.steps > 0 && journal.at(-1)?.kind !== 'reply';
  if (
    waiting?.kind === 'message' &&
    waiting.steers &&
    !turn.automatic &&
    betweenSteps &&
    turn.runs.length < MAX_RUNS_IN_A_TURN
  ) {
    return { kind: 'steer', turn, mail: waiting };
  }

  const crowded = turn.compaction === null && needsCompaction(journal, turn, settings.contextTokens);
  return { kind: turn.compaction === 'forced' || crowded ? 'compact' : 'ask', turn };
}

export function keepsCrashing(head: Head): boolean {
  return head.fruitlessClaims > MAX_FRUITLESS_CLAIMS;
}

export function isCancelled(turn: Turn, mailbox: Mail[]): boolean {
  return mailbox.some((mail) => mail.kind === 'message' && mail.cancelRequested && isPartOf(turn, mail));
}

function isPartOf(turn: Turn, mail: Mail): boolean {
  return turn.runs.some(({ position }) => position === mail.position);
}

function reasonToStop(turn: Turn, mailbox: Mail[], now: number): Outcome | undefined {
  if (isCancelled(turn, mailbox)) return { status: 'cancelled' };
  if (now - turn.startedAt <= MAX_TURN_MS) return undefined;
  return failed(turn, 'run_expired');
}

/** The one check that stands before every model call. */
function capReached(turn: Turn, journal: Journal, { maxSteps, maxRunUsd }: Settings): Outcome | undefined {
  if (turn.steps >= maxSteps) return failed(turn, 'too_many_steps', { steps: maxSteps });
  if (turn.usage.costUsd >= maxRunUsd) return failed(turn, 'run_budget_reached', { usd: maxRunUsd });
  if (failedStepsInARow(journal) >= MAX_FAILED_STEPS)
    return failed(turn, 'too_many_errors', { count: MAX_FAILED_STEPS });
  return undefined;
}

function failed({ locale }: Turn, code: NoticeCode, params?: Params): Outcome {
  return failedWith(wordsIn(locale).notice(code, params));
}
