import {
  type Block,
  isThinking,
  type ModelError,
  type ModelResult,
  textOf,
  toolCallsOf,
} from '../../model/model.ts';
import { MINUTE } from '../../platform/clock.ts';
import { type NoticeCode, wordsIn } from '../../text/words.ts';
import type { Remedy, Turn } from './head.ts';
import { type Notice, type Outcome, OVER_BUDGET, type RunError } from './run.ts';
import type { Settings } from './settings.ts';

/** The output limit for retrying a reply that ran out of room. Every current model can write this much. */
export const ROOMY_TOKENS = 64_000;

const MAX_FAILURES = 8;
const FAILURES_BEFORE_FALLBACK = 2;
export const MAX_WAIT_MS = 15 * MINUTE;

export type ReplyDecision =
  | { kind: 'keep'; content: Block[]; final: boolean; notice?: Notice }
  | { kind: 'retry'; reason: string; waitMs: number; remedy?: Remedy }
  | { kind: 'fail'; error: RunError };

type Reply = Extract<ModelResult, { kind: 'reply' }>;

/** Decides what to do with the result of a model call. `jitter` is between 0 and 1. */
export function decideAfterCall(
  result: Exclude<ModelResult, { kind: 'aborted' }>,
  turn: Turn,
  settings: Settings,
  jitter: number,
): ReplyDecision {
  return result.kind === 'reply'
    ? decideOnReply(result, turn, settings)
    : decideOnError(result.error, turn, settings, jitter);
}

function decideOnReply(
  { content, stopReason, refusalCategory }: Reply,
  turn: Turn,
  settings: Settings,
): ReplyDecision {
  const ids = toolCallsOf(content).map(({ id }) => id);
  const cutShort = (code: NoticeCode, detail?: string): ReplyDecision =>
    ids.length === 0 && textOf(content).trim() !== ''
      ? { kind: 'keep', content: sendable(content), final: true, notice: wordsIn(turn.locale).notice(code) }
      : fail(turn, code, detail);

  switch (stopReason) {
    case 'end_turn':
    case 'stop_sequence':
    case 'tool_use':
      if (new Set(ids).size < ids.length) return retryMalformed(turn);
      return { kind: 'keep', content: sendable(content), final: ids.length === 0 };
    case 'pause_turn':
      return { kind: 'keep', content: sendable(content), final: false };
    case 'max_tokens': {
      const again = settings.maxTokens < ROOMY_TOKENS ? tryRemedy('more_room', turn, stopReason) : undefined;
      return again ?? cutShort('output_too_long');
    }
    case 'model_context_window_exceeded':
      return makeRoom(turn);
    case 'schema_enforcement_failed':
      return retryMalformed(turn);
    case 'refusal':
      return fail(turn, 'model_refused', refusalCategory);
    default:
      return cutShort('unknown_stop_reason', `The stop reason was ${stopReason}.`);
  }
}

function decideOnError(error: ModelError, turn: Turn, settings: Settings, jitter: number): ReplyDecision {
  const { kind, message } = error;
  const fallback = settings.fallbackModel ? tryRemedy('fallback', turn, kind) : undefined;

  switch (kind) {
    case 'key_refused':
      return fail(
        turn,
        'api_key_refused',
        `Check the server's ANTHROPIC_API_KEY, or on Bedrock, the account's access to the model. (${message})`,
      );
    case 'billing':
      return fail(turn, 'model_billing', message);
    case 'over_budget':
      return { kind: 'fail', error: wordsIn(turn.locale).notice(OVER_BUDGET, error.cap) };
    case 'unknown_model':
      return (
        fallback ??
        (settings.fallbackModel ? tryRemedy('no_fallback', turn, kind) : undefined) ??
        fail(turn, 'model_not_found', `Check ${modelVariable(settings)}. (${message})`)
      );
    case 'malformed':
      return retryMalformed(turn);
    case 'too_long':
      return makeRoom(turn);
    case 'stale_thinking':
      return tryRemedy('drop_thinking', turn, kind) ?? fail(turn, 'model_rejected_request', message);
    case 'rejected':
      return fail(turn, 'model_rejected_request', message);
    case 'passing':
    case 'rate_limited': {
      const failures = turn.failures + 1;
      const waitMs =
        error.retryAfterMs ?? Math.round(settings.retryBaseMs * 2 ** turn.failures * (0.75 + jitter / 2));
      if (failures >= MAX_FAILURES || waitMs > MAX_WAIT_MS) {
        const code = kind === 'passing' ? 'model_unavailable' : 'model_rate_limited';
        return fail(turn, code, message);
      }
      const remedy = failures >= FAILURES_BEFORE_FALLBACK ? fallback?.remedy : undefined;
      return { kind: 'retry', reason: kind, waitMs, remedy };
    }
  }
}

const modelVariable = ({ model, smallModel }: Settings) =>
  model === smallModel ? 'WAKEFUL_SMALL_MODEL' : 'WAKEFUL_MODEL';

/** Retries an empty reply, in a run whose reply someone reads. The answer may have come as a thinking block instead. */
export function askingAgainIfEmpty(decision: ReplyDecision, turn: Turn): ReplyDecision {
  const isEmpty = decision.kind === 'keep' && decision.final && textOf(decision.content) === '';
  return (isEmpty && tryRemedy('ask_again', turn, 'empty_reply')) || decision;
}

/** After these failures, the epoch's messages would fail in the same way again. */
export function spoilsEpoch(outcome: Outcome): boolean {
  const codes = ['model_refused', 'model_rejected_request', 'context_full', 'crashed'];
  return outcome.status === 'failed' && codes.includes(outcome.error.code);
}

function tryRemedy(
  remedy: Remedy,
  turn: Turn,
  reason: string,
): Extract<ReplyDecision, { kind: 'retry' }> | undefined {
  return turn.remedies.includes(remedy) ? undefined : { kind: 'retry', reason, waitMs: 0, remedy };
}

function makeRoom(turn: Turn): ReplyDecision {
  return tryRemedy('make_room', turn, 'context_full') ?? fail(turn, 'context_full');
}

function retryMalformed(turn: Turn): ReplyDecision {
  if (turn.failures < FAILURES_BEFORE_FALLBACK)
    return { kind: 'retry', reason: 'malformed_reply', waitMs: 0 };
  return fail(turn, 'model_malformed_reply');
}

function fail({ locale }: Turn, code: NoticeCode, detail?: string): ReplyDecision {
  return { kind: 'fail', error: { ...wordsIn(locale).notice(code), detail } };
}

/** The API writes blank text and closing thoughts, but takes neither back. The newest thinking may be left out. */
function sendable(content: Block[]): Block[] {
  const blocks = content.filter((block) => block.type !== 'text' || block.text.trim() !== '');
  return blocks.slice(0, blocks.findLastIndex((block) => !isThinking(block)) + 1);
}
