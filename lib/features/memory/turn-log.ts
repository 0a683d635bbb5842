import { z } from 'zod';
import { CallOutcome, outcomeOfCall } from '../../core/questions/call-outcome.ts';
import { toolsIn } from '../../core/runs/behaviour.ts';
import type { EndContext, RunContext } from '../../core/runs/contexts.ts';
import type { Entry } from '../../core/runs/journal.ts';
import type { Tool } from '../../core/runs/tool.ts';
import { entriesOfTurn } from '../../core/runs/transcript.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { toolCallsOf } from '../../model/model.ts';
import { DAY } from '../../platform/clock.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, type Write } from '../../platform/record-type.ts';

/** The flush comes within the hour, unless background work is paused. */
const KEPT_MS = 90 * DAY;

/** A call as code knows it. Nothing here was written by a model or a server, so a clean context may be shown it. */
const LoggedCall = z.object({
  /** The name of one of the app's own tools. A connector's tool is `connector_call`. */
  tool: z.string(),
  status: CallOutcome,
  /**
   * What making the call again would repeat: `nothing`, some `work` such as a search or a file, or an `effect` such as
   * a mail or a reminder.
   */
  repeats: z.enum(['nothing', 'work', 'effect']),
});
export type LoggedCall = z.infer<typeof LoggedCall>;

/** What a chat turn did. A turn that made no call and ended well has no log. */
const TurnLog = z.object({
  /** The runs that shared the turn. */
  runIds: z.array(z.string()),
  status: z.enum(['running', 'succeeded', 'failed', 'cancelled']),
  /** Calls that are alike are logged once. */
  calls: z.array(LoggedCall),
});
export type TurnLog = z.infer<typeof TurnLog>;

export const TurnLogRecord = recordType('turn-log', TurnLog, BOOKKEEPING);

export const turnLogKey = (agent: string, runId: string) => `${ownedBy(agent)}turn-log/${runId}`;

/** Logs a turn for the flush. It is logged before a compaction too, which takes its calls out of the journal. */
export async function logTurn(context: RunContext | EndContext): Promise<Write[]> {
  const { user, agent, runId, journal } = context;
  const key = turnLogKey(agent, runId);
  const wasCompacted = journal[0]?.kind === 'opening' && journal[0].recap !== undefined;
  const earlier = wasCompacted ? ((await user.records.get(TurnLogRecord, key))?.value.calls ?? []) : [];
  const all = [...earlier, ...callsIn(context)];
  const calls = [
    ...new Map(all.map((call) => [`${call.tool} ${call.status} ${call.repeats}`, call])).values(),
  ];

  const status = 'outcome' in context ? context.outcome.status : 'running';
  if (calls.length === 0 && status === 'succeeded') return [];
  const runIds = [
    ...new Set([runId, ...('messages' in context ? context.messages.map(({ id }) => id) : [])]),
  ];
  return [put(TurnLogRecord, key, { runIds, status, calls }, { expiresAt: user.clock.now() + KEPT_MS })];
}

function callsIn({ journal, runId, features }: RunContext): LoggedCall[] {
  const turn = entriesOfTurn(journal, runId);
  const tools = new Map(toolsIn(features).map((tool) => [tool.name, tool]));
  const names = new Map(
    turn
      .flatMap((entry) => (entry.kind === 'reply' ? toolCallsOf(entry.content) : []))
      .map(({ id, name }) => [id, name]),
  );
  const begun = new Set(turn.flatMap((entry) => (entry.kind === 'intent' ? entry.callId : [])));

  return turn.flatMap((entry) => {
    // A name that the app does not know is the model's own text, and its call did nothing.
    const tool = entry.kind === 'result' && tools.get(names.get(entry.callId) ?? '');
    return tool ? logged(tool, entry, begun.has(entry.callId)) : [];
  });
}

type Result = Extract<Entry, { kind: 'result' }>;

function logged({ name, effect, output }: Tool, result: Result, begun: boolean): LoggedCall {
  const status = outcomeOfCall(result);
  const call = { tool: name, status };
  // A call that failed after it had begun may have had its effect all the same.
  if (status === 'failed' && !begun) return { ...call, repeats: 'nothing' };
  if (status === 'held') return { ...call, repeats: 'effect' };
  if (effect === 'read') return { ...call, repeats: output === 'trusted' ? 'nothing' : 'work' };
  return { ...call, repeats: effect !== 'send' && result.changed ? 'work' : 'effect' };
}
