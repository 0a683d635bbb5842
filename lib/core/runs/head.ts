import { z } from 'zod';
import { Lifetimes } from '../../model/cache.ts';
import { NO_USAGE, Usage } from '../../model/usage.ts';
import { recordType } from '../../platform/record-type.ts';
import type { Locale } from '../../text/words.ts';
import { Attachment } from '../messages/message.ts';
import { Done } from './done.ts';
import { RunOrigin, withOriginRenamed } from './origin.ts';
import { Notice, Outcome, Via } from './run.ts';

const RunRef = z.object({ id: z.string(), position: z.number() });

export const NO_LOCALE: Locale = { language: null, timezone: 'UTC' };

const CleanCallMade = z.object({
  target: z.string(),
  /** How many of the owner's messages the turn had by then. */
  messages: z.number(),
  /** After `saved`, more calls for the target do nothing. After `ask` they wait for the owner. `failed` may be tried again. */
  outcome: z.enum(['saved', 'ask', 'failed']),
});
export type CleanCallMade = z.infer<typeof CleanCallMade>;

/** The work on one message, and on those that steer it. Its counts outlive any one worker. */
export const Turn = z.object({
  /** The runs of the turn. The first is the one that began it. */
  runs: z.tuple([RunRef], RunRef),
  startedAt: z.number(),
  /** The user's language and time zone when the turn began. */
  locale: z.object({ language: z.string().nullable(), timezone: z.string() }).default(NO_LOCALE),
  /** The number of model replies that were kept. */
  steps: z.number(),
  /** The number of model calls in a row that gave nothing to keep. */
  failures: z.number(),
  /** The model is not called again before this time. */
  retryAt: z.number().nullable(),
  /** Each remedy is tried once in a turn, and stays in force for the rest of it. */
  remedies: z.array(
    z.enum(['fallback', 'no_fallback', 'more_room', 'drop_thinking', 'make_room', 'ask_again']),
  ),
  /**
   * Compaction is `forced` when the model can take no more. `done` holds until the next reply, and `failed` for the
   * rest of the turn.
   */
  compaction: z.enum(['forced', 'done', 'failed']).nullable(),
  /** Set when a model call has decided how the turn ends. */
  outcome: Outcome.nullable(),
  notices: z.array(Notice),
  usage: Usage,
  model: z.string().nullable(),
  /** How long the cache is asked to keep the turn's requests. */
  lifetimes: Lifetimes.optional(),
  /** Set for a background run, and for a chat turn that has started one. */
  origin: RunOrigin.optional(),
  /** Where the turn's first message was sent, if that is a chat service. */
  via: Via.optional(),
  /** Nobody sent the turn's message. The turn goes on after an approval. */
  automatic: z.boolean().optional(),
  /** The ids of the approved calls that the turn began with. */
  approvedCalls: z.array(z.string()).optional(),
  /** The files that the agent has attached. They are kept here because a compaction would take them from the journal. */
  files: z.object({ waiting: z.array(Attachment), sent: z.array(Attachment) }).optional(),
  /** The turn has sent the owner a message. This too must outlast a compaction. */
  messaged: z.boolean().optional(),
  cleanCalls: z.array(CleanCallMade).optional(),
  /** The receipts so far, which the turn's messages take when it ends. */
  done: Done.optional(),
});
export type Turn = z.infer<typeof Turn>;
export type TurnFiles = NonNullable<Turn['files']>;
export const NO_FILES: TurnFiles = { waiting: [], sent: [] };
export type Remedy = Turn['remedies'][number];

export function newTurn(run: Turn['runs'][0], startedAt: number, locale: Locale, notices: Notice[]): Turn {
  const progress = { steps: 0, compaction: null, failures: 0, retryAt: null, remedies: [], outcome: null };
  return { runs: [run], startedAt, locale, ...progress, notices, usage: NO_USAGE, model: null };
}

export const Epoch = z.object({
  id: z.string(),
  /** The conversation's id stays the same through a series of epochs, until the session is reset. */
  conversation: z.string(),
  /** The position of the first message that is not in a summary. */
  since: z.number(),
  /** The number of entries in the epoch's journal. */
  length: z.number(),
  activeAt: z.number(),
  /** When untrusted text first entered the epoch. */
  taintedAt: z.number().optional(),
  /** The epoch's messages cannot be sent again, so the next turn starts another epoch. */
  spoiled: z.boolean(),
});
export type Epoch = z.infer<typeof Epoch>;

/**
 * A session's working state. Every write that the lease holder makes replaces this record on condition
 * of its version, and so does a claim: once a session is claimed, no write of an earlier holder can land.
 */
export const Head = z.object({
  leaseUntil: z.number().nullable(),
  /** The number of claims since a step was last saved. It tells a run that kills its worker from one with bad luck. */
  fruitlessClaims: z.number(),
  epoch: Epoch.nullable(),
  turn: Turn.nullable(),
  /** The number of events published so far in this turn. */
  eventCount: z.number(),
  /** Text has been streamed for a step that is not saved. */
  streamed: z.boolean(),
  /** The position of the last message that the model was given. */
  heard: z.number().default(0),
});
export type Head = z.infer<typeof Head>;

export const HeadRecord = recordType('head', Head, {
  // `endEpoch` fails the turn that is under way, and finishing it clears the turn's notices.
  forget: 'own-step',
  restore: 'put-back',
  export: 'none',
  changes: 'none',
  upgrades: [
    (old) => {
      const head = z.looseObject({}).parse(old);
      return { ...head, turn: head.turn && withOriginRenamed(head.turn) };
    },
  ],
});

export const NEW_HEAD: Head = {
  leaseUntil: null,
  fruitlessClaims: 0,
  epoch: null,
  turn: null,
  eventCount: 0,
  streamed: false,
  heard: 0,
};
