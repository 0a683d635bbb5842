import { isOutage } from '../../platform/fault.ts';
import { errorFields } from '../../platform/log.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { wordsFor } from '../accounts/profile.ts';
import type { Behaviour } from './behaviour.ts';
import type { Contribution } from './contexts.ts';

/**
 * Runs one hook of every feature, all at once. A hook that fails costs the turn a notice and no more,
 * unless the platform is down: then the step is tried again later.
 */
export async function gather(
  user: UserScope,
  features: Behaviour[],
  hook: (feature: Behaviour) => Promise<Contribution | undefined> | undefined,
): Promise<Required<Omit<Contribution, 'summary'>> & Contribution> {
  const all = await Promise.all(
    features.map(async (feature): Promise<Contribution | undefined> => {
      try {
        return await hook(feature);
      } catch (error) {
        if (isOutage(error)) throw error;
        user.log('error', 'hook.failed', { feature: feature.name, ...errorFields(error) });
        return { notices: [(await wordsFor(user)).notice('feature_failed', { feature: feature.name })] };
      }
    }),
  );

  return {
    notes: all.flatMap((one) => one?.notes ?? []),
    briefing: all.flatMap((one) => one?.briefing ?? []),
    approvedCalls: all.flatMap((one) => one?.approvedCalls ?? []),
    notices: all.flatMap((one) => one?.notices ?? []),
    events: all.flatMap((one) => one?.events ?? []),
    writes: all.flatMap((one) => one?.writes ?? []),
    summary: all.find((one) => one?.summary)?.summary,
    changedPromptFiles: all.some((one) => one?.changedPromptFiles),
  };
}
