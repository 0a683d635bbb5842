import { isDeepStrictEqual } from 'node:util';
import { DAY } from '../../../platform/clock.ts';
import { isBackground } from '../../../platform/platform.ts';
import { put, remove, type Stored, unchanged } from '../../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../../platform/records.ts';
import type { UserScope } from '../../../platform/user-scope.ts';
import { MARK } from '../../../text/forgotten.ts';
import { wordsIn } from '../../../text/words.ts';
import { filesOf, scrubbed, voiceNotesOf, withNamesScrubbed, wouldChange } from '../../messages/message.ts';
import { type Head, HeadRecord } from '../../runs/head.ts';
import { type HistoryMessage, HistoryRecord } from '../../runs/history.ts';
import { keys, type SessionRef } from '../../runs/keys.ts';
import { readMailbox } from '../../runs/mailbox.ts';
import { expiryIn } from '../../runs/origin.ts';
import { failedWith, RunRecord } from '../../runs/run.ts';
import { lastPosition, SessionRecord } from '../../runs/sessions.ts';
import { Workspace } from '../../workspace/workspace.ts';
import type { Order } from './order.ts';
import { Scrubber } from './scrub.ts';
import { outcomeScrubber, scrubbedNotice } from './scrub-outcomes.ts';

/** Events last seven days, and DynamoDB may take a few more to remove them. */
const EVENTS_LINGER_MS = 14 * DAY;

export async function sessionsOf(user: UserScope, agent: string): Promise<SessionRef[]> {
  const refs: SessionRef[] = [];
  for (const prefix of [keys.sessions(agent), keys.backgroundSessions(agent)]) {
    for await (const { value } of user.records.each(SessionRecord, prefix))
      refs.push({ agent, session: value.id });
  }
  return refs;
}

/** Nothing reads a background session that is at rest, and it may hold the text in any words. */
export async function eraseIfDone(user: UserScope, ref: SessionRef): Promise<void> {
  if (!isBackground(ref.session)) return;
  // The position is read first, so that a run which starts meanwhile lies past it.
  const through = await lastPosition(user, ref);
  if ((await readMailbox(user, ref)).length === 0) await eraseSession(user, ref, through);
}

/**
 * Ends a session's epoch, fails its turn, and erases its journals. Any epoch may hold the text in other words,
 * in a summary or in thinking, so none is spared. The next one is built from the history.
 */
export async function endEpoch(user: UserScope, ref: SessionRef): Promise<void> {
  await untilUncontended(async () => {
    const stored = await user.records.get(HeadRecord, keys.head(ref));
    if (!stored) return undefined;
    const { epoch, turn } = stored.value;
    const head: Head = {
      ...stored.value,
      leaseUntil: null,
      epoch: epoch && { ...epoch, id: user.newId(), length: 0, spoiled: true },
      turn: turn && {
        ...turn,
        outcome: failedWith(wordsIn(turn.locale).notice('interrupted')),
        files: undefined,
        done: undefined,
        // A notice's parameters may quote the text, and the run takes its notices only after it has been scrubbed.
        notices: turn.notices.filter(({ params = {} }) => Object.keys(params).length === 0),
      },
    };
    // A new version of the head fences out whoever holds the lease.
    return (
      (await user.records.commit([put(HeadRecord, stored.key, head, { expect: unchanged(stored) })])).ok ||
      CONTENDED
    );
  });
  await user.records.purge(keys.journals(ref));
}

/** Erases a session up to a position. A message accepted since then stays, and starts it again. */
export async function eraseSession(user: UserScope, ref: SessionRef, upTo: number): Promise<void> {
  const head = await user.records.get(HeadRecord, keys.head(ref));
  const through = Math.max(upTo, ...(head?.value.turn?.runs.map(({ position }) => position) ?? []));
  for (const mail of await readMailbox(user, ref)) {
    if (mail.value.position <= through) await user.records.commit([remove(mail.key)]);
  }

  for await (const { key, value } of user.records.each(HistoryRecord, keys.history(ref))) {
    if (value.position > through) break;
    if (!value.unasked) await user.records.purge(keys.runFolder(value.runId));
    for (const { path } of filesOf(value)) await new Workspace(user, ref.agent).purge(path);
    // The message is emptied first: once the record is gone, a second try could not find its blob.
    await rewrite(user, { key, value: { ...value, outcome: undefined } }, () => '');
    await user.records.commit([remove(key)]);
  }

  await user.records.commit([keys.head(ref), keys.retry(ref), keys.slimmed(ref)].map((key) => remove(key)));
  const session = await user.records.get(SessionRecord, keys.session(ref));
  if (session && session.value.position <= through)
    await user.records.commit([remove(session.key, unchanged(session))]);
}

type MessageScrub = (text: string, role: HistoryMessage['author']) => string;

/** A quote may be of either side's words, so it loses whatever either would. */
const quoteScrub = (scrub: MessageScrub) => (text: string) => scrub(scrub(text, 'user'), 'assistant');

/** A background session only repeats its task or its schedule, so no preview lists it. */
export function scrubbersIn(order: Order, session: string): Record<HistoryMessage['author'], Scrubber> {
  if (isBackground(session))
    return {
      user: new Scrubber({ ...order.inLog(), copies: undefined }),
      assistant: new Scrubber(order.inLog()),
    };
  return {
    user: new Scrubber(order.inPlace('message', session)),
    assistant: new Scrubber(order.inReply('message', session)),
  };
}

/** Scrubs a session's history and its runs. */
export async function scrubHistory(user: UserScope, ref: SessionRef, order: Order): Promise<void> {
  const scrubbers = scrubbersIn(order, ref.session);
  const scrub: MessageScrub = (text, role) => scrubbers[role].marked(text);
  const scrubOutcome = outcomeScrubber(order, (text) => scrub(text, 'assistant'));

  // Messages that steered a turn share its reply, so each of their runs holds a copy of it.
  let unanswered: string[] = [];
  for await (const stored of user.records.each(HistoryRecord, keys.history(ref))) {
    const { author: role, runId, createdAt, unasked } = stored.value;
    const scrubOwn = (text: string) => scrub(text, role);
    if (role === 'user') unanswered.push(runId);
    const differs = wouldChange(stored.value, scrubOwn);
    // A recording cannot be scrubbed.
    for (const { path } of differs ? voiceNotesOf(stored.value) : [])
      await new Workspace(user, ref.agent).purge(path);
    // Events hold tool inputs, and text in pieces that no search would find.
    if (differs || (role === 'user' && user.clock.now() - createdAt < EVENTS_LINGER_MS))
      await user.records.purge(keys.events(runId));
    // A run's notices may quote what neither of its messages does.
    if (role === 'user' || (differs && unasked)) await scrubRun(user, runId, scrub);
    if (differs && role === 'assistant' && !unasked)
      for (const id of unanswered) await scrubRun(user, id, scrub);
    const outcome = stored.value.outcome && scrubOutcome(stored.value.outcome);
    const { quote } = stored.value;
    const isQuoted = quote !== undefined && quoteScrub(scrub)(quote.text) !== quote.text;
    if (differs || isQuoted || JSON.stringify(outcome) !== JSON.stringify(stored.value.outcome))
      await rewrite(user, { ...stored, value: { ...stored.value, outcome } }, scrubOwn, quoteScrub(scrub));
    else if (JSON.stringify(stored.value).includes(MARK)) await user.records.shred(stored.key);
    if (role === 'assistant' && !unasked) unanswered = [];
  }
}

async function rewrite(
  user: UserScope,
  { key, value }: Pick<Stored<HistoryMessage>, 'key' | 'value'>,
  scrub: (text: string) => string,
  scrubQuote = scrub,
): Promise<void> {
  await user.records.commit([put(HistoryRecord, key, scrubbed(value, scrub, scrubQuote))]);
  await user.records.shred(key);
}

async function scrubRun(user: UserScope, id: string, scrub: MessageScrub): Promise<void> {
  const marked = await untilUncontended(async () => {
    const run = await user.records.get(RunRecord, keys.run(id));
    if (!run) return false;
    const { message, reply, sentFiles, notices, error } = run.value;
    const scrubOurs = (text: string) => scrub(text, 'assistant');
    const value = {
      ...run.value,
      message: scrubbed(message, (text) => scrub(text, 'user'), quoteScrub(scrub)),
      ...(sentFiles && { sentFiles: withNamesScrubbed(sentFiles, scrubOurs) }),
      reply: reply && scrubOurs(reply),
      notices: notices.map((notice) => scrubbedNotice(notice, scrubOurs)),
      error: error?.detail ? { ...error, detail: scrubOurs(error.detail) } : error,
    };
    if (isDeepStrictEqual(value, run.value)) return JSON.stringify(value).includes(MARK);
    const options = { expect: unchanged(run), expiresAt: expiryIn(value, user) };
    return (await user.records.commit([put(RunRecord, run.key, value, options)])).ok || CONTENDED;
  });
  if (marked) await user.records.shred(keys.run(id));
}
