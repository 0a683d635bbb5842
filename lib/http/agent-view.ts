import { z } from '@hono/zod-openapi';
import { type Agent, AgentId, readSwitches, toStoredSwitches } from '../core/accounts/agents.ts';
import type { Feature } from '../core/feature.ts';
import { iso } from '../platform/clock.ts';
import { Instant } from './api.ts';

const Name = z.string().trim().min(1).max(200);

/**
 * Builds the API's schemas and conversions for an agent. Each feature that has switches adds a field named
 * after the feature.
 */
export function agentView(features: Feature[]) {
  const withSwitches = features.flatMap(({ name, switches }) => (switches ? { name, switches } : []));
  const fieldsOf = (optional: boolean) =>
    Object.fromEntries(
      withSwitches.map(({ name, switches }) => {
        const all = z.strictObject(Object.fromEntries(switches.map((one) => [one, z.boolean()])));
        return [name, optional ? all.partial() : all];
      }),
    );

  const View = z
    .object({
      id: z.string(),
      name: z.string(),
      ...fieldsOf(false),
      createdAt: Instant,
      generation: z.string(),
    })
    .openapi('Agent');
  const Changes = z.strictObject({ name: Name, ...fieldsOf(true) }).partial();

  return {
    View,
    Changes,
    NewAgent: z.strictObject({ id: AgentId, name: Name.optional() }),

    view: (agent: Agent) => ({
      id: agent.id,
      name: agent.name,
      ...Object.fromEntries(
        withSwitches.map(({ name, switches }) => [name, readSwitches(agent, name, switches)]),
      ),
      createdAt: iso(agent.createdAt),
      generation: agent.generation,
    }),

    toChanges({ name, ...fields }: z.infer<typeof Changes>) {
      const given = Object.entries(z.record(z.string(), z.record(z.string(), z.boolean())).parse(fields));
      const stored = given.flatMap(([feature, switches]) =>
        Object.entries(toStoredSwitches(feature, switches)),
      );
      return { name, switches: Object.fromEntries(stored) };
    },
  };
}
