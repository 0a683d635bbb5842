import type { Environment } from '../platform/environment.ts';
import { Refused } from './client.ts';

/** A secret is read from the environment, because a command line is seen by other processes and kept in history. */
export function secretIn(environment: Environment, variable: string, flag: string): string {
  const secret = environment[variable];
  // The name is not repeated: it may be the secret itself, given by mistake.
  if (!secret) throw new Refused(`${flag} takes the name of a variable, and that one is not set.`);
  return secret;
}
