import { z } from 'zod';
import { DAY, HOUR } from '../../platform/clock.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, remove, unchanged, type Write } from '../../platform/record-type.ts';
import { type DueHandler, whenDue } from '../../platform/sweep.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { findAgent } from '../accounts/agents.ts';
import { ownedBy } from '../workspace/owned-by.ts';
import type { Behaviour } from './behaviour.ts';
import { putChanged } from './changes.ts';

const KEPT_MS = 30 * DAY;

/**
 * Work that a fast clock caused to be done at most this early counts as done, and is not repeated at the right time.
 */
export const NEAR_ENOUGH_MS = 12 * HOUR;

/**
 * Says that an agent has given something up as too late. That leaves no row in the due index, so this one
 * stands in for it, in case it was the clock that was wrong.
 */
export const LapseRecord = recordType('lapse', z.object({ agent: z.string() }), BOOKKEEPING);

export function putLapse(user: UserScope, agent: string): Write {
  return put(LapseRecord, `${ownedBy(agent)}lapse`, { agent }, { dueAt: user.clock.now() + KEPT_MS });
}

/** When the clock is set back, lets the features take up again what an agent gave up but is still to come. */
export function undoLapses(features: Behaviour[]): DueHandler {
  return whenDue(
    LapseRecord,
    async (user, lapse) => void (await user.records.commit([remove(lapse.key, unchanged(lapse))])),
    {
      async onSetback(user, { key, value: { agent } }, setback) {
        if (!(await findAgent(user, agent))) return;
        for (const feature of features) await feature.onClockSetback?.({ user, agent }, setback);
        await user.records.commit([putChanged(user, agent), remove(key)]);
      },
    },
  );
}
