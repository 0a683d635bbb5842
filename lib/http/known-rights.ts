import { isAdded } from '../core/accounts/rights.ts';
import type { Feature } from '../core/feature.ts';
import { toolsIn } from '../core/runs/behaviour.ts';
import type { AgentContext } from '../core/runs/contexts.ts';
import { Fault } from '../platform/fault.ts';

/** Every capability for which the owner can set this agent's level. */
export async function capabilitiesOf(features: Feature[], context: AgentContext): Promise<string[]> {
  const added = await Promise.all(
    features.map(async (feature) => (await feature.addedCapabilities?.(context)) ?? []),
  );
  const fixed = features
    .flatMap(({ capabilities = [] }) => capabilities)
    .filter((capability) => !isAdded(capability));
  return [...fixed, ...added.flat()];
}

/** Refuses unknown tool names, because a misspelt rule would do nothing and the owner would not know. */
export async function assertTools(
  features: Feature[],
  context: AgentContext,
  names: string[],
): Promise<void> {
  const added = await Promise.all(
    features.map(async (feature) => (await feature.addedTools?.(context)) ?? []),
  );
  const known = [...toolsIn(features).map(({ name }) => name), ...added.flat()];
  const unknown = names.find((name) => !name.endsWith('*') && !known.includes(name));
  if (unknown !== undefined) throw new Fault('invalid_request', `There is no tool "${unknown}".`);
}
