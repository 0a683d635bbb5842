import type { ToolCall } from '../../../model/model.ts';
import { describeIssues } from '../../../platform/environment.ts';
import { Fault, isOutage } from '../../../platform/fault.ts';
import { derivedId } from '../../../platform/ids.ts';
import { errorFields } from '../../../platform/log.ts';
import { shortened } from '../../../text/text.ts';
import { putShare } from '../budget-group.ts';
import { withCleanCall } from '../clean-call.ts';
import { doneAfter } from '../done.ts';
import { noticeEvent, type RunEvent } from '../events.ts';
import { NO_FILES } from '../head.ts';
import { runInside } from '../inner-run.ts';
import { LeaseLost } from '../lease.ts';
import type { Step } from '../next-step.ts';
import { notes } from '../notes.ts';
import { keepPictures } from '../pictures.ts';
import { receiptsOfCall } from '../receipts.ts';
import { lastSeen } from '../seen-files.ts';
import type { EffectContext } from '../tool.ts';
import { type CheckedCall, type Effect, refusal, type ToolContext, type ToolResult } from '../tool.ts';
import { untilCancelled } from '../until-cancelled.ts';
import { runContext, type Work } from '../work.ts';
import { asTrusted, prepareCall } from './prepare-call.ts';

/** A backstop. A tool that can have more to say should page its own output. */
const MAX_RESULT_CHARS = 60_000;

type ToolStep = Extract<Step, { kind: 'tool' }>;

const UNKNOWN = asTrusted(refusal(notes.outcomeUnknown));

/** Gives one open tool call its result, whatever happens to the tool. */
export async function runTool(work: Work, step: ToolStep): Promise<void> {
  const { turn, open } = step;
  const { id: callId, name } = open.call;
  const runId = turn.runs[0].id;
  const context: ToolContext = {
    ...runContext(work, runId),
    operation: derivedId(runId, turn.steps, callId),
    callId,
    approved: open.approved,
    trust: open.trust,
    files: turn.files ?? NO_FILES,
    model: work.model,
    seen: (path) => lastSeen(work.lease.journal, path),
  };
  const startedAt = performance.now();
  const result = await resultOf(work, step, context).catch((error: unknown) => failed(error, name, context));
  // A name that the model made up may hold anything.
  const about = { run: runId, agent: context.agent, tool: work.allTools.has(name) ? name : 'unknown' };
  context.user.log('info', 'tool.called', {
    ...about,
    isError: result.isError ?? false,
    ms: Math.round(performance.now() - startedAt),
  });
  await saveResult(work, step, result, context);
}

async function saveResult(
  work: Work,
  { turn, open }: ToolStep,
  result: ToolResult,
  context: ToolContext,
): Promise<void> {
  const { id: callId, name } = open.call;
  const { content, pictures: given = [], isError = false, saw, changed, sources, delegated } = result;
  const { files = turn.files, cleanCalls = turn.cleanCalls, locale = turn.locale } = result;
  const messaged = result.sent === undefined ? turn.messaged : true;
  const origin = delegated ? context.origin : turn.origin;
  const trust = result.trust ?? work.allTools.get(name)?.output ?? 'trusted';
  const kept = keepPictures(context, given);
  const pictures = kept.pictures.length > 0 ? kept.pictures : undefined;
  const words = shortened(content, MAX_RESULT_CHARS).toWellFormed();
  const text =
    (words.trim() === '' ? '(no output)' : words) +
    notes.picturesLeftOut(given.length - kept.pictures.length);

  const notices =
    content === UNKNOWN.content
      ? [context.words.notice('outcome_unknown', { tool: name })]
      : (result.notices ?? []);
  const events: RunEvent[] = [
    { type: 'tool_result', callId, name, isError, text: result.line },
    ...(result.events ?? []),
    ...notices.map(noticeEvent),
  ];

  const done = doneAfter(turn.done, result.events, receiptsOfCall(open.call, result));

  await work.lease.save({
    entries: [{ kind: 'result', callId, content: text, pictures, isError, saw, changed, sources, trust }],
    turn: {
      ...turn,
      origin,
      files,
      cleanCalls,
      locale,
      messaged,
      done,
      notices: [...turn.notices, ...notices],
    },
    events,
    writes: [
      ...(result.writes ?? []),
      ...kept.writes,
      ...(delegated ? putShare(context.user, { ...turn, origin }) : []),
    ],
  });
}

async function resultOf(work: Work, step: ToolStep, context: ToolContext): Promise<ToolResult> {
  const { open, stopping } = step;
  const call = check(open.approved ? work.allTools : work.tools, open.call);
  if ('content' in call) return open.started ? UNKNOWN : asTrusted(call);
  const isLost = open.started && !call.tool.recover;
  if (stopping && !isLost)
    return (
      (open.started && (await call.tool.recover?.(call.input, context))) || asTrusted(refusal(notes.notRun))
    );

  let result = isLost ? UNKNOWN : await execute(work, step, call, context);
  // Whoever approved a call is owed its outcome, even an unknown one.
  if (result === UNKNOWN && !open.approved) return result;
  for (const feature of work.features) result = (await feature.afterTool?.(call, result, context)) ?? result;
  return result;
}

function check(tools: Work['tools'], { name, input }: ToolCall): CheckedCall | ToolResult {
  const tool = tools.get(name);
  if (!tool) return refusal(`There is no tool "${name}". The tools are: ${[...tools.keys()].join(', ')}.`);
  const parsed = tool.input.safeParse(input);
  return parsed.success
    ? { tool, input: parsed.data }
    : refusal(`Invalid input. ${describeIssues(parsed.error)}`);
}

async function execute(
  work: Work,
  step: ToolStep,
  call: CheckedCall,
  context: ToolContext,
): Promise<ToolResult> {
  const { open } = step;
  const { tool, input } = call;
  const preparing = withCleanCall(call, context, step.turn, (...given) => prepareCall(work, ...given));
  if (open.started) {
    // Recovery comes after preparing, so that a late write by the dead worker is either found here or
    // fails the effect's condition.
    await preparing.catch(() => undefined);
    const recovered = await tool.recover?.(input, context);
    if (recovered) return recovered;
  }

  const { prepared, gateWrites, line } = await preparing;
  if (!('perform' in prepared))
    return { ...prepared, line, writes: [...(prepared.writes ?? []), ...gateWrites] };

  // Either write proves that the lease is still ours.
  if (open.started) await work.lease.publish([]);
  else if (
    !(await work.lease.save({
      entries: [{ kind: 'intent', callId: open.call.id, trust: 'trusted' }],
      writes: gateWrites,
    }))
  )
    return execute(work, step, call, context);

  const performing = perform(work, step, prepared, call, context).then((result) => ({ ...result, line }));
  return performing.catch((error: unknown) => {
    // A fault of ours is a refusal. Anything else may have struck after the effect took place.
    if (error instanceof Fault || error instanceof LeaseLost) throw error;
    context.user.log('error', 'tool.failed', { tool: tool.name, run: context.runId, ...errorFields(error) });
    return tool.recover?.(input, context).then((found) => found ?? Promise.reject(error)) ?? UNKNOWN;
  });
}

async function perform(
  work: Work,
  { turn }: ToolStep,
  effect: Effect,
  call: CheckedCall,
  context: ToolContext,
): Promise<ToolResult> {
  const midCall: Omit<EffectContext, 'signal' | 'runInside'> = {
    // An approval covers what was known when it was given, so what comes up later is judged afresh.
    pass: (needs, saved) => work.gate({ ...call, needs, saved }, { ...context, approved: false }),
    commit: (writes) => work.lease.save({ writes }),
  };
  const start = (signal: AbortSignal) =>
    effect.perform({
      ...midCall,
      signal,
      runInside: (kind, text) => runInside(work, { turn, context, signal }, kind, text),
    });
  return effect.stoppable
    ? (await untilCancelled(work, turn, Number.POSITIVE_INFINITY, start)).result
    : start(work.signal);
}

/** When the platform is down the step is tried again later. Any other failure is the call's result. */
function failed(error: unknown, tool: string, { user, runId }: ToolContext): ToolResult {
  if (error instanceof LeaseLost || isOutage(error)) throw error;
  if (error instanceof Fault) return refusal(error.message);
  user.log('error', 'tool.failed', { tool, run: runId, ...errorFields(error) });
  return refusal(`The ${tool} tool failed with an internal error.`);
}
