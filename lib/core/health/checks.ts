import { iso } from '../../platform/clock.ts';
import type { HealthCheck } from '../runs/health-check.ts';
import { readModelTrouble } from '../runs/model-health.ts';
import { readPromptFiles } from '../workspace/prompt-files.ts';
import { secretsCheck } from './secrets-check.ts';
import { checkConfiguration, checkModels, checkPrompt } from './setup-checks.ts';
import { checkRuns } from './stuck-runs.ts';
import type { Configurable } from './unknown-names.ts';

/** The checks on the server and the workspace, which come before those of the features. */
export function setupChecks(features: Configurable[]): HealthCheck[] {
  return [
    {
      name: 'configuration',
      examine: {
        run: (context) => checkConfiguration(context, features),
        healthy: 'The settings are sound.',
      },
    },
    {
      name: 'model',
      examine: { run: checkModels, healthy: 'The key works for both models.' },
      async watch({ user }) {
        const trouble = await readModelTrouble(user);
        return trouble && `The last run, at ${iso(trouble.at)}, failed with ${trouble.code}.`;
      },
    },
    secretsCheck,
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
