import type { Settings } from '../../core/runs/settings.ts';
import { costOf } from '../../model/prices.ts';
import { NO_TOKENS } from '../../model/usage.ts';
import { iso, isoOrNull, MINUTE } from '../../platform/clock.ts';
import { wordsIn } from '../../text/words.ts';
import { type Checklist, nextReading, unreadLines } from './checklist.ts';
import { meaningInWords } from './in-words.ts';
import type { Item } from './items.ts';
import { meaningOf } from './meaning.ts';
import type { Proposal } from './proposals.ts';
import { AGENDA_BYTES, isOver, planToConfirm, type Rate, rateOf } from './rate.ts';
import { stateOf } from './state.ts';
import type { HeartbeatView, ItemView, ProposalView } from './view-schema.ts';

/** The size of a beat that has nothing to say, without its agenda. */
const BEAT_TOKENS = { input: 1400, output: 60 };
const BYTES_A_TOKEN = 3.5;

export function viewOf(checklist: Checklist, settings: Settings, now: number): HeartbeatView {
  const { state, items, notes, profile, problem } = checklist;
  const { enabled, everyMinutes, maxPerDay, lastBeat, lastLook } = state;
  const rate = rateOf(items, state, now, profile.timezone);
  const unread = unreadLines(checklist).map(({ number }) => number + 1);
  const { isAtHand } = nextReading(checklist, rate, now);
  return {
    ...{ enabled, everyMinutes, maxPerDay },
    nextBeatAt: isoOrNull(enabled ? state.nextBeatAt : null),
    lastBeat: lastBeat && { ...lastBeat, at: iso(lastBeat.at) },
    lastLook: lastLook && { ...lastLook, at: iso(lastLook.at) },
    items: items.map((item) => itemView(item, checklist, now)),
    notes: notes.map((item) => itemView(item, checklist, now)),
    proposals: checklist.proposals.map((proposal) => proposalView(proposal, checklist, now)),
    reading: { status: isAtHand ? 'reading' : unread.length > 0 ? 'unread' : 'read', unreadLines: unread },
    day: dayOf(checklist, rate, settings),
    toConfirm: planToConfirm(rate),
    problem: problem ?? null,
  };
}

function proposalView({ id, items, meaning }: Proposal, { profile }: Checklist, now: number): ProposalView {
  const audience = { words: wordsIn(profile), zone: profile.timezone, now };
  const [first] = items;
  return {
    id,
    lines: items.flatMap(({ lines }) => lines.map(({ number }) => number + 1)),
    text: first.text,
    when: meaningInWords(first, first.active, audience),
    proposed: meaningInWords(meaning, undefined, audience),
  };
}

function itemView(item: Item, { state, profile }: Checklist, now: number): ItemView {
  const { id, text, readBy, proposal, active } = item;
  const audience = { words: wordsIn(profile), zone: profile.timezone, now };
  const { lastAt, silent } = stateOf(item, state, now);
  const lines = item.lines.map(({ number }) => number + 1);
  return {
    ...{
      id,
      text,
      line: lines[0] ?? 0,
      cadence: cadenceOf(item),
      lastAt: isoOrNull(lastAt),
      silentBeats: silent,
    },
    ...{ lines, ...meaningOf(item), hours: active.spans, readBy },
    when: meaningInWords(item, active, audience),
    proposed: proposal ? meaningInWords(proposal, undefined, audience) : null,
  };
}

function cadenceOf({ timings }: Item): string {
  const exprs = timings.flatMap((timing) => (timing.kind === 'cron' ? timing.expr : []));
  const others = timings.flatMap((timing) => {
    if (timing.kind === 'cron') return [];
    return timing.kind === 'at' ? `at ${timing.at}` : `every ${timing.everyMs / MINUTE} minutes`;
  });
  return [...(exprs.length > 0 ? [`cron ${exprs.join(', ')}`] : []), ...others].join('; ') || 'standing';
}

function dayOf({ items, profile, state }: Checklist, rate: Rate, settings: Settings): HeartbeatView['day'] {
  const bytes = Math.min(AGENDA_BYTES, Buffer.byteLength(items.map(({ text }) => text).join('')));
  const tokens = { inputTokens: BEAT_TOKENS.input + bytes / BYTES_A_TOKEN, outputTokens: BEAT_TOKENS.output };
  const each = costOf({ ...NO_TOKENS, ...tokens }, settings.prices[settings.smallModel]);
  const costFor = (count: number) => Number((count * each).toFixed(6));
  const { limit, wanted, exempt } = rate;
  const [beats, wantedBeats] = [state.enabled ? exempt + Math.min(wanted, limit) : 0, exempt + wanted];
  const [costUsd, wantedCostUsd] = [costFor(beats), costFor(wantedBeats)];

  // A cost of under a cent would read as nothing.
  const upToCents = (usd: number) => Math.ceil(usd * 100) / 100;
  const summary = wordsIn(profile).say(
    isOver(rate) && state.enabled ? 'heartbeat.day_limited' : 'heartbeat.day',
    {
      ...{ beats, wanted: wantedBeats },
      ...{ cost: upToCents(costUsd), wantedCost: upToCents(wantedCostUsd) },
    },
  );
  return { beats, costUsd, wantedBeats, wantedCostUsd, limit, summary };
}
