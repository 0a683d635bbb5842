import type { Agent } from '../../core/accounts/agents.ts';
import { levelOf } from '../../core/accounts/rights.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { inBlobs, type Shelf } from '../skills/index.ts';
import { connectorCapability, listConnectors } from './connector.ts';

/** The skill files of one of an agent's connectors. With an empty `connector`, the files of all its connectors. */
export const pluginSkills = (user: UserScope, agent: string, connector = '') =>
  user.blobs(`agents/${agent}/plugins/${connector && `${connector}/`}`);

/** A shelf for each connector that is not switched off. */
export async function connectorShelves(user: UserScope, agent: Agent): Promise<Shelf[]> {
  return (await listConnectors(user, agent.id))
    .filter(({ value }) => levelOf(agent, connectorCapability(value.id)) !== 'off')
    .map(({ value: { id } }) => inBlobs('plugin', `@plugin/${id}/`, pluginSkills(user, agent.id, id)));
}
