import { DAY, MINUTE } from '../../platform/clock.ts';
import { derivedId } from '../../platform/ids.ts';
import type { Item } from './items.ts';
import { isLikelyLog } from './proposals.ts';
import { inLastDay } from './readings.ts';
import { onBusiestDay, slotsOf } from './slots.ts';
import { type Heartbeat, stateOf } from './state.ts';
import { DAY_MINUTES } from './timing.ts';

/** The most model calls that prose may cause in any 24 hours, unless the owner has chosen more. */
const DAILY_LIMIT = 48;
/** How many of them can be set aside for clock times that code has read. */
const MAX_EXACT = 36;
/** How many of them no clock time can take, so that readings and intervals get a turn. */
const LEAST_PACED = 6;

/** Items that fall due within this of each other share a beat. */
export const SHARE_MS = 5 * MINUTE;
/** The size limit of an agenda. A reason that does not fit stays due for the next beat. */
export const AGENDA_BYTES = 4000;

/**
 * How the limit treats an item. An `exempt` one is not prose. An `exact` one has its beats set aside, and never
 * waits. One that is `kept` has its clock times before any other. The `paced` ones share what is left.
 */
export type Tier = 'exempt' | 'exact' | 'kept' | 'paced';

export interface Rate {
  tiers: Map<string, Tier>;
  limit: number;
  /** The beats that prose asks for on its busiest day. */
  wanted: number;
  /** The beats of a day in each of these tiers. */
  exempt: number;
  exact: number;
  kept: number;
  /** How often each item is due on its busiest day. */
  timesADay: Map<string, number>;
}

export function rateOf(items: Item[], state: Heartbeat, now: number, userZone: string): Rate {
  const limit = Math.max(DAILY_LIMIT, Math.floor(DAY_MINUTES / state.everyMinutes), state.confirmedBeats);
  const slots = new Map(items.map((item) => [item, slotsOf(item, state.everyMinutes, now, userZone)]));
  const timesADay = new Map([...slots].map(([{ id }, minutes]) => [id, onBusiestDay(minutes)]));
  const tiers = new Map<string, Tier>(items.map(({ id }) => [id, 'paced']));

  /** Gives a tier to as many of these items as fit in `room` beats a day, the rarest first and logs last. */
  const fill = (tier: Tier, room: number, isFor: (item: Item) => boolean, count = onBusiestDay) => {
    const rank = (item: Item) =>
      isLikelyLog(item) ? DAY_MINUTES : (timesADay.get(item.id) ?? 0) + (item.proposal ? 0.5 : 0);
    let taken = new Set<number>();
    for (const item of items
      .filter((one) => tiers.get(one.id) === 'paced' && isFor(one))
      .sort((a, b) => rank(a) - rank(b))) {
      const more = new Set([...taken, ...(slots.get(item) ?? [])]);
      if (count(more) > room) continue;
      taken = more;
      tiers.set(item.id, tier);
    }
    return count(taken);
  };
  const isClock = ({ timings }: Item) => timings.length > 0 && timings.every(({ kind }) => kind !== 'every');
  // A beat that could write itself an exact time could keep itself going.
  const isOwners = (item: Item) => now - (stateOf(item, state, now).beatWroteAt ?? -DAY) >= DAY;
  const exempt = fill('exempt', Infinity, (item) => item.block.written?.form === 'field' && isOwners(item));
  const exact = fill(
    'exact',
    MAX_EXACT,
    (item) => isClock(item) && item.block.written !== undefined && isOwners(item) && !isLikelyLog(item),
    // Any 24 hours may hold the times of two days.
    (minutes) => new Set([...minutes].map((minute) => minute % DAY_MINUTES)).size,
  );
  const kept = fill('kept', limit - exact - LEAST_PACED, isClock);

  const prose = [...slots].filter(([{ id }]) => tiers.get(id) !== 'exempt');
  return { tiers, limit, wanted: beatsFor(prose, tiers), exempt, exact, kept, timesADay };
}

function beatsFor(slots: [Item, number[]][], tiers: Rate['tiers']): number {
  const bytes = new Map<number, number>();
  for (const [{ id, text }, minutes] of slots) {
    const step = tiers.get(id) === 'exact' ? 1 : SHARE_MS / MINUTE;
    const size = Math.min(Buffer.byteLength(text), AGENDA_BYTES);
    for (const minute of minutes) {
      const slot = minute - (minute % step);
      bytes.set(slot, (bytes.get(slot) ?? 0) + size);
    }
  }
  return onBusiestDay(bytes.keys(), (slot) => Math.ceil((bytes.get(slot) ?? 0) / AGENDA_BYTES));
}

export const isOver = ({ wanted, limit }: Rate) => wanted > limit;

/** Names a rate that is over the limit, so that a confirmation cannot cover one that the owner has not seen. */
export const planToConfirm = (rate: Rate) => (isOver(rate) ? derivedId(rate.wanted).slice(0, 12) : null);

/** The first moment at which the limit lets an item of each tier start a beat, and lets the file be read. */
export function allowedAt(rate: Rate, { spent }: Heartbeat, readings: number[], now: number) {
  const paced = inLastDay([...spent.paced, ...readings], now);
  // An exact time that has since left the file, or that took two beats, has used more than was set aside.
  const strays = inLastDay(spent.exact, now).toReversed().slice(rate.exact);
  const all = [...paced, ...inLastDay(spent.kept, now), ...strays];
  const freeAt = (times: number[], room: number) => (times.toSorted((a, b) => b - a)[room - 1] ?? -DAY) + DAY;

  const room = rate.limit - rate.exact;
  const kept = freeAt(all, room);
  const reading = Math.max(kept, freeAt(paced, room - rate.kept));
  const lastPaced = inLastDay(spent.paced, now).at(-1);
  const spread =
    isOver(rate) && lastPaced !== undefined ? lastPaced + Math.ceil(DAY / (room - rate.kept)) : 0;
  return { exempt: 0, exact: 0, kept, paced: Math.max(reading, spread), reading };
}
export type Allowed = ReturnType<typeof allowedAt>;

/** Counts a beat against the limit, unless it would have run for something that is outside it. */
export function withBeat({ spent }: Heartbeat, tiers: (Tier | undefined)[], now: number): Heartbeat['spent'] {
  const recent = {
    exact: inLastDay(spent.exact, now),
    kept: inLastDay(spent.kept, now),
    paced: inLastDay(spent.paced, now),
  };
  if (tiers.some((tier) => tier === undefined || tier === 'exempt')) return recent;
  const tier = tiers.includes('exact') ? 'exact' : tiers.includes('kept') ? 'kept' : 'paced';
  return { ...recent, [tier]: [...recent[tier], now] };
}
