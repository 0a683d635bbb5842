import type { ListedForget } from '../../platform/record-policies.ts';
import { withoutMarks } from '../../text/forgotten.ts';
import { filesOf, type Message, scrubbed, wordsOf, wouldChange } from '../messages/message.ts';

type Prefix = (agent: string) => string;
type InSession = Message & { session: string };

export function forgetDelivered<T extends InSession>(prefix: Prefix): ListedForget<T> {
  return {
    kind: 'inbox',
    prefix,
    quotes: true,
    identify: (message, key) => ({ where: key.slice(key.lastIndexOf('/') + 1), title: wordsOf(message) }),
    sessionOf: ({ session }) => session,
    scrub: scrubbed,
  };
}

/** A message that has yet to go out is sent with no marks, or not at all if nothing is left of it. */
export function forgetUnsent<T extends InSession>(prefix: Prefix): ListedForget<T> {
  return {
    ...forgetDelivered<T>(prefix),
    scrub(message, scrub) {
      if (!wouldChange(message, scrub)) return message;
      const left = scrubbed(message, (text) => withoutMarks(scrub(text)));
      return wordsOf(left) === '' && filesOf(left).length === 0 ? undefined : left;
    },
  };
}
