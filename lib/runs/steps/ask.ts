import { withBreakpoints } from '../../model/cache.ts';
import { type ModelRequest, type ModelResult, textOf, toolCallsOf } from '../../model/model.ts';
import { costOf } from '../../model/prices.ts';
import { addCall } from '../../model/usage.ts';
import { MINUTE, pause, SECOND, withDeadline } from '../../platform/clock.ts';
import { shortened } from '../../workspace/text.ts';
import { shrink } from '../epochs.ts';
import { noticeEvent, type RunEvent } from '../events.ts';
import type { Turn } from '../head.ts';
import { type Entry, type Journal, openingOf, trustOf } from '../journal.ts';
import { keys } from '../keys.ts';
import type { Lease, Progress } from '../lease.ts';
import { readMailbox } from '../mailbox.ts';
import { isCancelled } from '../next-step.ts';
import { putRetry } from '../retry.ts';
import type { Notice } from '../run.ts';
import type { Settings } from '../settings.ts';
import { TextStream } from '../text-stream.ts';
import { toMessages } from '../transcript.ts';
import { judge, type Verdict } from '../verdict.ts';
import type { Work } from '../work.ts';

const MAX_CALL_MS = 10 * MINUTE;

/** A longer wait is stored, and the worker leaves. */
const MAX_SLEEP_MS = 10 * SECOND;

/** How much `max_tokens` grows when a reply ran out of room. */
const MORE_ROOM = 4;
const SUMMARY_CHARS = 200;

/** Calls the model once, streaming its text, and saves what came of it. */
export async function ask(work: Work, before: Turn): Promise<void> {
  const { lease, settings, signal } = work;
  const step = before.steps + 1;
  if (lease.head.streamed) await lease.publish([{ type: 'reset', step }]);

  const request = requestFor(lease.journal, before, settings);
  const stream = new TextStream(lease, step, before.reply === '' ? '' : '\n\n');
  const result = await call(work, before, request, stream);
  const unsent = await stream.close();
  const withdrawal: RunEvent[] = lease.head.streamed ? [{ type: 'reset', step }] : [];

  const usage = addCall(before.usage, result.tokens, costOf(result.tokens, settings.prices[request.model]));
  const turn = { ...before, usage, model: request.model, retryAt: null };
  if (result.kind === 'aborted') return void (await lease.save({ turn, events: withdrawal }));

  const verdict = judge(result, turn, settings, Math.random());
  const progress =
    verdict.kind === 'keep' ? keep(lease, turn, verdict, stream.prefix) : discard(work, turn, verdict);
  const events = [...(verdict.kind === 'keep' ? unsent : withdrawal), ...(progress.events ?? [])];
  await lease.save({ ...progress, events });
  if (verdict.kind === 'retry' && verdict.waitMs <= MAX_SLEEP_MS) await pause(verdict.waitMs, signal);
}

function requestFor(journal: Journal, { remedies }: Turn, settings: Settings): ModelRequest {
  const { system, tools } = openingOf(journal);
  return withBreakpoints({
    model: (remedies.includes('fallback') && settings.fallbackModel) || settings.model,
    maxTokens: settings.maxTokens * (remedies.includes('more_room') ? MORE_ROOM : 1),
    effort: settings.effort,
    system: system.map((text) => ({ type: 'text', text })),
    tools,
    messages: toMessages(journal),
  });
}

/** The call ends early if the user cancels, the worker must stop, or it takes too long. */
function call(
  { model, lease, signal: shift }: Work,
  turn: Turn,
  request: ModelRequest,
  stream: TextStream,
): Promise<ModelResult> {
  return withDeadline(shift, MAX_CALL_MS, async (signal, stop) => {
    let cancelled = false;
    const watch = async () => {
      for await (const _ of lease.user.records.watch(keys.mailbox(lease.ref), signal)) {
        const mailbox = (await readMailbox(lease.user, lease.ref)).map(({ value }) => value);
        cancelled = mailbox.length === 0 || isCancelled(turn, mailbox);
        if (cancelled) return stop();
      }
    };
    // If watching fails, a cancellation is still seen before the next step.
    const watching = watch().catch(() => undefined);
    const result = await model(request, { signal, onText: (text) => stream.add(text) });
    stop();
    await watching;
    if (result.kind !== 'aborted' || cancelled || shift.aborted) return result;
    return { ...result, kind: 'error', error: { kind: 'passing', message: 'The call timed out.' } };
  });
}

function keep(
  lease: Lease,
  turn: Turn,
  { content, final, notice }: Extract<Verdict, { kind: 'keep' }>,
  prefix: string,
): Progress {
  const text = textOf(content);
  const reply = text === '' ? turn.reply : turn.reply + prefix + text;
  const silence =
    final && reply === '' ? { code: 'empty_reply', message: 'The model ended without a reply.' } : undefined;
  const notices = [notice, silence].filter((found) => found !== undefined);
  const calls = toolCallsOf(content).map(({ id, name, input }): RunEvent => {
    return { type: 'tool', callId: id, name, summary: shortened(JSON.stringify(input) ?? '', SUMMARY_CHARS) };
  });
  return {
    entries: [{ kind: 'reply', content, trust: trustOf(lease.journal) }],
    turn: {
      ...turn,
      steps: turn.steps + 1,
      reply,
      failures: 0,
      // Having got further, the turn may fill the context again.
      remedies: turn.remedies.filter((remedy) => remedy !== 'shrink'),
      outcome: final ? { status: 'succeeded' } : null,
      notices: [...turn.notices, ...notices],
    },
    events: [...calls, ...notices.map(noticeEvent)],
  };
}

function discard(
  { lease, settings }: Work,
  turn: Turn,
  verdict: Exclude<Verdict, { kind: 'keep' }>,
): Progress {
  if (verdict.kind === 'fail')
    return { turn: { ...turn, outcome: { status: 'failed', error: verdict.error } } };
  const { reason, waitMs, remedy } = verdict;
  const retryAt = waitMs > MAX_SLEEP_MS ? lease.user.clock.now() + waitMs : null;
  const entries: Entry[] = [];
  const notices: Notice[] = [];
  if (remedy === 'drop_thinking') entries.push({ kind: 'thinking_dropped', trust: 'trusted' });
  if (remedy === 'shrink') {
    entries.push(...shrink(lease.journal, turn));
    notices.push({
      code: 'context_shrunk',
      message: 'The conversation outgrew the context; its older part was left out.',
    });
  }
  if (remedy === 'fallback') {
    notices.push({
      code: 'fallback_model',
      message: `${settings.model} is not available; using ${settings.fallbackModel}.`,
    });
  }
  const remedies = remedy ? [...turn.remedies, remedy] : turn.remedies;
  return {
    entries,
    turn: { ...turn, failures: turn.failures + 1, retryAt, remedies, notices: [...turn.notices, ...notices] },
    events: [{ type: 'retry', reason, waitMs }, ...notices.map(noticeEvent)],
    writes: retryAt === null ? [] : [putRetry(lease.ref, retryAt)],
  };
}
