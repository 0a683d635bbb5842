import { z } from 'zod';

/** From least to most. At `confirm` the agent drafts and the owner approves. */
export const Level = z.enum(['off', 'read', 'confirm', 'auto']);
export type Level = z.infer<typeof Level>;

/** Each connector is one more, as `connector:ID`. */
export const CAPABILITIES = ['files', 'delete', 'instructions', 'tasks', 'schedules', 'web', 'shell'];

export const connectorCapability = (id: string) => `connector:${id}`;

const Names = z.array(z.string().min(1).max(200)).max(200);

/** A name is a tool's, or a connector's tool as `ID/TOOL`. It may end in `*`. */
export const ToolPolicy = z.strictObject({
  profile: z.enum(['minimal', 'messaging', 'full']),
  allow: Names,
  deny: Names,
});
export type ToolPolicy = z.infer<typeof ToolPolicy>;

const MINIMAL = ['read', 'ls', 'memory_search', 'memory_get', 'sessions_search'];
const PROFILES = {
  minimal: MINIMAL,
  messaging: [...MINIMAL, 'message', 'cron', 'task', 'settle', 'settings', 'restrict'],
  full: ['*'],
};

interface Rights {
  tools?: ToolPolicy;
  levels?: Record<string, Level>;
}

export function toolPolicyOf({ tools }: Rights): ToolPolicy {
  return tools ?? { profile: 'full', allow: [], deny: [] };
}

const matches = (patterns: string[], name: string) =>
  patterns.some((pattern) =>
    pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern,
  );

/** `deny` wins. Allowing a connector's tool brings the two tools through which it is reached. */
export function mayUse(agent: Rights, name: string): boolean {
  const { profile, allow, deny } = toolPolicyOf(agent);
  const isWayIn = name.startsWith('connector_') && allow.some((pattern) => pattern.includes('/'));
  const isBehind = name.includes('/') && matches(allow, 'connector_call');
  return !matches(deny, name) && (matches([...PROFILES[profile], ...allow], name) || isWayIn || isBehind);
}

/** A connector starts low. */
export function levelOf({ levels }: Rights, capability: string): Level {
  return levels?.[capability] ?? (capability.startsWith(connectorCapability('')) ? 'confirm' : 'auto');
}

export function lowest(levels: Level[]): Level {
  return Level.options.find((level) => levels.includes(level)) ?? 'off';
}
