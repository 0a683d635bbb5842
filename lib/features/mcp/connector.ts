import { z } from 'zod';
import { Trust } from '../../core/workspace/labels.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { Fault } from '../../platform/fault.ts';
import { BOOKKEEPING, topicUnder } from '../../platform/record-policies.ts';
import { recordType, type Stored } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';

export const ConnectorId = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_-]{0,31}$/, 'must be 1 to 32 lower-case letters, digits, "-" or "_"');

/** What the owner says of a tool. An unmarked tool counts as sending, and its output and description are untrusted. */
export const Mark = z.strictObject({
  /** A `draft` changes something at the service, and reaches nobody. */
  effect: z.enum(['read', 'draft', 'send']),
  output: Trust.default('untrusted'),
});
export type Mark = z.infer<typeof Mark>;

/** What the protocol requires of a tool's input schema. */
export const InputSchema = z.looseObject({ type: z.literal('object') });

/** A tool as the server described it when the owner last refreshed the list, so a server cannot change it unseen. */
export const RemoteTool = z.object({
  name: z.string(),
  description: z.string(),
  inputSchema: z.unknown(),
  mark: Mark.nullable(),
  /** Why the tool cannot be called. */
  problem: z.string().optional(),
});
export type RemoteTool = z.infer<typeof RemoteTool>;

export const Connector = z.object({
  id: ConnectorId,
  agent: z.string(),
  /** Only the URL's origin is kept here, because the rest may be a secret. */
  origin: z.string(),
  auth: z.enum(['none', 'bearer', 'oauth']),
  /** Why the connector's tools could not be listed, or why it refused a call. */
  problem: z.string().nullable(),
  /** The problem is that the owner has to sign in, or to give another key. */
  needsSignIn: z.boolean().optional(),
  /** Set for a connector of the tenant's: a digest of its settings, and when its tools were last listed. */
  managed: z.object({ digest: z.string(), listedAt: z.number() }).optional(),
  createdAt: z.number(),
});
export type Connector = z.infer<typeof Connector>;

export const connectorsOf = (agent: string) => `${ownedBy(agent)}connector/`;
export const ConnectorRecord = recordType('connector', Connector, {
  ...BOOKKEEPING,
  changes: topicUnder('rights', connectorsOf),
});

/** Tools are stored apart from the connector, so that a turn which uses no tool does not read them. */
export const ToolsRecord = recordType('connector-tools', z.array(RemoteTool), BOOKKEEPING);
export const toolsKey = (agent: string, id: string) => `${ownedBy(agent)}connector-tools/${id}/list`;

/** A connector's `Secrets`, sealed by the user's vault. */
export const AccessRecord = recordType('connector-access', z.string(), BOOKKEEPING);
export const accessesOf = (agent: string) => `${ownedBy(agent)}connector-access/`;
export const accessKey = (agent: string, id: string) => `${accessesOf(agent)}${id}/sealed`;

export function listConnectors(user: UserScope, agent: string): Promise<Stored<Connector>[]> {
  return user.records.list(ConnectorRecord, { prefix: connectorsOf(agent) });
}

export async function requireConnector(
  user: UserScope,
  agent: string,
  id: string,
): Promise<Stored<Connector>> {
  const found =
    ConnectorId.safeParse(id).success && (await user.records.get(ConnectorRecord, connectorsOf(agent) + id));
  if (!found) throw new Fault('not_found', `There is no connector "${id.slice(0, 100)}".`);
  return found;
}

/** A user can switch a connector of the tenant's off, by its trust level, and cannot otherwise change it. */
export async function assertOwn(user: UserScope, agent: string, id: string): Promise<void> {
  if ((await requireConnector(user, agent, id)).value.managed)
    throw new Fault(
      'illegal_transition',
      `The operator provides the connector "${id}". Only its trust level can be changed.`,
    );
}

export async function toolsOf(user: UserScope, { agent, id }: Connector): Promise<RemoteTool[]> {
  return (await user.records.get(ToolsRecord, toolsKey(agent, id)))?.value ?? [];
}

export const connectorCapability = (id: string) => `connector:${id}`;

/** The tool through which every connector's tools are called. */
export const CALL_TOOL = 'connector_call';
