import { z } from 'zod';
import { MINUTE } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { errorFields } from '../../platform/log.ts';
import { topicUnder } from '../../platform/record-policies.ts';
import {
  check,
  put,
  type RecordType,
  recordType,
  remove,
  type Stored,
  unchanged,
  type Write,
} from '../../platform/record-type.ts';
import { type DueHandler, whenDue } from '../../platform/sweep.ts';
import type { Condition } from '../../platform/table.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { findAgent, requireAgent } from '../accounts/agents.ts';
import { keys, type SessionRef } from './keys.ts';
import { historyExpiryIn, RunOrigin, withOriginRenamed } from './origin.ts';
import { SessionRecord } from './sessions.ts';

const MAX_WAITING = 100;

/** Mail that is still there after this is rung for again, in case its ring was lost or its worker died. */
const RECOVERY_MS = MINUTE;

const Address = z.object({ agent: z.string(), session: z.string(), position: z.number() });

/** Points to a run, which holds the message. */
const MessageMail = Address.extend({
  kind: z.literal('message'),
  runId: z.string(),
  /** The message may enter a turn that is under way. */
  steers: z.boolean(),
  cancelRequested: z.boolean(),
  /** The message has a voice note that has not been transcribed yet. */
  unheard: z.boolean().optional(),
  /** The position of the delivered message that this one answers. */
  replyTo: z.number().optional(),
  /** Set for a background run, and for one that goes on after an approval. */
  origin: RunOrigin.optional(),
});
export type MessageMail = z.infer<typeof MessageMail>;

/** Work for a session's lease holder. It stays in the mailbox, and in the due index, until it is finished. */
export const Mail = z.discriminatedUnion('kind', [MessageMail, Address.extend({ kind: z.literal('reset') })]);
export type Mail = z.infer<typeof Mail>;

export const MailRecord: RecordType<Mail> = recordType('mail', Mail, {
  forget: 'no-words',
  restore: {
    // The message has been answered since the backup.
    rewrite: (user, { value }) =>
      value.kind === 'message' ? putMail(user, { ...value, cancelRequested: true }) : undefined,
  },
  export: 'none',
  changes: topicUnder('messages', keys.mailboxes),
  upgrades: [withOriginRenamed],
});

/** Lists a session's mail, oldest first. */
export function readMailbox(user: UserScope, ref: SessionRef): Promise<Stored<Mail>[]> {
  return user.records.list(MailRecord, { prefix: keys.mailbox(ref) });
}

export function putMail(user: UserScope, mail: Mail, expect?: Condition): Write {
  const ring = { agent: mail.agent, session: mail.session };
  return put(MailRecord, keys.mail(mail, mail.position), mail, {
    expect,
    dueAt: user.clock.now() + RECOVERY_MS,
    ring,
  });
}

/** The next position in a session. The writes that take it fail if another sender got there first. */
export interface Slot {
  address: z.infer<typeof Address>;
  take(mail?: Mail): Write[];
}

export async function nextSlot(user: UserScope, ref: SessionRef): Promise<Slot> {
  const [agent, session, waiting] = await Promise.all([
    requireAgent(user, ref.agent),
    user.records.get(SessionRecord, keys.session(ref)),
    readMailbox(user, ref),
  ]);
  const now = user.clock.now();
  const position = (session?.value.position ?? 0) + 1;
  const updated = { id: ref.session, position, createdAt: session?.value.createdAt ?? now, updatedAt: now };
  return {
    address: { agent: ref.agent, session: ref.session, position },
    take(mail) {
      if (mail && waiting.length >= MAX_WAITING) {
        throw new Fault(
          'limit_reached',
          `${MAX_WAITING} messages are waiting in this session. Let it catch up.`,
        );
      }
      return [
        check(agent.key, unchanged(agent)),
        put(SessionRecord, keys.session(ref), updated, {
          expect: unchanged(session),
          expiresAt: historyExpiryIn(ref, user),
        }),
        ...(mail ? [putMail(user, mail)] : []),
      ];
    },
  };
}

/** Rings for mail that is stored already. A ring that fails only delays the mail until the sweep. */
export async function ringIfPossible(user: UserScope, { agent, session }: SessionRef): Promise<void> {
  try {
    await user.ring({ agent, session });
  } catch (error) {
    user.log('warn', 'ring.lost', { agent, session, ...errorFields(error) });
  }
}

export const recoverMail: DueHandler = whenDue(
  MailRecord,
  async (user, { key, value: mail }) => {
    const { agent, session } = mail;
    if (await findAgent(user, agent)) return user.ring({ agent, session });
    // Another agent handed this one a task just as it was deleted.
    if (mail.kind === 'message') await user.records.purge(keys.runFolder(mail.runId));
    await user.records.commit(
      [key, keys.message(mail, mail.position, 'user'), keys.session(mail)].map((gone) => remove(gone)),
    );
  },
  { onRestart: true },
);
