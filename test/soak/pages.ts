import { DAY } from '../../lib/platform/clock.ts';
import { serve } from '../support/loopback.ts';
import { count } from './record.ts';

/** For each of a watch's periods. Most checks find nothing new, and a few find two changes. */
const CHANGES = [0, 0, 0, 0, 0, 0, 0, 1, 1, 2];

/** A page on loopback for each user who watches one. It gains a line at each time in their diary's `changes`. */
export async function startPages({ record, dice, now, endsAt }) {
  const origin = await serve((request, response) => {
    const { changes } = record.diaries.find(({ mark }) => request.url === `/${mark}`);
    const lines = changes.filter(({ at }) => at <= now()).map(({ tag }) => `${tag}\n`);
    count(record, 'pageRead');
    response.writeHead(200, { 'content-type': 'text/plain' }).end(`News\n${lines.join('')}`);
  });
  return {
    env: { WAKEFUL_FETCH_ALLOW: new URL(origin).host },
    urlOf: ({ mark }) => `${origin}/${mark}`,

    /** The first day has none, because an outage may put off the read with which a watch begins. */
    planChanges({ mark, changes }, everyMs) {
      for (let from = now() + DAY; from + everyMs < endsAt; from += everyMs)
        for (let left = dice.pick(CHANGES); left > 0; left--)
          changes.push({ tag: `${mark}-c${changes.length + 1}`, at: from + dice.below(everyMs) });
      changes.sort((a, b) => a.at - b.at);
    },
  };
}
