import { askedIn, kindOf, lastMessageOf } from '../../support/scripts.ts';

export const beatsOf = ({ requests }) =>
  requests.filter((request) => kindOf(request) === 'beat' && request.messages.length === 1);

/** The day and time of each beat that was about these words, as in "02 09:30". */
export const timesOf = (model, about = '') =>
  beatsOf(model)
    .filter((beat) => askedIn(beat).includes(about))
    .map((beat) => lastMessageOf(beat).match(/\d\d \d\d:\d\d/)[0]);

export const idOf = (request, words) =>
  askedIn(request).match(new RegExp(`- (\\w+).*${words}`))?.[1] ?? 'none';
