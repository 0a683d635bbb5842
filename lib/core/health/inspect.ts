import { iso } from '../../platform/clock.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { agentIdsOf } from '../accounts/agents.ts';
import { readProfile } from '../accounts/profile.ts';
import { isSuspended } from '../accounts/suspension.ts';
import { type Facts, type TrailName, TrailRecord, trailOf } from '../accounts/trail.ts';
import { readAccount } from '../budget/account.ts';
import type { Behaviour } from '../runs/behaviour.ts';
import type { Settings } from '../runs/settings.ts';
import { sealedBy } from './secrets-check.ts';

const MAX_ROWS = 100;

/** What an operator needs in order to support a user, as tables by name. It changes nothing, and shows none of their words. */
export async function inspectUser(
  user: UserScope,
  features: Behaviour[],
  settings: Settings,
): Promise<Record<string, Facts[]>> {
  const [agents, profile, { plan, tally, caps }, suspended] = await Promise.all([
    agentIdsOf(user),
    readProfile(user),
    readAccount(user, settings),
    isSuspended(user),
  ]);
  const { timezone, quietHours, maxMessagesPerDay } = profile;
  const account = {
    ...{ id: user.id, plan: plan?.name, suspended, timezone, maxMessagesPerDay },
    quietHours: quietHours ? `${quietHours.start}-${quietHours.end}` : undefined,
    ...{
      dayUsd: Number(tally.day.usd.toFixed(4)),
      dayCapUsd: caps.day,
      monthUsd: Number(tally.month.usd.toFixed(4)),
      monthCapUsd: caps.month,
    },
  };

  const trail = async (name: TrailName) => {
    const lists = agents.map((agent) =>
      user.records.list(TrailRecord, { prefix: trailOf(agent, name), reverse: true, limit: MAX_ROWS }),
    );
    const latest = (await Promise.all(lists)).flat().sort((a, b) => b.value.at - a.value.at);
    return latest.slice(0, MAX_ROWS).map(({ value: { at, facts } }) => ({ at: iso(at), ...facts }));
  };
  const added = await Promise.all(features.map((feature) => feature.inspect?.(user, agents)));
  const secrets = (await sealedBy(user, features)).filter(({ state }) => state !== 'current');
  return Object.assign({ account: [account] }, ...added, {
    deliveries: await trail('deliveries'),
    failedRuns: await trail('failedRuns'),
    secretsInNeed: secrets.map(({ what, state }) => ({ what, state })),
  });
}
