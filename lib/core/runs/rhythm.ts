import { z } from 'zod';
import type { Lifetime, Lifetimes } from '../../model/cache.ts';
import { cheaperLifetime, Pauses, withPause } from '../../model/pauses.ts';
import type { Price } from '../../model/prices.ts';
import { MINUTE } from '../../platform/clock.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, type Write } from '../../platform/record-type.ts';
import { ownedBy } from '../workspace/owned-by.ts';
import type { Epoch } from './head.ts';
import type { SessionRef } from './keys.ts';
import type { RunKind } from './kinds.ts';
import type { RunOrigin } from './origin.ts';
import type { Work } from './work.ts';

/** The time of the last turn is kept only this exactly, so that a quick exchange writes nothing. */
const PRECISION_MS = MINUTE;

/** Until an agent's own pauses outweigh these, a person is expected back within the hour, and a background run is not. */
const EXPECTED = { chat: { withinHour: 3, longer: 2 }, background: { withinHour: 0, longer: 2 } };

/** When an agent's turns of one kind come. They share a prompt across sessions, and their messages only within one. */
const Rhythm = z.object({ lastTurnAt: z.number(), prompt: Pauses, conversation: Pauses });
export type Rhythm = z.infer<typeof Rhythm>;

export const RhythmRecord = recordType('rhythm', Rhythm, BOOKKEEPING);

/** Runs that have other rules or another model share no cache, so each sort has a rhythm of its own. */
export function rhythmKey({ agent, session }: SessionRef, kind: RunKind, origin: RunOrigin): string {
  const sort = [kind.name, origin.model, origin.replyFrom === session && 'reply'];
  return `${ownedBy(agent)}rhythm/${sort.filter(Boolean).join('.')}`;
}

/**
 * Counts the pause before a turn, and chooses the turn's cache lifetimes. The write has no condition: if two turns
 * begin at once, one pause goes uncounted.
 */
export function lifetimesFor(
  { lease, kind, settings }: Work,
  origin: RunOrigin,
  before: Rhythm | undefined,
): { lifetimes: Lifetimes; writes: Write[] } {
  const now = lease.user.clock.now();
  const price = settings.prices[settings.model];
  const rhythm = rhythmAt(now, before, kind, lease.head.epoch);
  const isNews =
    !before ||
    rhythm.conversation !== before.conversation ||
    Math.abs(now - before.lastTurnAt) >= PRECISION_MS;
  return {
    lifetimes: {
      prompt: cheaperLifetime(rhythm.prompt, price),
      conversation: cheaperLifetime(rhythm.conversation, price),
    },
    writes: isNews ? [put(RhythmRecord, rhythmKey(lease.ref, kind, origin), rhythm)] : [],
  };
}

/** The lifetime that the pauses so far give to the messages of a chat. */
export function chatLifetime(rhythm: Rhythm | undefined, price: Price | undefined): Lifetime {
  return cheaperLifetime(rhythm?.conversation ?? EXPECTED.chat, price);
}

function rhythmAt(
  now: number,
  before: Rhythm | undefined,
  { background }: RunKind,
  epoch: Epoch | null,
): Rhythm {
  const expected = background ? EXPECTED.background : EXPECTED.chat;
  if (!before) return { lastTurnAt: now, prompt: expected, conversation: expected };
  // A new conversation reads nothing of the last one, however soon it comes.
  const idleMs = epoch ? now - epoch.activeAt : Number.POSITIVE_INFINITY;
  return {
    lastTurnAt: now,
    prompt: withPause(before.prompt, now - before.lastTurnAt),
    // Nobody answers a background run in its own session.
    conversation: background ? before.conversation : withPause(before.conversation, idleMs),
  };
}
