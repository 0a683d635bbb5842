import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { SECOND, withDeadline } from '../../platform/clock.ts';
import { put, recordType, remove } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { whileFree } from '../accounts/agents.ts';
import { readProfile } from '../accounts/profile.ts';
import { askSmallModel, type Caller } from '../runs/small-model.ts';
import { ownedBy } from '../workspace/owned-by.ts';
import instructions from './prompts/rulings.md';
import { Span, soundSpans } from './ruling-times.ts';
import { idOf, type Ruling } from './rulings.ts';

/** One tool call has this many batches of rulings read, all at once. Any others wait for the next. */
const MAX_BATCHES = 8;
const BATCH_SIZE = 30;
/** A longer ruling is never read, so it holds every deletion and every send. */
const MAX_RULING_CHARS = 20_000;
const MAX_SUBJECTS = 40;
const MAX_SUBJECT_CHARS = 100;
const MAX_CALL_MS = 60 * SECOND;
const MAX_REMOVED_AT_ONCE = 50;

/** What the small model made of a ruling. */
export const Reading = z.object({
  forbids: z.array(z.enum(['delete', 'send'])),
  /** It forbids that whatever the subject. */
  everything: z.boolean(),
  /** Words for what it is about, in its own language, the owner's and English. */
  subjects: z.array(z.string()),
  /** It holds only in these parts of the week. With none, it always holds. */
  times: z.array(Span).default([]),
});
export type Reading = z.infer<typeof Reading>;

const Answer = z.object({ rulings: z.array(z.object({ number: z.number(), ...Reading.shape })) });

const readingsOf = (agent: string) => `${ownedBy(agent)}reading/`;
const keyOf = (agent: string, ruling: Ruling) => readingsOf(agent) + idOf(ruling);

export const ReadingRecord = recordType('reading', Reading, {
  // A reading may hold a forgotten word in another language, and can be made again.
  forget: { drop: readingsOf },
  restore: 'put-back',
  export: 'none',
  changes: 'none',
});

export interface ReadRuling extends Ruling {
  /** Undefined until the small model has given a valid one. */
  reading: Reading | undefined;
}

/** The runs in which the small model has failed. It is not tried again for each of their other calls. */
const failedRuns = new LRUCache<string, true>({ max: 1000 });

/** Gives each of an agent's rulings the reading that is stored for its text. It calls no model. */
export async function withStoredReadings(
  user: UserScope,
  agent: string,
  rulings: Ruling[],
): Promise<ReadRuling[]> {
  if (rulings.length === 0) return [];
  const stored = await user.records.list(ReadingRecord, { prefix: readingsOf(agent) });
  const byKey = new Map(stored.map(({ key, value }) => [key, value]));
  return rulings.map((ruling) => ({ ...ruling, reading: byKey.get(keyOf(agent, ruling)) }));
}

/** Has the small model read those of `agent`'s rulings that have no reading, and stores what it says. */
export async function withNewReadings(
  caller: Caller & { runId: string },
  agent: string,
  rulings: ReadRuling[],
): Promise<ReadRuling[]> {
  const { user, runId } = caller;
  const wanted = rulings.filter(
    ({ reading, heading, text }) => !reading && heading.length + text.length <= MAX_RULING_CHARS,
  );
  const unread = [...new Map(wanted.map((ruling) => [keyOf(agent, ruling), ruling])).values()];
  if (unread.length === 0 || failedRuns.has(user.cacheKey(runId))) return rulings;

  const [free, { language }] = await Promise.all([whileFree(user, agent), readProfile(user)]);
  const made = new Map<string, Reading>();
  const batches = Array.from({ length: MAX_BATCHES }, (_, index) =>
    unread.slice(index * BATCH_SIZE, (index + 1) * BATCH_SIZE),
  );
  const readAndStore = async (batch: Ruling[]) => {
    const read = await readBatch(caller, batch, language);
    if (read.length < batch.length) failedRuns.set(user.cacheKey(runId), true);
    for (const [ruling, reading] of read) made.set(keyOf(agent, ruling), reading);
    const writes = read.map(([ruling, reading]) => put(ReadingRecord, keyOf(agent, ruling), reading));
    if (writes.length > 0) await user.records.commit([free, ...writes]);
  };
  await Promise.all(batches.filter((batch) => batch.length > 0).map(readAndStore));
  return rulings.map((one) => ({ ...one, reading: one.reading ?? made.get(keyOf(agent, one)) }));
}

/** Removes the readings of rulings that are no longer on file. `rulings` is all that the agent has. */
export async function dropStaleReadings(user: UserScope, agent: string, rulings: Ruling[]): Promise<void> {
  const current = new Set(rulings.map((ruling) => keyOf(agent, ruling)));
  const stored = await user.records.list(ReadingRecord, { prefix: readingsOf(agent) });
  const stale = stored.filter(({ key }) => !current.has(key)).slice(0, MAX_REMOVED_AT_ONCE);
  if (stale.length > 0) await user.records.commit(stale.map(({ key }) => remove(key)));
}

async function readBatch(
  caller: Caller,
  batch: Ruling[],
  language: string | null,
): Promise<[Ruling, Reading][]> {
  const rulings = batch.map(({ heading, text }, index) => ({ number: index + 1, heading, text }));
  const input = JSON.stringify({ usersLanguage: language, rulings }, null, 1);
  const answer = await withDeadline(caller.signal, MAX_CALL_MS, (signal) =>
    askSmallModel({ ...caller, signal }, { purpose: 'rulings', instructions, input, answer: Answer }),
  );
  const entries = answer.ok ? answer.value.rulings : [];
  return batch.flatMap((ruling, index): [Ruling, Reading][] => {
    const [entry, another] = entries.filter(({ number }) => number === index + 1);
    return entry && !another ? [[ruling, validated(entry)]] : [];
  });
}

/** A ruling that forbids something, with no usable list of what, is taken to cover everything. */
function validated({ forbids, everything, subjects: given, times }: Reading): Reading {
  const isUsable = (subject: string) => /[\p{L}\p{N}]/u.test(subject) && subject.length <= MAX_SUBJECT_CHARS;
  const subjects = [...new Set(given.filter(isUsable))];
  const isVague = subjects.length === 0 || subjects.length > MAX_SUBJECTS;
  return {
    forbids: [...new Set(forbids)],
    everything: forbids.length > 0 && (everything || isVague),
    subjects: subjects.slice(0, MAX_SUBJECTS),
    times: soundSpans(times),
  };
}
