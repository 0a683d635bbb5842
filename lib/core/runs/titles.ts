import { z } from 'zod';
import { topicUnder } from '../../platform/record-policies.ts';
import { put, recordType, remove } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { withoutCredentials } from '../../text/credentials.ts';
import { clipped, slice } from '../../text/text.ts';
import type { Words } from '../../text/words.ts';
import { whileFree } from '../accounts/agents.ts';
import { filesOf, NO_CAPTION, nameOf, wordsOf } from '../messages/message.ts';
import { ownedBy } from '../workspace/owned-by.ts';
import { type HistoryMessage, HistoryRecord } from './history.ts';
import { keys, type SessionRef } from './keys.ts';
import { assertSession, MAIN_SESSION } from './sessions.ts';

const MADE_TITLE_CHARS = 60;

/** More than any credential, so that a cut never leaves one unrecognisable. */
const SCANNED_CHARS = 10_000;

const titlesOf = (agent: string) => `${ownedBy(agent)}title/`;
const titleKey = ({ agent, session }: SessionRef) => titlesOf(agent) + session;

/** The title that the owner has given a session. No model is shown it. */
export const TitleRecord = recordType('title', z.object({ session: z.string(), title: z.string() }), {
  forget: {
    kind: 'session',
    prefix: titlesOf,
    identify: ({ session, title }) => ({ where: session, title }),
    sessionOf: ({ session }) => session,
    scrub: (named, scrub) => ({ ...named, title: scrub(named.title) }),
  },
  restore: 'put-back',
  export: { as: 'titles', prefix: titlesOf },
  changes: topicUnder('messages', titlesOf),
});

/** The start of a message on one line, or with no words the names of its files. */
export function excerptOf(message: HistoryMessage, words: Words, maxChars: number): string {
  const text = wordsOf(message);
  const said = text === NO_CAPTION || text === '' ? filesOf(message).map(nameOf).join(', ') : text;
  const line = withoutCredentials(slice(said, 0, SCANNED_CHARS)).replace(/\s+/g, ' ');
  return clipped(words.marked(line.trim()), maxChars);
}

/** A session with no title of the owner's is called by its first message, so a forget that changes that changes this. */
export async function titleOf(user: UserScope, ref: SessionRef, words: Words): Promise<string> {
  const given = await user.records.get(TitleRecord, titleKey(ref));
  if (given) return words.marked(given.value.title);
  if (ref.session === MAIN_SESSION) return words.say('session.main');
  const [first] = await user.records.list(HistoryRecord, { prefix: keys.history(ref), limit: 1 });
  return (first && excerptOf(first.value, words, MADE_TITLE_CHARS)) || words.say('session.untitled');
}

/** Null takes the owner's title off. */
export async function setTitle(user: UserScope, ref: SessionRef, title: string | null): Promise<void> {
  await untilUncontended(async () => {
    const free = await whileFree(user, ref.agent);
    await assertSession(user, ref);
    const key = titleKey(ref);
    const write = title === null ? remove(key) : put(TitleRecord, key, { session: ref.session, title });
    return (await user.records.commit([free, write])).ok || CONTENDED;
  });
}
