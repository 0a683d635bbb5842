import type { ListedForget } from '../../platform/record-policies.ts';
import { withoutMarks } from '../../text/forgotten.ts';
import { filesOf, type Message, scrubbed, wordsOf, wouldChange } from '../messages/message.ts';
import { type Notice, paramsLeft } from '../runs/run.ts';

type Prefix = (agent: string) => string;
type InSession = Message & Pick<Notice, 'params'> & { session: string };

function withParamsLeft<T extends InSession>(message: T, left: T, scrub: (text: string) => string): T {
  return {
    ...left,
    ...paramsLeft(message.params, { before: wordsOf(message), after: wordsOf(left) }, scrub),
  };
}

export function forgetDelivered<T extends InSession>(prefix: Prefix): ListedForget<T> {
  return {
    kind: 'inbox',
    prefix,
    quotes: true,
    identify: (message, key) => ({ where: key.slice(key.lastIndexOf('/') + 1), title: wordsOf(message) }),
    sessionOf: ({ session }) => session,
    scrub: (message, scrub) => withParamsLeft(message, scrubbed(message, scrub), scrub),
  };
}

/** A message that has yet to go out is sent with no marks, or not at all if nothing is left of it. */
export function forgetUnsent<T extends InSession>(prefix: Prefix): ListedForget<T> {
  return {
    ...forgetDelivered<T>(prefix),
    scrub(message, scrub) {
      if (!wouldChange(message, scrub)) return withParamsLeft(message, message, scrub);
      const left = scrubbed(message, (text) => withoutMarks(scrub(text)));
      return wordsOf(left) === '' && filesOf(left).length === 0
        ? undefined
        : withParamsLeft(message, left, scrub);
    },
  };
}
