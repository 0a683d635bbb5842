import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { agentIdsOf } from '../accounts/agents.ts';
import type { Behaviour } from '../runs/behaviour.ts';
import type { Diagnosis, HealthCheck } from '../runs/health-check.ts';
import { vaultOf } from '../secrets/vault.ts';

/** All of a user's sealed secrets, each with its state. */
export async function sealedBy(user: UserScope, features: Behaviour[]) {
  const agents = await agentIdsOf(user);
  const all = (await Promise.all(features.map((feature) => feature.sealed?.(user, agents) ?? []))).flat();
  return Promise.all(all.map(async (one) => ({ ...one, state: await vaultOf(user).stateOf(one.text) })));
}

/** Seals with the first data key whatever a later one sealed. It returns how many that was, and what no key opens. */
export async function reseal(
  user: UserScope,
  features: Behaviour[],
): Promise<{ resealed: number; lost: string[] }> {
  const vault = vaultOf(user);
  let resealed = 0;
  return untilUncontended(async () => {
    const all = await sealedBy(user, features);
    for (const { text, replace } of all.filter(({ state }) => state === 'old')) {
      if (!(await user.records.commit([replace(await vault.seal(await vault.open(text)))])).ok)
        return CONTENDED;
      resealed++;
    }
    return { resealed, lost: all.flatMap(({ state, what }) => (state === 'lost' ? what : [])) };
  });
}

export const secretsCheck: HealthCheck = {
  name: 'secrets',
  examine: {
    healthy: 'The data key opens every stored secret.',
    async run({ user, features }, fix) {
      const all = await sealedBy(user, features);
      if (fix) await reseal(user, features);
      return all.flatMap(({ what, remedy, state }): Diagnosis[] => {
        if (state === 'current') return [];
        if (state === 'lost')
          return [
            {
              status: 'error',
              message: `No data key opens ${what}.`,
              advice: `Add the earlier key to WAKEFUL_DATA_KEY, after a comma. If it is lost: ${remedy}`,
            },
          ];
        const message = `An earlier data key seals ${what}.`;
        return [
          fix
            ? { status: 'fixed', message }
            : { status: 'warning', message, advice: 'Run `wakeful doctor --fix`.' },
        ];
      });
    },
  },
};
