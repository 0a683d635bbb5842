import { allOf, askedIn, lastMessageOf, say } from './scripts.ts';
import { purposeOf, smallModel } from './small-model.ts';

const FILLER = 'and so on, '.repeat(60);

/** Gives a world a model that answers at length, and a small model that writes this summary. */
export function longChat(world, summary = 'They talked of many things.') {
  const { alice, model } = world;
  const answer = (request) => say(`Answer to ${askedIn(request)} ${FILLER}`);
  model.otherwise = answer;
  model.small = smallModel({ facts: [], actions: [], summary });
  let asked = 0;
  return Object.assign(world, {
    /** Asks "Question 1.", "Question 2." and so on. */
    async talk(count) {
      for (const last = asked + count; asked < last; ) await alice.ask(`Question ${++asked}.`);
    },

    /** Sends a message, and returns all that the model was shown with it. */
    async shownWith(text) {
      await alice.ask(text);
      return allOf(model.requests.at(-1));
    },

    /** The input of each call for a summary. */
    summarised: () => model.smallRequests.filter((one) => purposeOf(one) === 'summary').map(lastMessageOf),
  });
}
