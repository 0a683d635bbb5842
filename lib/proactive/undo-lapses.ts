import { findAgent } from '../accounts/agents.ts';
import { remove, unchanged } from '../platform/record-type.ts';
import { whenDue } from '../platform/sweep.ts';
import { reopenUnexpired } from './commitments/commitment.ts';
import { callHeartbeat } from './heartbeat/state.ts';
import { LapseRecord } from './lapses.ts';
import { reviveMissed } from './schedules/setback.ts';

/** When the clock is set back, takes up again what an agent gave up but is still to come. */
export const undoLapses = whenDue(
  LapseRecord,
  async (user, lapse) => void (await user.records.commit([remove(lapse.key, unchanged(lapse))])),
  {
    async onSetback(user, { key, value: { agent } }, setback) {
      if (!(await findAgent(user, agent))) return;
      await reviveMissed(user, agent, setback);
      await reopenUnexpired(user, agent);
      await user.records.commit([callHeartbeat(user, agent), remove(key)]);
    },
  },
);
