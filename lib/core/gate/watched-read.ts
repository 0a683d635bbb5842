import { MINUTE, withDeadline } from '../../platform/clock.ts';
import { describeIssues } from '../../platform/environment.ts';
import { Fault, isOutage } from '../../platform/fault.ts';
import { errorFields } from '../../platform/log.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { requireAgent } from '../accounts/agents.ts';
import { readPlan } from '../accounts/plans.ts';
import { wordsFor } from '../accounts/profile.ts';
import { mayUse } from '../accounts/rights.ts';
import { toolsIn } from '../runs/behaviour.ts';
import { NO_FILES } from '../runs/head.ts';
import type { JobContext } from '../runs/job.ts';
import {
  type CheckedCall,
  type GateDecision,
  onlyReads,
  type ToolContext,
  type ToolResult,
} from '../runs/tool.ts';
import type { Trust } from '../workspace/labels.ts';

/** This must be well under a job's time limit. */
const READ_MS = 2 * MINUTE;

/** A read that code repeats. A connector's tool is named `ID/TOOL`. */
export interface WatchedCall {
  tool: string;
  input: Record<string, unknown>;
}

/** `held` is a read for which the gate would ask the owner, and `not_a_read` one that would send or change something. */
export const READ_FAILURES = ['failed', 'refused', 'held', 'not_a_read'] as const;

export type FailedRead = { failure: (typeof READ_FAILURES)[number]; detail: string };
export type ReadResult = Pick<ToolResult, 'content' | 'pictures' | 'sources'> & { trust: Trust };

/** On whose behalf a read is made. `runId` names it in the audit trail. */
export type Watcher = Pick<ToolContext, 'session' | 'kind' | 'origin' | 'runId' | 'operation' | 'trust'>;

type Place = Pick<JobContext, 'user' | 'agent' | 'features' | 'settings'>;

/** Returns the call that a watch makes. Throws a fault that says why it could not be made, as far as is known without trying. */
export async function checkedWatch(place: Place, watched: WatchedCall): Promise<CheckedCall> {
  const { tool, input } = callOf(place, watched);
  const { value: agent } = await requireAgent(place.user, place.agent);
  const name = watched.tool;
  if (!mayUse(agent, tool) || (name !== tool.name && !mayUse(agent, { name, through: tool.name })))
    throw new Fault('invalid_request', `watch.tool: the owner has not given this agent the tool ${name}.`);
  const plan = (await readPlan(place.user, place.settings.plans)) ?? {};
  if (!mayUse(plan, tool) || (name !== tool.name && !mayUse(plan, { name, through: tool.name })))
    throw new Fault('invalid_request', `watch.tool: the user's plan does not include the tool ${name}.`);
  const objection = await tool.watchable?.whyNot?.(input, place);
  if (objection) throw new Fault('invalid_request', `watch: ${objection}`);
  return { tool, input };
}

function callOf(place: Place, { tool: name, input }: WatchedCall): CheckedCall {
  const tools = toolsIn(place.features).filter(
    (tool) => tool.watchable && (tool.available?.(place.settings) ?? true),
  );
  const isAdded = name.includes('/');
  const tool = tools.find((one) => (isAdded ? one.gateway : one.name === name));
  if (!tool) {
    const names = tools.map((one) => (one.gateway ? 'a CONNECTOR/TOOL that only reads' : one.name));
    throw new Fault('invalid_request', `watch.tool: give one of ${names.join(', ')}.`);
  }

  const parsed = tool.input.safeParse(isAdded ? { tool: name, arguments: input } : input);
  if (!parsed.success) throw new Fault('invalid_request', `watch.input: ${describeIssues(parsed.error)}`);
  return { tool, input: parsed.data };
}

/** Makes one read through the gate, with no model and no run. It asks the owner nothing, and may be repeated. */
export async function watchedRead(
  job: JobContext,
  watched: WatchedCall,
  watcher: Watcher,
): Promise<ReadResult | FailedRead> {
  const { user, agent, workspace, settings, features, model } = job;
  const shared = { user, agent, workspace, settings, features, model, words: await wordsFor(user) };
  const noTurn = { callId: watcher.operation, journal: [], files: NO_FILES, seen: () => undefined };
  return withDeadline(job.signal, READ_MS, async (signal) => {
    const context: ToolContext = { ...shared, ...noTurn, ...watcher, signal, approved: false, isWatch: true };
    const read = await attempt(job, watched, context).catch((error: unknown): FailedRead => {
      if (isOutage(error) && !signal.aborted) throw error;
      if (error instanceof Fault) return { failure: 'failed', detail: error.message };
      if (!signal.aborted) user.log('error', 'tool.failed', { run: watcher.runId, ...errorFields(error) });
      return { failure: 'failed', detail: 'The tool failed with an internal error.' };
    });
    if (job.signal.aborted) throw new Fault('unavailable', 'The worker stopped during a read.');
    // What a tool gives after an interruption may be a part of the result.
    return signal.aborted ? { failure: 'failed', detail: `It took over ${READ_MS / MINUTE} minutes.` } : read;
  });
}

async function attempt(
  job: JobContext,
  watched: WatchedCall,
  context: ToolContext,
): Promise<ReadResult | FailedRead> {
  const call = callOf(job, watched);
  // A program may go on after one of its requests is refused, and end as if all were well.
  let stopped: FailedRead | undefined;
  const pass = async (judged: CheckedCall) => {
    const decision = await judge(job, judged, context);
    if (!decision.allow) stopped ??= failureOf(decision);
    return decision;
  };

  await pass(call);
  if (stopped) return stopped;
  const result = await resultOf(call, context, pass);
  if (stopped) return stopped;
  const { content, pictures, sources, isError, trust = call.tool.output } = result;
  return isError ? { failure: 'failed', detail: content } : { content, pictures, sources, trust };
}

/** The audit trail's line, and the count of a daily limit, are stored before the read is made. */
function judge({ gate, user }: JobContext, call: CheckedCall, context: ToolContext): Promise<GateDecision> {
  return untilUncontended(async () => {
    const decision = await gate(call, context);
    const { writes = [] } = decision.allow ? decision : decision.result;
    // A program's requests enter the audit trail by themselves.
    if (writes.length === 0 || (call.needs && onlyReads(call.needs))) return decision;
    return (await user.records.commit(writes)).ok ? decision : CONTENDED;
  });
}

function failureOf({ needs = [], wouldAsk, result }: GateDecision & { allow: false }): FailedRead {
  return { failure: wouldAsk ? 'held' : onlyReads(needs) ? 'refused' : 'not_a_read', detail: result.content };
}

async function resultOf(
  call: CheckedCall,
  context: ToolContext,
  pass: (call: CheckedCall) => Promise<GateDecision>,
): Promise<ToolResult> {
  for (const feature of context.features) {
    const instead = await feature.beforeTool?.(call, context);
    if (instead) return instead;
  }
  const outcome = await call.tool.run(call.input, context);
  if (!('perform' in outcome)) return outcome;
  return outcome.perform({
    signal: context.signal,
    pass: (needs) => pass({ ...call, needs }),
    commit: async (writes) => (await context.user.records.commit(writes)).ok,
    runInside: () => Promise.reject(new Fault('invalid_request', 'A watch starts no run of its own.')),
  });
}
