import { diffChars } from 'diff';
import { z } from 'zod';
import { PLATFORM_VARIABLES } from '../../platform/variable-names.ts';
import { SandboxCap } from '../budget/sandbox-time.ts';
import { type Settings, Variables } from '../runs/settings.ts';
import type { FeatureSecret } from '../secrets/feature-secret.ts';

export interface Configurable {
  settings?: z.ZodType;
  secrets?: FeatureSecret[];
  tools?: { name: string }[];
}

/** A warning for each name in the settings that means nothing, and so is probably mistyped. */
export function doubtsAbout({ variables, plans }: Settings, features: Configurable[]): string[] {
  const known = features.flatMap(({ tools = [] }) => tools.map(({ name }) => name));
  // A pattern or a connector's tool cannot be checked here.
  const isUnknown = (tool: string) => !/[*/]/.test(tool) && !known.includes(tool);
  const ofPlans = plans.flatMap(({ name, tools: { allow = [], deny = [] } = {} }) =>
    [...allow, ...deny]
      .filter(isUnknown)
      .map(
        (tool) =>
          `The plan "${name}" names "${tool}", which is not a tool. The nearest is ${nearestTo(tool, known)}.`,
      ),
  );
  return [...unknownVariables(variables, features), ...ofPlans];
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
  return names
    .filter((name) => /^WAKEFUL+_/i.test(name) && !known.includes(name))
    .map((name) => `${name} is not a setting, and has no effect. The nearest is ${nearestTo(name, known)}.`);
}

function nearestTo(name: string, known: string[]): string | undefined {
  const distanceTo = (other: string) =>
    diffChars(name, other, { ignoreCase: true }).reduce(
      (sum, { added, removed, count }) => sum + (added || removed ? count : 0),
      0,
    );
  return known.toSorted((a, b) => distanceTo(a) - distanceTo(b))[0];
}
