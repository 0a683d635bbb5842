import { HOUR } from '../../platform/clock.ts';
import type { HealthCheck } from '../../runs/feature.ts';
import { switchesOf } from '../switches.ts';
import { viewIndex } from './index-state.ts';

/** It reads only the table, and never opens the index. */
export const indexHealth: HealthCheck = {
  name: 'index',
  async problem({ user, agent, record }) {
    if (!switchesOf(record.value).index) return undefined;
    const { state, changes } = await viewIndex(user, agent);
    const stuck =
      changes.some(({ value }) => user.clock.now() - value.at > HOUR) &&
      user.clock.now() - (state?.value.updatedAt ?? 0) > HOUR;
    return state?.value.problem ?? (stuck ? 'Changes have waited over an hour to be indexed.' : undefined);
  },
};
