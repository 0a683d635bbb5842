import { z } from 'zod';
import { Usage } from '../../model/usage.ts';
import { Fault } from '../../platform/fault.ts';
import { recordType, type Stored } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { Attachment, Message, withParts, wordsOf } from '../messages/message.ts';
import { Trust } from '../workspace/labels.ts';
import type { Received } from './contexts.ts';
import { type HistoryMessage, HistoryRecord } from './history.ts';
import { keys } from './keys.ts';
import { Notice, paramsLeft } from './notice.ts';

export { Notice, paramsLeft };

/** Why a run failed. Its `params` hold no text of the user's or the model's. */
export const RunError = Notice.extend({
  /** What only an operator can use, in English, such as the provider's own error. */
  detail: z.string().optional(),
});
export type RunError = z.infer<typeof RunError>;

/** The code of a run that a spending cap stopped. The user is told of the cap once, and not of each run. */
export const OVER_BUDGET = 'budget_reached';

export const Outcome = z.discriminatedUnion('status', [
  z.object({ status: z.literal('succeeded') }),
  z.object({ status: z.literal('cancelled') }),
  z.object({ status: z.literal('failed'), error: RunError }),
]);
export type Outcome = z.infer<typeof Outcome>;

export function failedWith(error: RunError): Outcome {
  return { status: 'failed', error };
}

const RunStatus = z.enum(['queued', 'running', 'succeeded', 'failed', 'cancelled']);

/** One accepted message, and what became of it. */
export const Run = z.object({
  id: z.string(),
  agent: z.string(),
  session: z.string(),
  /** The run's place in the session's mailbox. */
  position: z.number(),
  message: Message,
  /** The channel that the message came through. */
  via: z.string().optional(),
  /** The thread of that channel's chat which the message is in. */
  thread: z.string().optional(),
  /** The position of the delivery that the message answers. */
  replyTo: z.number().optional(),
  status: RunStatus,
  /** The run whose turn this message steered. It shares that run's outcome and reply. */
  joined: z.string().nullable(),
  reply: z.string().nullable(),
  /**
   * Set once the message, and the reply at that position, are stored only in the history. `findRun` puts them back.
   */
  textsInHistory: z.object({ replyAt: z.number().optional() }).optional(),
  /** The files that the agent sent. Set when the run ends. */
  sentFiles: z.array(Attachment).optional(),
  /** The label of the message until the run ends, and then the label of the reply. */
  trust: Trust,
  error: RunError.nullable(),
  notices: z.array(Notice),
  usage: Usage,
  model: z.string().nullable(),
  /** How many events come before `done`. Set when the run ends. */
  eventCount: z.number(),
  createdAt: z.number(),
  startedAt: z.number().nullable(),
  endedAt: z.number().nullable(),
});
export type Run = z.infer<typeof Run>;

export const RunRecord = recordType('run', Run, {
  // `scrubHistory` finds each run through its message.
  forget: 'own-step',
  restore: 'put-back',
  export: 'none',
  changes: 'none',
  upgrades: [
    (old) => {
      const { parts, ...run } = withParts(old);
      // Once a run had ended, format 1 had only the reply's label. That is never more trusting than the message's.
      return { ...run, message: { id: run.id, author: 'user', parts, trust: run.trust } };
    },
  ],
});

/** Where in a chat service a message was sent, and so where its answer goes. */
export const Via = z.object({ channel: z.string(), thread: z.string().optional() });
export type Via = z.infer<typeof Via>;

export const viaOf = ({ via, thread }: Run): Via | undefined => (via ? { channel: via, thread } : undefined);

export function received({ message, position, createdAt }: Run): Received {
  return { ...message, position, createdAt };
}

/** A run's message as the history holds it. */
export function inHistory(run: Run): HistoryMessage {
  return { ...received(run), runId: run.id, replyTo: run.replyTo };
}

export function hasEnded({ status }: Run): boolean {
  return status !== 'queued' && status !== 'running';
}

/** The outcome of a run that has ended. */
export function outcomeOf({ status, error }: Run): Outcome {
  return error ? { status: 'failed', error } : { status: status === 'cancelled' ? status : 'succeeded' };
}

/** Reads a run with its message and its reply, wherever those are stored. */
export async function findRun(user: UserScope, id: string): Promise<Stored<Run> | undefined> {
  const stored = await user.records.get(RunRecord, keys.run(id));
  if (!stored?.value.textsInHistory) return stored;

  const { textsInHistory, ...run } = stored.value;
  const read = async (position: number | undefined, author: Message['author']) =>
    position === undefined
      ? undefined
      : (await user.records.get(HistoryRecord, keys.message(run, position, author)))?.value;
  const [said, reply] = await Promise.all([
    read(run.position, 'user'),
    read(textsInHistory.replyAt, 'assistant'),
  ]);
  const message = { ...run.message, parts: (said ?? run.message).parts };
  return { ...stored, value: { ...run, message, reply: reply ? wordsOf(reply) : run.reply } };
}

export async function requireRun(user: UserScope, id: string): Promise<Stored<Run>> {
  const run = await findRun(user, id);
  if (!run) throw new Fault('not_found', `There is no run "${id}".`);
  return run;
}

/** Returns the run as soon as it ends, or as it stands when the signal aborts. */
export async function awaitRun(user: UserScope, id: string, signal: AbortSignal): Promise<Run> {
  for await (const _ of user.records.watch(keys.run(id), signal)) {
    const { value } = await requireRun(user, id);
    if (hasEnded(value)) return value;
  }
  return (await requireRun(user, id)).value;
}
