// Prints what is wrong with the variables that it is given as JSON, if anything is.
import { FEATURES } from './app.ts';
import { readSettings } from './core/runs/settings.ts';
import type { Environment } from './platform/environment.ts';
import { messageOf } from './platform/fault.ts';

try {
  const variables: Environment = JSON.parse(process.argv[2] ?? '{}');
  readSettings(variables, FEATURES);
  for (const { variable } of FEATURES.flatMap(({ secrets = [] }) => secrets))
    if (variables[variable])
      console.log(`${variable} is a secret. Put it in Secrets Manager, and name that in "secrets".`);
} catch (error) {
  console.log(messageOf(error));
}
