import { z } from '@hono/zod-openapi';
import { wordsFor } from '../../core/accounts/profile.ts';
import { Instant } from '../../http/api.ts';
import { iso } from '../../platform/clock.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import type { Words } from '../../text/words.ts';
import { Connector, RemoteTool, toolsOf } from './connector.ts';
import { adviceOn } from './health.ts';

export const ConnectorView = z
  .object({
    ...Connector.shape,
    managed: z.boolean().describe('The operator provides it. Only its trust level can be changed'),
    advice: z.string().nullable().describe("What `problem` means for the user, in the user's language"),
    createdAt: Instant,
  })
  .openapi('Connector');
export const ConnectorDetail = z
  .object({
    ...ConnectorView.shape,
    tools: z.array(RemoteTool.omit({ problem: true })),
    unusableTools: z
      .array(z.object({ ...RemoteTool.omit({ inputSchema: true }).shape, problem: z.string() }))
      .describe('The tools that the server lists and that cannot be called, each with the reason'),
  })
  .openapi('ConnectorDetail');

export const view = (connector: Connector, words: Words) => ({
  ...connector,
  managed: connector.managed !== undefined,
  advice: adviceOn(connector, words),
  createdAt: iso(connector.createdAt),
});

export async function detail(user: UserScope, connector: Connector) {
  const [all, words] = await Promise.all([toolsOf(user, connector), wordsFor(user)]);
  return {
    ...view(connector, words),
    tools: all.filter(({ problem }) => !problem),
    unusableTools: all.flatMap(({ name, description, mark, problem }) =>
      problem ? { name, description, mark, problem } : [],
    ),
  };
}
