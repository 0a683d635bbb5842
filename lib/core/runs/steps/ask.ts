import { withBreakpoints } from '../../../model/cache.ts';
import {
  type Block,
  type ModelRequest,
  type ModelResult,
  textOf,
  toolCallsOf,
} from '../../../model/model.ts';
import { costOf } from '../../../model/prices.ts';
import { addCall, promptTokens } from '../../../model/usage.ts';
import { MINUTE, pause, SECOND } from '../../../platform/clock.ts';
import { isOutage } from '../../../platform/fault.ts';
import { isBackground } from '../../../platform/platform.ts';
import { wordsIn } from '../../../text/words.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { loadAttachments } from '../attachments.ts';
import { budgetGroupRefusal, putShare } from '../budget-group.ts';
import { noticeEvent, type RunEvent, toolEvent } from '../events.ts';
import type { Turn } from '../head.ts';
import { attachmentsIn, type Entry, type Journal, openingOf, trustOf } from '../journal.ts';
import { sanitiser } from '../known-urls.ts';
import type { Lease, Progress } from '../lease.ts';
import type { SaveWithSpending } from '../meter.ts';
import { notes } from '../notes.ts';
import { loadPictures, roomForPictures } from '../pictures.ts';
import { askingAgainIfEmpty, decideAfterCall, type ReplyDecision, ROOMY_TOKENS } from '../reply-decision.ts';
import { putRetry } from '../retry.ts';
import type { Notice } from '../run.ts';
import type { Settings } from '../settings.ts';
import { TextStream } from '../text-stream.ts';
import { replyOf, toMessages } from '../transcript.ts';
import { untilCancelled } from '../until-cancelled.ts';
import type { Work } from '../work.ts';
import { finish } from './finish.ts';

const MAX_CALL_MS = 10 * MINUTE;

/** A longer wait is stored, and the worker leaves. */
const MAX_SLEEP_MS = 10 * SECOND;

/** Calls the model once, streaming its text, and saves what came of it. */
export async function ask(work: Work, before: Turn): Promise<void> {
  const { lease, settings } = work;
  const step = before.steps + 1;
  if (lease.head.streamed) await lease.publish([{ type: 'reset', step }]);

  const overspent = await budgetGroupRefusal(lease.user, before, settings);
  if (overspent) return void (await lease.save({ turn: { ...before, outcome: overspent } }));

  const room = roomForPictures(lease.journal);
  if (room) return void (await lease.save({ entries: [room] }));

  const request = requestFor(lease.journal, await loadBlocks(lease), before, settings);
  const spoken = replyOf(lease.journal, before) !== '';
  const stream = new TextStream(
    lease,
    step,
    spoken ? '\n\n' : '',
    trustOf(lease.journal) === 'untrusted' ? sanitiser(lease.journal, 'untrusted') : undefined,
  );

  const answer = await call(work, before, request, stream);
  const decision = await record(work, before, { ...answer, request, stream, spoken }).catch(
    (cause: unknown) => {
      // The call was paid for. However the saving failed, it counts as a crash, so that it cannot repeat for ever.
      throw isOutage(cause) ? new Error('A model call could not be saved.', { cause }) : cause;
    },
  );
  if (decision?.kind === 'retry' && decision.waitMs <= MAX_SLEEP_MS) {
    await untilCancelled(work, before, decision.waitMs, (signal) => pause(decision.waitMs, signal));
  }
}

/** The user's files by path, and the pictures from tools by id. */
async function loadBlocks({ user, ref, head, journal }: Lease): Promise<Map<string, Block>> {
  const [files, pictures] = await Promise.all([
    loadAttachments(new Workspace(user, ref.agent), head.epoch?.id ?? '', attachmentsIn(journal)),
    loadPictures(user, ref, journal),
  ]);
  return new Map([...files, ...pictures]);
}

interface Call {
  request: ModelRequest;
  result: ModelResult;
  saveWithSpending: SaveWithSpending;
  stream: TextStream;
  /** An earlier step of the turn produced text. */
  spoken: boolean;
}

async function record(work: Work, before: Turn, made: Call): Promise<ReplyDecision | undefined> {
  const { lease } = work;
  const unsent = await made.stream.close().catch(async (error: unknown) => {
    await made.saveWithSpending(() => Promise.reject(error));
    throw error;
  });
  const { progress, decision } = progressOf(work, before, made, unsent);
  const { turn, writes = [] } = progress;
  const ending = decision?.kind === 'keep' && endsAtOnce(work, before, decision.content) && turn?.outcome;

  await made.saveWithSpending((spending) => {
    const booked = { ...progress, writes: [...writes, ...spending] };
    return ending ? lease.saveWithNext(booked, () => finish(work, turn, ending)) : lease.save(booked);
  });
  return decision;
}

/**
 * A chat turn that made no call ends in its reply's transaction. The hooks of any other turn may take a while, and
 * after a crash they may be its cause, so there the reply is saved first.
 */
function endsAtOnce({ kind, lease }: Work, { steps, automatic }: Turn, reply: Block[]): boolean {
  const isPlain = !kind.background && !automatic && steps === 0 && toolCallsOf(reply).length === 0;
  return isPlain && lease.isFirstClaim;
}

function progressOf(
  work: Work,
  before: Turn,
  made: Call,
  unsent: RunEvent[],
): { progress: Progress; decision?: ReplyDecision } {
  const { lease, settings } = work;
  const { request, result } = made;
  const withdrawal: RunEvent[] = lease.head.streamed ? [{ type: 'reset', step: before.steps + 1 }] : [];

  const refused = result.kind === 'error' && result.error.kind === 'over_budget';
  const usage = refused
    ? before.usage
    : addCall(before.usage, result.tokens, costOf(result.tokens, settings.prices[request.model]));
  const turn = { ...before, usage, model: result.answeredBy ?? request.model, retryAt: null };
  const share = putShare(lease.user, turn);
  if (result.kind === 'aborted') return { progress: { turn, events: withdrawal, writes: share } };

  const first = decideAfterCall(result, turn, settings, Math.random());
  const decision = work.kind.answers ? askingAgainIfEmpty(first, turn) : first;
  const progress =
    decision.kind === 'keep' ? keep(lease, turn, decision, made) : discard(work, turn, decision);
  const events = [...(decision.kind === 'keep' ? unsent : withdrawal), ...(progress.events ?? [])];
  return { progress: { ...progress, events, writes: [...(progress.writes ?? []), ...share] }, decision };
}

function requestFor(
  journal: Journal,
  attached: Map<string, Block>,
  { remedies, lifetimes }: Turn,
  settings: Settings,
): ModelRequest {
  const { system, tools } = openingOf(journal);
  return withBreakpoints(
    {
      model:
        (remedies.includes('fallback') && !remedies.includes('no_fallback') && settings.fallbackModel) ||
        settings.model,
      maxTokens: remedies.includes('more_room') ? ROOMY_TOKENS : settings.maxTokens,
      effort: settings.effort,
      system: system.map((text) => ({ type: 'text', text })),
      tools,
      messages: toMessages(journal, attached),
    },
    lifetimes,
  );
}

async function call(
  work: Work,
  turn: Turn,
  request: ModelRequest,
  stream: TextStream,
): Promise<Pick<Call, 'result' | 'saveWithSpending'>> {
  // A call that the budget refuses has nothing to book.
  let saveWithSpending: SaveWithSpending = async (save) => void (await save([]));
  const onSpent = (saving: SaveWithSpending) => {
    saveWithSpending = saving;
  };
  const onText = (text: string) => void (work.kind.background || stream.add(text));
  const { result, cancelled } = await untilCancelled(work, turn, MAX_CALL_MS, (signal) =>
    work.model(request, { signal, onText, onSpent, run: turn.runs[0].id }),
  );
  if (result.kind !== 'aborted' || cancelled || work.signal.aborted) return { result, saveWithSpending };
  const error = { kind: 'passing', message: 'The call timed out.' } as const;
  return { result: { ...result, kind: 'error', error }, saveWithSpending };
}

function keep(
  lease: Lease,
  turn: Turn,
  { content, final, notice }: Extract<ReplyDecision, { kind: 'keep' }>,
  { result, spoken }: Call,
): Progress {
  const contextTokens = promptTokens(result.tokens) + result.tokens.outputTokens;
  const silence =
    final && !spoken && !isBackground(lease.ref.session) && textOf(content) === ''
      ? wordsIn(turn.locale).notice('empty_reply')
      : undefined;
  const notices = [notice, silence].filter((found) => found !== undefined);
  const calls = toolCallsOf(content).map(({ id, name, input }) => toolEvent(id, name, input));
  return {
    entries: [{ kind: 'reply', content, contextTokens, trust: trustOf(lease.journal) }],
    turn: {
      ...turn,
      steps: turn.steps + 1,
      failures: 0,
      // Having got further, the turn may fill the context again.
      remedies: turn.remedies.filter((remedy) => remedy !== 'make_room'),
      compaction: turn.compaction === 'failed' ? 'failed' : null,
      outcome: final ? { status: 'succeeded' } : null,
      notices: [...turn.notices, ...notices],
    },
    events: [...calls, ...notices.map(noticeEvent)],
  };
}

function discard(
  { lease, settings }: Work,
  turn: Turn,
  decision: Exclude<ReplyDecision, { kind: 'keep' }>,
): Progress {
  if (decision.kind === 'fail')
    return { turn: { ...turn, outcome: { status: 'failed', error: decision.error } } };
  const { reason, waitMs, remedy } = decision;
  const retryAt = waitMs > MAX_SLEEP_MS ? lease.user.clock.now() + waitMs : null;

  const entries: Entry[] = [];
  const notices: Notice[] = [];
  if (remedy === 'drop_thinking') entries.push({ kind: 'thinking_dropped', trust: 'trusted' });
  if (remedy === 'ask_again')
    entries.push({ kind: 'interruption', note: notes.emptyReply, trust: 'trusted' });
  if (remedy === 'fallback') {
    const models = { model: settings.model, fallback: settings.fallbackModel ?? '' };
    notices.push(wordsIn(turn.locale).notice('fallback_model', models));
  }

  const remedies = remedy ? [...turn.remedies, remedy] : turn.remedies;
  return {
    entries,
    turn: {
      ...turn,
      failures: turn.failures + 1,
      retryAt,
      remedies,
      compaction: remedy === 'make_room' ? 'forced' : turn.compaction,
      notices: [...turn.notices, ...notices],
    },
    events: [{ type: 'retry', reason, waitMs }, ...notices.map(noticeEvent)],
    writes: retryAt === null ? [] : [putRetry(lease.ref, retryAt)],
  };
}
