import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Block, ToolDefinition } from '../../model/model.ts';
import { Fault } from '../../platform/fault.ts';
import { recordType } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { type Attachment, filesOf, Message, withParts } from '../messages/message.ts';
import { leastTrusted, Trust } from '../workspace/labels.ts';
import { fold } from './fold.ts';
import type { Epoch } from './head.ts';
import { keys, type SessionRef } from './keys.ts';

/** A prompt file as the model was shown it. */
export const ShownFile = z.object({
  path: z.string(),
  etag: z.string(),
  text: z.string(),
  whole: z.boolean(),
});
export type ShownFile = z.infer<typeof ShownFile>;

export const Utterance = z.object({ role: z.enum(['user', 'assistant']), text: z.string(), trust: Trust });
export type Utterance = z.infer<typeof Utterance>;

/** A briefing's lines, by section and key. Among changes, null stands for a line that has gone. */
export const Briefed = z.record(z.string(), z.record(z.string(), z.string().nullable()));
export type Briefed = z.infer<typeof Briefed>;

/** The state of a file that the model knows; a null etag means that it is gone. */
export const SeenFileVersion = z.object({
  path: z.string(),
  etag: z.string().nullable(),
  partly: z.boolean().optional(),
});
export type SeenFileVersion = z.infer<typeof SeenFileVersion>;

/** The first entry of an epoch: the part of the request that never changes. */
const Opening = z.object({
  kind: z.literal('opening'),
  system: z.array(z.string()),
  // The API's own objects are kept as they are, key order and all: signatures and the cache depend on it.
  tools: z.array(z.custom<ToolDefinition>()),
  files: z.array(ShownFile),
  /** The part of the briefing that is in `system`. */
  standing: Briefed.optional(),
  /** A summary of the conversation before the carried messages. */
  summary: z
    .object({
      text: z.string(),
      trust: Trust,
      /** The text that takes the place of an untrusted summary when the epoch ends. */
      clean: z.string().optional(),
    })
    .optional(),
  /** What was said before this epoch, from the position `since`. */
  carried: z.array(Utterance),
  since: z.number(),
  /**
   * The next four fields are for an epoch that opens in mid-turn. They hold the briefing, the vouched addresses, the
   * turn's latest work, and its reply so far.
   */
  briefed: Briefed.optional(),
  sources: z.array(z.string()).optional(),
  recap: z.string().optional(),
  saidSoFar: z.string().optional(),
  trust: Trust,
});
export type Opening = z.infer<typeof Opening>;

const MessageEntry = z.object({
  kind: z.literal('message'),
  /** The message's id is that of its run. */
  message: Message,
  /** What Wakeful tells the model ahead of the user's words: the time, changed files, a hook's notes. */
  notes: z.array(z.string()),
  changedFiles: z.array(ShownFile),
  removedFiles: z.array(z.string()),
  /** For the notes that came from the web: their addresses, and the links in them. */
  web: z.object({ sources: z.array(z.string()), links: z.array(z.string()) }).optional(),
  /** How this message changed the briefing. */
  briefed: Briefed.optional(),
  trust: Trust,
});
export type MessageEntry = z.infer<typeof MessageEntry>;

const Reply = z.object({
  kind: z.literal('reply'),
  content: z.array(z.custom<Block>()),
  /** The tokens in the prompt and this reply together, as the model counted them. */
  contextTokens: z.number(),
  /**
   * Set if no model wrote this reply. It then makes calls that the owner approved, which were based on these file
   * versions.
   */
  approved: z.array(SeenFileVersion).optional(),
  trust: Trust,
});

/**
 * An intent is saved before a tool has its effect. One with no result after it means that the effect may have happened.
 */
const Intent = z.object({ kind: z.literal('intent'), callId: z.string(), trust: Trust });

/** A picture in a tool's result. Its bytes are in a record of their own. */
const ShownPicture = z.object({
  id: z.string(),
  type: z.enum(['image/png', 'image/jpeg']),
  size: z.number(),
});
export type ShownPicture = z.infer<typeof ShownPicture>;

const Result = z.object({
  kind: z.literal('result'),
  callId: z.string(),
  content: z.string(),
  pictures: z.array(ShownPicture).optional(),
  isError: z.boolean(),
  saw: SeenFileVersion.optional(),
  /** A file that the call wrote or deleted. */
  changed: z.string().optional(),
  /** The web addresses that the content came from, or that a search gave. */
  sources: z.array(z.string()).optional(),
  trust: Trust,
});

/** Tells the model that a turn ended without its reply, or was about to. */
const Interruption = z.object({
  kind: z.literal('interruption'),
  note: z.string(),
  trust: Trust,
});

/** The thinking blocks before this entry are never sent again. */
const ThinkingDropped = z.object({
  kind: z.literal('thinking_dropped'),
  /** This many more of the oldest pictures from tools are never sent again either. */
  pictures: z.number().optional(),
  trust: Trust,
});

export const Entry = z.discriminatedUnion('kind', [
  Opening,
  MessageEntry,
  Reply,
  Intent,
  Result,
  Interruption,
  ThinkingDropped,
]);
export type Entry = z.infer<typeof Entry>;

export const EntryRecord = recordType('entry', Entry, {
  // `endEpoch` erases every journal whole.
  forget: 'own-step',
  restore: 'put-back',
  export: 'none',
  changes: 'none',
  upgrades: [
    (old) => {
      if (z.object({ kind: z.string() }).parse(old).kind !== 'message') return old;
      const { runId: id, parts, textTrust: trust = 'trusted', ...entry } = withParts(old);
      return { ...entry, message: { id, author: 'user', parts, trust } };
    },
  ],
});

/** An epoch's entries, from its opening. */
export type Journal = readonly Entry[];

export function openingOf([first]: Journal): Opening {
  if (first?.kind !== 'opening') throw new Fault('internal', 'The journal has no opening.');
  return first;
}

export const attachmentsIn = fold<Attachment[]>([], (all, entry) =>
  entry.kind === 'message' ? all.concat(filesOf(entry.message)) : all,
);

export const trustOf = fold<Trust>('trusted', (trust, entry) => leastTrusted([trust, entry.trust]));

/** Entries never change, so a process that has an epoch's start reads only what has been added. */
const cache = new LRUCache<string, { journal: Journal; chars: number }>({
  maxSize: 16_000_000,
  sizeCalculation: ({ chars }) => chars + 1,
});

export async function readJournal(user: UserScope, ref: SessionRef, epoch: Epoch | null): Promise<Journal> {
  if (!epoch) return [];
  const known = cache.get(user.cacheKey(epoch.id))?.journal.slice(0, epoch.length) ?? [];
  if (known.length === epoch.length) return known;

  const added = await user.records.list(EntryRecord, {
    prefix: keys.journal(ref, epoch.id),
    after: known.length > 0 ? keys.entry(ref, epoch.id, known.length - 1) : undefined,
    limit: epoch.length - known.length,
  });
  const journal = [...known, ...added.map(({ value }) => value)];
  rememberJournal(user, epoch, journal);
  return journal;
}

/** Caches a journal. Call this only with entries that have been stored. */
export function rememberJournal(user: UserScope, epoch: Epoch, journal: Journal): void {
  const key = user.cacheKey(epoch.id);
  const known = cache.get(key) ?? { journal: [], chars: 0 };
  if (journal.length <= known.journal.length) return;
  cache.set(key, {
    journal,
    chars: known.chars + JSON.stringify(journal.slice(known.journal.length)).length,
  });
}

export function releaseJournal(user: UserScope, epoch: Epoch): void {
  cache.delete(user.cacheKey(epoch.id));
}
