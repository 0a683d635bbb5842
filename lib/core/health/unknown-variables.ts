import { diffChars } from 'diff';
import { z } from 'zod';
import { PLATFORM_VARIABLES } from '../../platform/variable-names.ts';
import { SandboxCap } from '../budget/sandbox-time.ts';
import { Variables } from '../runs/settings.ts';
import type { FeatureSecret } from '../secrets/feature-secret.ts';

export interface Configurable {
  settings?: z.ZodType;
  secrets?: FeatureSecret[];
}

export function knownVariables(features: Configurable[]): string[] {
  const schemas = [Variables, SandboxCap, ...features.flatMap(({ settings }) => settings ?? [])];
  return [
    ...PLATFORM_VARIABLES,
    ...schemas.flatMap((schema) =>
      Object.keys(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }).properties ?? {}),
    ),
    ...features.flatMap(({ secrets = [] }) =>
      secrets.flatMap(({ variable, idVariable }) => [variable, idVariable]),
    ),
  ];
}

/** A warning for each name that looks like one of ours and is not, with the nearest that is. */
export function unknownVariables(names: string[], features: Configurable[]): string[] {
  const known = knownVariables(features);
  const distance = (one: string, other: string) =>
    diffChars(one.toUpperCase(), other).reduce(
      (sum, { added, removed, count }) => sum + (added || removed ? count : 0),
      0,
    );
  return names
    .filter((name) => /^WAKEFUL+_/i.test(name) && !known.includes(name))
    .map((name) => {
      const [nearest] = known.map((one) => ({ one, far: distance(name, one) })).sort((a, b) => a.far - b.far);
      return `${name} is not a setting, and has no effect. The nearest is ${nearest?.one}.`;
    });
}
