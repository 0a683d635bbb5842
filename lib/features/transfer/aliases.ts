import { createRoute, z } from '@hono/zod-openapi';
import { whileFree } from '../../core/accounts/agents.ts';
import type { Api } from '../../core/feature.ts';
import { arrive, type Carrier } from '../../core/lifecycle/carrier.ts';
import type { AgentContext } from '../../core/runs/contexts.ts';
import { Alias, Aliases, AliasesRecord, aliasesKey, aliasProblem } from '../../core/workspace/aliases.ts';
import { AgentParams, json, jsonBody, openWorkspace, problems } from '../../http/api.ts';
import { addCarrierRoutes } from '../../http/carrier-routes.ts';
import { Fault } from '../../platform/fault.ts';
import { derivedId } from '../../platform/ids.ts';
import { put, unchanged } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';

const stored = ({ user, agent }: AgentContext) => user.records.get(AliasesRecord, aliasesKey(agent));

function checked(paths: string[]): string[] {
  const problem = aliasProblem(paths);
  if (problem) throw new Fault('invalid_request', problem);
  return paths.toSorted();
}

const aliasCarrier: Carrier<{ path: string }> = {
  shape: z.object({ path: Alias }),

  async *all(place, after = '') {
    for (const path of (await stored(place))?.value ?? [])
      if (path > after) yield { position: path, item: { path } };
  },

  take: (place, { path }, options) =>
    arrive(place, options, async () => {
      const here = await stored(place);
      const paths = checked([...new Set([...(here?.value ?? []), path])]);
      return {
        id: `alias/${derivedId(path)}`,
        here: here?.value.find((one) => one === path),
        incoming: path,
        writes: async () => [put(AliasesRecord, aliasesKey(place.agent), paths, { expect: unchanged(here) })],
      };
    }),
};

const AliasList = z.strictObject({ paths: Aliases });
const PATH = '/v1/agents/{agent}/aliases';
const responses = { 200: json('The paths, besides those that every agent has', AliasList), ...problems };

const get = createRoute({
  method: 'get',
  path: PATH,
  summary: 'List the absolute paths that also mean the workspace',
  request: { params: AgentParams },
  responses,
});

const replace = createRoute({
  method: 'put',
  path: PATH,
  summary: 'Set the absolute paths that also mean the workspace',
  request: { params: AgentParams, body: jsonBody(AliasList) },
  responses,
});

export function addAliasRoutes(api: Api): void {
  addCarrierRoutes(api, 'aliases', aliasCarrier);

  api.openapi(get, async (c) => {
    const workspace = await openWorkspace(c.var.user, c.req.valid('param'));
    return c.json({ paths: (await stored(workspace))?.value ?? [] }, 200);
  });

  api.openapi(replace, async (c) => {
    const { user, agent } = await openWorkspace(c.var.user, c.req.valid('param'));
    const paths = checked([...new Set(c.req.valid('json').paths)]);
    const write = put(AliasesRecord, aliasesKey(agent), paths);
    await untilUncontended(
      async () => (await user.records.commit([await whileFree(user, agent), write])).ok || CONTENDED,
    );
    return c.json({ paths }, 200);
  });
}
