import pMap from 'p-map';
import { type Approval, openApprovals } from '../../core/questions/approvals.ts';
import { newestClosed } from '../../core/questions/find-approvals.ts';
import type { AgentContext } from '../../core/runs/contexts.ts';
import type { HistoryMessage } from '../../core/runs/history.ts';
import { type LoggedCall, type TurnLog, TurnLogRecord, turnLogKey } from './turn-log.ts';

/** A held call is looked for among this many of the latest decided approvals. */
const MAX_DECIDED = 200;

/** What became of one message of the user's, as code knows it. None of it is tainted text. */
export interface Handling extends Pick<TurnLog, 'status' | 'calls'> {
  request: HistoryMessage;
  /** A reply that drew on outside text is `hidden` from the flush. */
  reply: 'none' | 'shown' | 'hidden';
  /** The turn's held calls, as they stand now. */
  approvals: Pick<Approval, 'tool' | 'status' | 'outcome'>[];
}

/** Reads how each message of the user's in this history was handled, oldest first. */
export async function readHandling(
  { user, agent }: AgentContext,
  history: HistoryMessage[],
): Promise<Handling[]> {
  const requests = history.filter(({ author }) => author === 'user');
  const read = ({ runId }: HistoryMessage) => user.records.get(TurnLogRecord, turnLogKey(agent, runId));
  const logs = (await pMap(requests, read, { concurrency: 16 })).flatMap((log) => log?.value ?? []);
  const hasHeld = logs.some(({ calls }) => calls.some(({ status }) => status === 'held'));
  const approvals = hasHeld ? await latestApprovals({ user, agent }) : [];

  return requests.map((request) => {
    const log = logs.find(({ runIds }) => runIds.includes(request.runId));
    const runIds = log?.runIds ?? [request.runId];
    const reply = history.find(
      ({ author, unasked, runId, position }) =>
        author === 'assistant' && !unasked && (runIds.includes(runId) || position === request.position),
    );
    return {
      request,
      status: log?.status ?? 'succeeded',
      calls: log?.calls ?? [],
      reply: reply ? (reply.trust === 'trusted' ? 'shown' : 'hidden') : 'none',
      approvals: approvals.filter(({ runId }) => runIds.includes(runId)),
    };
  });
}

/** An approval only ever moves from open to closed, so they are read in that order. */
async function latestApprovals({ user, agent }: AgentContext): Promise<Approval[]> {
  const open = await openApprovals(user, agent);
  const all = [...open, ...(await newestClosed(user, agent, MAX_DECIDED))];
  return [...new Map(all.map(({ value }) => [value.id, value])).values()];
}

const CALL: Record<LoggedCall['status'], string> = {
  done: 'done',
  failed: 'failed',
  unknown: 'interrupted, and may have taken effect',
  held: "held for the user's approval",
};

const APPROVAL: Record<Approval['status'], string> = {
  pending: "waiting for the user's approval, after which it is made without a task",
  approved: 'approved later, and being made',
  denied: 'denied by the user',
  expired: 'never approved, and the user was told',
};

/** The line that tells the flush how a message was handled. It is empty where the conversation shows all of that. */
export function describeHandling({ request, status, calls, reply, approvals }: Handling): string {
  const unheld = calls.filter((call) => call.status !== 'held' || approvals.length === 0);
  const parts = new Set([
    ...unheld.map((call) => `${call.tool}: ${CALL[call.status]}`),
    ...approvals.map(
      ({ tool, status: decision, outcome }) =>
        `${tool}: ${outcome ? `approved later, then ${CALL[outcome]}` : APPROVAL[decision]}`,
    ),
    ...(reply === 'hidden' ? ['a reply was given, which is not shown here'] : []),
    ...(status === 'failed' ? ['the turn failed'] : []),
    ...(status === 'cancelled' ? ['the user cancelled the turn'] : []),
  ]);
  if (parts.size === 0) return '';
  const none = calls.length === 0 ? ['no tool was used'] : [];
  const when = request.automatic ? ', after the user approved an earlier call' : '';
  return `Record${when}: ${[...none, ...parts].join('; ')}.`;
}
