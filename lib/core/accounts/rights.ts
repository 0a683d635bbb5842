import { z } from 'zod';

/** The trust levels, from lowest to highest. At `confirm` the agent drafts and the owner approves. */
export const Level = z.enum(['off', 'read', 'confirm', 'auto']);
export type Level = z.infer<typeof Level>;

const Names = z.array(z.string().min(1).max(200)).max(200);

/**
 * The tools that an agent may use. The lists name a tool, or a connector's tool as `ID/TOOL`. A name may end in `*`.
 */
export const ToolPolicy = z.strictObject({
  profile: z.enum(['minimal', 'messaging', 'full']),
  allow: Names,
  deny: Names,
});
export type ToolPolicy = z.infer<typeof ToolPolicy>;

const PROFILES = ToolPolicy.shape.profile.options;

/** What the owner's policy needs to know of a tool. */
export interface Profiled {
  name: string;
  profile?: 'minimal' | 'messaging';
  gateway?: boolean;
  /** For a tool that the owner added: the gateway through which it is called. */
  through?: string;
}

interface Rights {
  tools?: Partial<ToolPolicy>;
  levels?: Record<string, Level>;
}

export function toolPolicyOf({ tools }: Rights): ToolPolicy {
  return { profile: 'full', allow: [], deny: [], ...tools };
}

const matches = (patterns: string[], name: string) =>
  patterns.some((pattern) =>
    pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern,
  );

/** `deny` wins. Allowing an added tool allows the gateways, and allowing its gateway allows an added tool. */
export function mayUse(agent: Rights, { name, profile: narrowest, gateway, through }: Profiled): boolean {
  const { profile, allow, deny } = toolPolicyOf(agent);
  const inProfile = PROFILES.indexOf(profile) >= PROFILES.indexOf(narrowest ?? 'full');
  const isGatewayToAllowed = gateway === true && allow.some((pattern) => pattern.includes('/'));
  const isBehindAllowedGateway = through !== undefined && matches(allow, through);
  return (
    !matches(deny, name) &&
    (inProfile || matches(allow, name) || isGatewayToAllowed || isBehindAllowedGateway)
  );
}

/** A capability of the form `KIND:ID` is for something that the owner added, such as a connector. */
export function isAdded(capability: string): boolean {
  return capability.includes(':');
}

/** A capability that the owner added starts at `confirm`, and any other at `auto`. */
export function levelOf({ levels }: Rights, capability: string): Level {
  return levels?.[capability] ?? (isAdded(capability) ? 'confirm' : 'auto');
}

export function lowest(levels: Level[]): Level {
  return Level.options.find((level) => levels.includes(level)) ?? 'off';
}
