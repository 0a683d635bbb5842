import { whileFree } from '../../core/accounts/agents.ts';
import type { Carrier, RecordOptions } from '../../core/lifecycle/carrier.ts';
import type { Outcome } from '../../core/lifecycle/import-outcome.ts';
import { flatten, toParts, wordsOf } from '../../core/messages/message.ts';
import type { AgentContext } from '../../core/runs/contexts.ts';
import { HistoryRecord, historyAsTyped, historyId } from '../../core/runs/history.ts';
import { keys, type SessionRef } from '../../core/runs/keys.ts';
import { SessionRecord } from '../../core/runs/sessions.ts';
import { askForIndexing, conversationSource, putChange } from '../../core/workspace/change-log.ts';
import { derivedId } from '../../platform/ids.ts';
import { isBackground } from '../../platform/platform.ts';
import { put, unchanged } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { FlushedRecord, flushedKey, skipFlush } from '../memory/index.ts';
import { PortableExchange } from './portable.ts';

const IMPORTED_SUFFIX = '.imported';

export const transcripts: Carrier<PortableExchange> = {
  shape: PortableExchange,

  async *all({ user, agent }, after) {
    const prefix = keys.histories(agent);
    let open: { position: string; item: PortableExchange } | undefined;
    for await (const { key, value } of user.records.each(HistoryRecord, prefix, after && prefix + after)) {
      const session = key.slice(prefix.length, key.lastIndexOf('/'));
      // Background sessions sort last.
      if (isBackground(session)) break;
      if (value.automatic) continue;
      const isSameExchange = open?.item.session === session && open.item.position === value.position;
      if (open && !isSameExchange) yield open;
      const messages = [
        ...(open && isSameExchange ? open.item.messages : []),
        { ...value, ...flatten(value), role: value.author },
      ];
      open = { position: key.slice(prefix.length), item: { session, position: value.position, messages } };
    }
    if (open) yield open;
  },

  /** A conversation here is never rewritten. An exchange that does not continue it goes to a separate session. */
  async take(place, item, options) {
    const sessions = [item.session, item.session.slice(0, 128 - IMPORTED_SUFFIX.length) + IMPORTED_SUFFIX];
    for (const session of sessions) {
      const outcome = await untilUncontended(() =>
        append(place, { agent: place.agent, session }, item, options),
      );
      if (outcome) return outcome;
    }
    return { status: 'kept', reason: 'Its session has gone on differently here.' };
  },
};

async function append(
  { user, agent }: AgentContext,
  ref: SessionRef,
  { position, messages }: PortableExchange,
  { dryRun }: RecordOptions,
): Promise<Outcome | undefined | typeof CONTENDED> {
  const [stored, flushed, [here], last] = await Promise.all([
    user.records.get(SessionRecord, keys.session(ref)),
    user.records.get(FlushedRecord, flushedKey(ref)),
    historyAsTyped(user, ref, position, position + 1),
    user.records.list(HistoryRecord, { prefix: keys.history(ref), reverse: true, limit: 1 }),
  ]);

  // A run is found by its id alone, so imported messages must not keep the ids of the runs that first made them.
  const runIdAt = (at: number) => `run_${derivedId(agent, ref.session, at, 'import')}`;
  const [createdAt = 0, updatedAt = createdAt] = messages.map((message) => message.createdAt);
  // A message imported earlier matches by its run id, because its text may have been forgotten and must not come back.
  const isSame = here?.runId === runIdAt(position) || (here && wordsOf(here)) === messages[0]?.text;
  if (isSame && here?.createdAt === createdAt) return { status: 'unchanged' };
  const endsWithImport = last.every(({ value }) => value.runId === runIdAt(value.position));
  if (!endsWithImport || position <= (stored?.value.position ?? 0) || flushed?.value.drawn) return undefined;
  if (dryRun) return { status: 'created' };

  const session = { id: ref.session, position, createdAt: stored?.value.createdAt ?? createdAt, updatedAt };
  const { ok } = await user.records.commit([
    await whileFree(user, agent),
    put(SessionRecord, keys.session(ref), session, { expect: unchanged(stored) }),
    ...messages.map(({ role: author, text, attachments, ...rest }) => {
      const place = { author, position, runId: runIdAt(position) };
      const message = { ...rest, ...place, id: historyId(place), parts: toParts(text, attachments) };
      return put(HistoryRecord, keys.message(ref, position, author), message);
    }),
    // The conversation's facts are already in the notes that were imported with it.
    skipFlush(ref, position),
    putChange(user, agent, conversationSource(ref.session, position), 'import', true),
    askForIndexing(user, agent),
  ]);
  return ok ? { status: 'created' } : CONTENDED;
}
