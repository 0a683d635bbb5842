import { onOneLine } from '../../core/runs/call-in-words.ts';
import type { Notice } from '../../core/runs/run.ts';
import { DAY, isWaiting, MINUTE } from '../../platform/clock.ts';
import { wordsIn } from '../../text/words.ts';
import type { Audience } from '../schedules/index.ts';
import { type Checklist, unreadLines } from './checklist.ts';
import { meaningInWords } from './in-words.ts';
import { rangesOf } from './line-ranges.ts';
import { NAME } from './outline.ts';
import { isLikelyLog, type Proposal } from './proposals.ts';
import { isOver, type Rate } from './rate.ts';
import type { Heartbeat } from './state.ts';

/** Lines that will be read within this are not worth a message, as after one slip of the model. */
const SOON_MS = 30 * MINUTE;
const QUOTED_CHARS = 80;
const MAX_RANGES = 20;
const MAX_REMEMBERED = 1000;

/**
 * What the owner has not yet been told of how the file was read. Each thing is told once. Unread lines are told of
 * at most once a day, since a beat may keep adding to them.
 */
export function noticesFor(
  checklist: Checklist,
  rate: Rate,
  readingAt: number | undefined,
  now: number,
): { notices: Notice[]; told: Heartbeat['told'] } {
  const { profile, proposals, state } = checklist;
  const words = wordsIn(profile);
  const notices: Notice[] = [];
  const told = { ...state.told };

  const isSoon = readingAt !== undefined && readingAt - now <= SOON_MS;
  const unread = isSoon ? [] : unreadLines(checklist).slice(0, MAX_REMEMBERED);
  if (unread.some(({ key }) => !told.unread.includes(key)) && !isWaiting(told.unreadAgainAt, now, DAY)) {
    const ranges = rangesOf(unread.map(({ number }) => number));
    const lines = words.list(ranges.length > MAX_RANGES ? [...ranges.slice(0, MAX_RANGES), '…'] : ranges);
    const first = onOneLine(unread[0]?.text ?? '', QUOTED_CHARS);
    notices.push(words.notice('heartbeat_unread', { file: NAME, count: unread.length, lines, first }));
    Object.assign(told, { unread: unread.map(({ key }) => key), unreadAgainAt: now + DAY });
  }

  if (isOver(rate) && rate.wanted > told.beats)
    notices.push(words.notice('heartbeat_limited', { file: NAME, wanted: rate.wanted, limit: rate.limit }));
  // A plan that grows by less than half is not news.
  if (!isOver(rate) || rate.wanted > told.beats)
    told.beats = isOver(rate) ? Math.floor(rate.wanted * 1.5) : 0;

  const idsIn = (proposal: Proposal) => proposal.items.map(({ id }) => id);
  const [first, ...others] = proposals.filter((one) => idsIn(one).some((id) => !told.proposals.includes(id)));
  if (first && !isWaiting(told.proposalsAgainAt, now, DAY)) {
    notices.push(proposalNotice(first, others.length, { words, zone: profile.timezone, now }));
    Object.assign(told, { proposals: proposals.flatMap(idsIn), proposalsAgainAt: now + DAY });
  }
  return { notices, told };
}

function proposalNotice({ items, meaning }: Proposal, others: number, audience: Audience): Notice {
  const [item] = items;
  const about = { file: NAME, text: onOneLine(item.text, QUOTED_CHARS), others };
  if (isLikelyLog(item)) return audience.words.notice('heartbeat_log', { ...about, count: items.length });
  return audience.words.notice('heartbeat_unsure', {
    ...about,
    when: meaningInWords(item, item.active, audience),
    proposed: meaningInWords(meaning, undefined, audience),
  });
}
