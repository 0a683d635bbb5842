import type { Feature } from '../../runs/feature.ts';
import { callTool } from './call-tool.ts';
import { listConnectors } from './connector.ts';
import { findTools } from './find-tools.ts';
import { closeSessions } from './run-sessions.ts';

/** Remote MCP servers. We make the calls, so that the gate and the journal see each one. */
export const connectors: Feature = {
  name: 'connectors',
  // However many tools the connectors have, the prompt holds these two.
  tools: [findTools, callTool],

  async onWake({ user, agent, kind }) {
    if (kind.offers && !kind.offers(callTool)) return undefined;
    const all = await listConnectors(user, agent);
    return {
      briefing: [
        {
          title: 'Connected services',
          lines: all.map(({ value }) => [
            value.id,
            value.problem ? 'it was not working when last checked' : '',
          ]),
        },
      ],
    };
  },

  async afterRun({ signal }) {
    await closeSessions(signal);
    return undefined;
  },
};
