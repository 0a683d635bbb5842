import { z } from 'zod';
import { Usage } from '../../model/usage.ts';
import { Fault } from '../../platform/fault.ts';
import { recordType, type Stored } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { Attachment, Message, withParts } from '../messages/message.ts';
import { Trust } from '../workspace/labels.ts';
import type { Received } from './contexts.ts';
import type { HistoryMessage } from './history.ts';
import { keys } from './keys.ts';

/** Something that the user should know although the run went on, such as a truncated file. */
export const Notice = z.object({
  code: z.string(),
  message: z.string(),
  /** What the message was made from, for a client that words its own. */
  params: z.record(z.string(), z.union([z.string(), z.number()])).optional(),
});
export type Notice = z.infer<typeof Notice>;

/**
 * A notice's parameters after a forget, given its text before and after. They go as a whole if anything goes from the
 * text or from them, so that no client words the notice with a gap in it.
 */
export function paramsLeft(
  params: Notice['params'],
  { before, after }: { before: string; after: string },
  scrub: (text: string) => string,
): Pick<Notice, 'params'> {
  if (!params) return {};
  const unquoted = Object.values(params).flatMap((one) =>
    typeof one === 'string' && !before.includes(one) ? one : [],
  );
  const isTouched = unquoted.filter((one) => scrub(one) !== one).length > 0;
  return { params: isTouched || before !== after ? undefined : params };
}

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
  status: RunStatus,
  /** The run whose turn this message steered. It shares that run's outcome and reply. */
  joined: z.string().nullable(),
  reply: z.string().nullable(),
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

export function received({ message, position, createdAt }: Run): Received {
  return { ...message, position, createdAt };
}

/** A run's message as the history holds it. */
export function inHistory(run: Run): HistoryMessage {
  return { ...received(run), runId: run.id };
}

export function hasEnded({ status }: Run): boolean {
  return status !== 'queued' && status !== 'running';
}

/** The outcome of a run that has ended. */
export function outcomeOf({ status, error }: Run): Outcome {
  return error ? { status: 'failed', error } : { status: status === 'cancelled' ? status : 'succeeded' };
}

export async function requireRun(user: UserScope, id: string): Promise<Stored<Run>> {
  const run = await user.records.get(RunRecord, keys.run(id));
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
