import { defineFeature } from '../../core/feature.ts';
import { SHELVES } from '../skills/index.ts';
import { sealedAccess } from './access.ts';
import { callTool } from './call-tool.ts';
import {
  AccessRecord,
  ConnectorRecord,
  connectorCapability,
  listConnectors,
  ToolsRecord,
  toolsOf,
} from './connector.ts';
import { findTools } from './find-tools.ts';
import { ConnectorSettings, syncManaged } from './managed.ts';
import { closeSessions } from './run-sessions.ts';
import { connectorShelves, pluginSkills } from './shelves.ts';
import { CONNECTOR_KEY } from './user-header.ts';

/**
 * Remote MCP servers, which users know as connectors. We make the calls, so that the gate and the journal see
 * each one.
 */
export default defineFeature({
  name: 'mcp',
  dependsOn: ['skills'],
  uses: ['outbound', 'secrets'],
  settings: ConnectorSettings,
  secrets: [
    {
      ...CONNECTOR_KEY,
      ifMissing: (settings) =>
        settings.of(ConnectorSettings).WAKEFUL_CONNECTORS.length > 0
          ? "The tenant's connectors cannot be told which user calls."
          : undefined,
    },
  ],
  sealed: sealedAccess,
  // However many tools the connectors have, the prompt holds these two.
  tools: [findTools, callTool],
  records: [ConnectorRecord, ToolsRecord, AccessRecord],
  provides: [SHELVES.add(connectorShelves)],
  routes: () => import('./routes.ts'),
  commands: () => import('./commands.ts'),
  threadTasks: () => import('./threads.ts'),

  capabilities: [connectorCapability('ID')],
  addedCapabilities: async ({ user, agent }) =>
    (await listConnectors(user, agent)).map(({ value }) => connectorCapability(value.id)),

  async addedTools({ user, agent }) {
    const named = (await listConnectors(user, agent)).map(async ({ value }) =>
      (await toolsOf(user, value)).map(({ name }) => `${value.id}/${name}`),
    );
    return (await Promise.all(named)).flat();
  },

  load: async ({ user, agent, kind }) =>
    kind.offers?.(callTool) === false ? undefined : listConnectors(user, agent),

  async onWake(context, loaded) {
    const connectors =
      loaded && (await syncManaged(context, loaded))
        ? await listConnectors(context.user, context.agent)
        : loaded;
    const lines = connectors?.map(({ value }): [string, string] => [
      value.id,
      value.problem ? 'it was not working when last checked' : '',
    ]);
    return lines && { briefing: [{ title: 'Connected services', lines }] };
  },

  async afterRun({ signal }) {
    await closeSessions(signal);
    return undefined;
  },

  afterDeleteAgent: ({ user, agent }) => pluginSkills(user, agent).purge(''),
});
