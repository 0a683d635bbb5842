// Checks the variables that it is given as JSON, and prints what is wrong with them as JSON.
import { FEATURES } from './app.ts';
import { doubtsAbout } from './core/health/unknown-names.ts';
import { readSettings } from './core/runs/settings.ts';
import type { Environment } from './platform/environment.ts';
import { messageOf } from './platform/fault.ts';
import { readOperatorProfile } from './platform/operator-profile.ts';

const variables: Environment = JSON.parse(process.argv[2] ?? '{}');
try {
  const settings = readSettings(variables, FEATURES);
  readOperatorProfile(variables);
  const bare = FEATURES.flatMap(({ secrets = [] }) => secrets).find(({ variable }) => variables[variable]);
  if (bare)
    throw new Error(`${bare.variable} is a secret. Put it in Secrets Manager, and name that in "secrets".`);
  console.log(JSON.stringify({ warnings: doubtsAbout(settings, FEATURES) }));
} catch (error) {
  console.log(JSON.stringify({ problem: messageOf(error), warnings: [] }));
}
