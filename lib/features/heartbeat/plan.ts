import { nextLocalTime } from '../../core/accounts/local-time.ts';
import { type Profile, quietUntil } from '../../core/accounts/profile.ts';
import { MINUTE } from '../../platform/clock.ts';
import type { Commitment } from '../commitments/index.ts';
import { itemDueAt, MAX_BACK_OFF_MS } from './due.ts';
import type { Item } from './items.ts';
import { type Allowed, type Rate, SHARE_MS } from './rate.ts';
import type { Signal } from './signals.ts';
import type { Heartbeat, Reason, Skip } from './state.ts';
import { nextActive } from './timing.ts';

/**
 * A follow-up waits this long after the user's last message, so that the flush can see whether the conversation
 * settled it.
 */
const AFTER_TALK_MS = 15 * MINUTE;

/** Signals that come within this of the first share its beat. */
const BURST_MS = MINUTE;
const BETWEEN_SIGNAL_BEATS_MS = 5 * MINUTE;

export interface Facts {
  now: number;
  profile: Profile;
  state: Heartbeat;
  items: Item[];
  rate: Rate;
  /** When the daily limit, and a reading that is under way, next let each tier start a beat. */
  allowed: Allowed;
  commitments: Commitment[];
  /** Each red finding, as the task's id and the kind of finding. */
  red: string[];
  /** The ids of the red findings and the commitments that hold outside text. */
  labelled: string[];
  signals: Signal[];
  followUpsToday: number;
}

export interface Plan {
  due: Reason[];
  /** When something is next due, if nothing is now. */
  nextAt: number | undefined;
  skipped: (typeof Skip.options)[number] | null;
  /** The items that only share the beat, with the time at which each is due. */
  sharing?: Map<string, number>;
}

/** Decides whether to call the model, without calling it. `forced` takes every item, whether or not it is due. */
export function planBeat(facts: Facts, forced = false): Plan {
  const { now, state, items, signals } = facts;
  if (!state.enabled && !forced) return { due: [], nextAt: undefined, skipped: 'switched_off' };
  if (state.stopped && !forced) return { due: [], nextAt: undefined, skipped: 'model_failing' };

  const every = state.everyMinutes * MINUTE;
  const lastAt = state.lastBeat?.at ?? Number.NEGATIVE_INFINITY;
  const restUntil =
    state.failures > 0 && !forced ? lastAt + Math.min(every * 2 ** (state.failures - 1), MAX_BACK_OFF_MS) : 0;
  const afterQuietHours = (at: number) =>
    forced ? now : (quietUntil(Math.max(at, now), facts.profile) ?? at);
  const signalAt = Math.max((signals[0]?.at ?? 0) + BURST_MS, state.signalsAt + BETWEEN_SIGNAL_BEATS_MS);
  const itemTimes = items.flatMap((item) => {
    const at = forced ? now : itemDueAt(item, facts, afterQuietHours);
    return at === undefined ? [] : { item, at };
  });
  const timed = [
    ...itemTimes.map(({ item, at }) => ({
      kind: 'item' as const,
      id: item.id,
      at: forced ? now : withinLimit(item, at, facts),
    })),
    ...commitmentsDue(facts, lastAt + every, afterQuietHours),
    ...facts.red
      .filter((id) => !state.toldOf.includes(id))
      .map((id) => ({ kind: 'task' as const, id, at: afterQuietHours(lastAt + every) })),
    ...signals.map(({ id }) => ({ kind: 'signal' as const, id, at: forced ? now : signalAt })),
  ].flatMap(({ at, ...reason }) => (at === undefined ? [] : { reason, at: Math.max(at, restUntil) }));

  const due = timed.filter(({ at }) => at <= now).map(({ reason }) => reason);
  if (due.length > 0) return withSharers(forOneBeat(due, facts, forced), itemTimes, facts);
  if (timed.length === 0)
    return { due, nextAt: undefined, skipped: items.length > 0 ? 'dormant' : 'nothing_pending' };
  return {
    due,
    nextAt: Math.min(...timed.map(({ at }) => at)),
    skipped: restUntil > now ? 'model_failing' : 'not_due',
  };
}

/**
 * Signals have a beat to themselves, and so do labelled cards and commitments, so that neither taints anything else.
 * The labelled ones go first: each beat puts them off for an interval, so a standing item would keep them out for ever.
 */
function forOneBeat(due: Reason[], { labelled }: Facts, forced: boolean): Reason[] {
  const tainted = due.filter(({ id }) => labelled.includes(id));
  const clean = due.filter(({ kind, id }) => kind !== 'signal' && !labelled.includes(id));
  return (forced ? [clean, tainted] : [tainted, clean]).find((group) => group.length > 0) ?? due;
}

function withinLimit(item: Item, at: number, { rate, allowed, now }: Facts): number {
  const from = allowed[rate.tiers.get(item.id) ?? 'paced'];
  return from > Math.max(at, now) ? nextActive(from, item.active) : at;
}

/** A clean beat for items also takes those that the limit holds back, and those that are nearly due. */
function withSharers(due: Reason[], times: { item: Item; at: number }[], { now, rate, state }: Facts): Plan {
  const mayShare = state.waitingSince === null && due.some(({ kind }) => kind === 'item');
  const sharers = times.filter(({ item, at }) => {
    const tier = rate.tiers.get(item.id);
    const isProse = tier === 'kept' || tier === 'paced';
    const isNear = at <= now || (at < now + SHARE_MS && nextActive(now, item.active) === now);
    return mayShare && isProse && isNear && !due.some(({ id }) => id === item.id);
  });
  return {
    due: [...due, ...sharers.map(({ item }) => ({ kind: 'item' as const, id: item.id }))],
    nextAt: undefined,
    skipped: null,
    sharing: new Map(sharers.map(({ item, at }) => [item.id, at])),
  };
}

function commitmentsDue(
  { now, state, profile, commitments, followUpsToday }: Facts,
  notBefore: number,
  afterQuietHours: (at: number) => number,
) {
  const tomorrow = nextLocalTime(now, profile.timezone, '08:00');
  return commitments
    .toSorted((a, b) => a.dueAt - b.dueAt)
    .map(({ id, dueAt, expiresAt }, index) => {
      const earliest = Math.max(
        dueAt,
        notBefore,
        state.activeAt + AFTER_TALK_MS,
        followUpsToday + index < state.maxPerDay ? 0 : tomorrow,
      );
      const at = afterQuietHours(earliest);
      return { kind: 'commitment' as const, id, at: state.maxPerDay > 0 && at < expiresAt ? at : undefined };
    });
}
