import type { ListedForget } from '../../platform/record-policies.ts';
import { withoutMarks } from '../../text/forgotten.ts';
import { type Message, withWords, wordsOf } from '../messages/message.ts';

type Prefix = (agent: string) => string;
type InSession = Message & { session: string };

export function forgetDelivered<T extends InSession>(prefix: Prefix): ListedForget<T> {
  return {
    kind: 'inbox',
    prefix,
    quotes: true,
    identify: (message, key) => ({ where: key.slice(key.lastIndexOf('/') + 1), title: wordsOf(message) }),
    sessionOf: ({ session }) => session,
    scrub: (message, scrub) => withWords(message, scrub(wordsOf(message))),
  };
}

/** A message that has yet to go out is sent with no marks, or not at all if nothing is left of it. */
export function forgetUnsent<T extends InSession>(prefix: Prefix): ListedForget<T> {
  return {
    ...forgetDelivered<T>(prefix),
    scrub(message, scrub) {
      const marked = scrub(wordsOf(message));
      if (marked === wordsOf(message)) return message;
      return withoutMarks(marked) === '' ? undefined : withWords(message, withoutMarks(marked));
    },
  };
}
