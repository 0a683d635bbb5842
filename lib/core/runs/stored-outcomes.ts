import type { UserScope } from '../../platform/user-scope.ts';
import { type Done, doneAfter } from './done.ts';
import { LoopEvent, RunEvent, readEvents } from './events.ts';
import type { HistoryMessage } from './history.ts';
import { keys } from './keys.ts';
import { reportOf, type TurnReport } from './message-outcome.ts';
import { hasEnded, type Run, RunRecord } from './run.ts';

/**
 * What became of a message. One that has no outcome of its own is still being answered, was cancelled while it waited,
 * or was stored by an earlier release, and its run has the answer. A delivery, or an import with no run, has succeeded.
 */
export async function outcomeOfMessage(
  user: UserScope,
  { outcome, unasked, runId, author }: HistoryMessage,
): Promise<TurnReport & Pick<Run, 'status'>> {
  if (outcome) return outcome;
  const run = unasked ? undefined : (await user.records.get(RunRecord, keys.run(runId)))?.value;
  if (!run) return { status: 'succeeded' };

  const isAnswered = Boolean(run.reply) || run.textsInHistory?.replyAt !== undefined;
  const hasReport = hasEnded(run) && (author === 'assistant' || !(isAnswered || run.joined));
  return { status: run.status, ...(hasReport && reportOf(run, await doneInEvents(user, runId))) };
}

async function doneInEvents(user: UserScope, runId: string): Promise<Done> {
  const { events } = await readEvents(user, runId, 0);
  const own = events.flatMap((event) => LoopEvent.safeParse(event).data ?? []);
  const calls = own.flatMap((event) => {
    if (event.type !== 'tool_result') return [];
    const { callId, name, isError, text } = event;
    const call = own.find((one) => one.type === 'tool' && one.callId === callId);
    return { type: 'call', name, isError, text, summary: call?.type === 'tool' ? call.summary : undefined };
  });
  const published = events.flatMap(({ id: _, at: _at, ...event }) =>
    event.type === 'done' ? [] : RunEvent.parse(event),
  );
  return doneAfter(undefined, published, calls);
}
