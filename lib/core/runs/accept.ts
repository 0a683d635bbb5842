import { NO_USAGE } from '../../model/usage.ts';
import { Fault } from '../../platform/fault.ts';
import { derivedId } from '../../platform/ids.ts';
import { put, type Write } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import {
  type Attachment,
  type Message,
  type Quote,
  toParts,
  voiceNotesOf,
  wordsOf,
} from '../messages/message.ts';
import { HistoryRecord } from './history.ts';
import { keys, type SessionRef } from './keys.ts';
import { nextSlot, ringIfPossible } from './mailbox.ts';
import { findRun, inHistory, type Run, RunRecord, type Via } from './run.ts';
import { assertSession } from './sessions.ts';

export const MAX_MESSAGE_CHARS = 100_000;

export interface NewMessage extends SessionRef {
  text: string;
  steers: boolean;
  /** The position of the delivered message that this one answers. */
  replyTo?: number;
  idempotencyKey?: string;
  /** The text is somebody else's. */
  forwarded?: boolean;
  quote?: Quote;
  via?: Via;
  /** Returns writes to commit with the message, or alone if it was accepted before. They must have no condition. */
  alongside?(runId: string): Write[];
  /** Checks and stores the message's files. It is not called for a message that was accepted before. */
  attach?(runId: string): Promise<Attachment[]>;
}

/** Stores a message durably and rings its session. The same key and message give the same run. */
export async function acceptMessage(user: UserScope, message: NewMessage): Promise<Run> {
  const { agent, session, text, steers, idempotencyKey, quote, via } = message;
  const trust = message.forwarded ? 'untrusted' : 'trusted';
  const id = `run_${idempotencyKey === undefined ? user.newId() : derivedId(user.id, agent, idempotencyKey)}`;
  const isNew = async () => !(await user.records.get(RunRecord, keys.run(id)));
  const attachments = message.attach && (await isNew()) ? await message.attach(id) : undefined;

  return untilUncontended(async () => {
    const [earlier, slot] = await Promise.all([findRun(user, id), nextSlot(user, message)]);
    if (earlier && message.alongside) await user.records.commit(message.alongside(id));
    if (earlier) return replayOf(user, earlier.value, message);

    const { position } = slot.address;
    const createdAt = user.clock.now();
    const stored: Message = { id, author: 'user', parts: toParts(text, attachments), trust, quote };
    const queued: Run = {
      ...UNSTARTED,
      id,
      agent,
      session,
      position,
      message: stored,
      trust,
      via: via?.channel,
      thread: via?.thread,
      replyTo: message.replyTo,
      createdAt,
    };

    const result = await user.records.commit([
      ...slot.take({
        ...slot.address,
        kind: 'message',
        runId: id,
        // Files may not fit in the epoch of a turn that is under way.
        steers: steers && !attachments,
        replyTo: message.replyTo,
        cancelRequested: false,
        ...(voiceNotesOf(stored).length > 0 && { unheard: true }),
      }),
      put(RunRecord, keys.run(id), queued, { expect: 'absent' }),
      put(HistoryRecord, keys.message(message, position, 'user'), inHistory(queued)),
      ...(message.alongside?.(id) ?? []),
    ]);
    if (!result.ok) return CONTENDED;
    user.log('info', 'run.accepted', { run: id, agent, session });
    return queued;
  });
}

/** Messages sent before the reset are answered in the old conversation, and those after it in a new one. */
export async function resetSession(user: UserScope, ref: SessionRef): Promise<void> {
  await assertSession(user, ref);
  await untilUncontended(async () => {
    const slot = await nextSlot(user, ref);
    const result = await user.records.commit(slot.take({ ...slot.address, kind: 'reset' }));
    return result.ok || CONTENDED;
  });
}

export const UNSTARTED = {
  status: 'queued',
  joined: null,
  reply: null,
  trust: 'trusted',
  error: null,
  notices: [],
  usage: NO_USAGE,
  model: null,
  eventCount: 0,
  startedAt: null,
  endedAt: null,
} satisfies Partial<Run>;

async function replayOf(user: UserScope, earlier: Run, { text, session }: NewMessage): Promise<Run> {
  // A voice note's transcript is added to the text that was sent.
  const isSame = voiceNotesOf(earlier.message).length > 0 || wordsOf(earlier.message) === text;
  if (!isSame || earlier.session !== session)
    throw new Fault('idempotency_key_reused', 'This Idempotency-Key was used for a different message.');
  // The first attempt may have died before it rang.
  if (earlier.status === 'queued') await ringIfPossible(user, earlier);
  return earlier;
}
