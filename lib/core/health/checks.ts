import { iso } from '../../platform/clock.ts';
import type { HealthCheck } from '../runs/health-check.ts';
import { readModelTrouble } from '../runs/model-health.ts';
import type { FeatureSecret } from '../secrets/feature-secret.ts';
import { readPromptFiles } from '../workspace/prompt-files.ts';
import { checkConfiguration, checkModels, checkPrompt } from './setup-checks.ts';
import { checkRuns } from './stuck-runs.ts';

/** The checks on the server and the workspace, which come before those of the features. */
export function setupChecks(secrets: FeatureSecret[]): HealthCheck[] {
  return [
    {
      name: 'configuration',
      examine: { run: (context) => checkConfiguration(context, secrets), healthy: 'The settings are sound.' },
    },
    {
      name: 'model',
      examine: { run: checkModels, healthy: 'The key works for both models.' },
      async watch({ user }) {
        const trouble = await readModelTrouble(user);
        return trouble && `The last run, at ${iso(trouble.at)}, failed with ${trouble.code}.`;
      },
    },
    { name: 'prompt', examine: { run: checkPrompt, healthy: 'Every prompt file fits its budget.' } },
    {
      name: 'storage',
      watch: async ({ workspace }) =>
        (await readPromptFiles(workspace)).find(({ problem }) => problem)?.problem,
    },
  ];
}

export const runsCheck: HealthCheck = {
  name: 'runs',
  examine: { run: checkRuns, healthy: 'No run is stuck.' },
};
