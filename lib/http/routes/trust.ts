import { createRoute, z } from '@hono/zod-openapi';
import { type Agent, requireAgent, updateAgent } from '../../core/accounts/agents.ts';
import { Level, levelOf, ToolPolicy, toolPolicyOf } from '../../core/accounts/rights.ts';
import type { Api, Feature } from '../../core/feature.ts';
import { Action, ActionRecord, actionsOf } from '../../core/gate/audit.ts';
import { changeWaivers, WaiverChanges } from '../../core/gate/waivers.ts';
import { readStreaks, SUGGEST_AFTER } from '../../core/questions/track-record.ts';
import { vouchFor } from '../../core/workspace/owner-changes.ts';
import { iso } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { AgentParams, Instant, json, jsonBody, openWorkspace, problems } from '../api.ts';
import { assertTools, capabilitiesOf } from '../known-rights.ts';
import { mapPage, pageOf, pageOfRecords, pageQuery } from '../paging.ts';
import { grantRoutes } from './grants.ts';
import { RulingsView, viewRulings } from './rulings-view.ts';

const TrustView = z
  .object({
    tools: ToolPolicy,
    levels: z.record(z.string(), Level),
    suggestions: z.array(z.object({ capability: z.string(), level: Level, approvals: z.number() })),
    rulings: RulingsView,
  })
  .openapi('Trust');
type TrustView = z.infer<typeof TrustView>;

const ActionView = z.object({ ...Action.shape, at: Instant }).openapi('Action');

const AGENT_PATH = '/v1/agents/{agent}';
const params = AgentParams;
const trustResponses = { 200: json('What the agent may do', TrustView), ...problems };

const get = createRoute({
  method: 'get',
  path: `${AGENT_PATH}/trust`,
  summary: "See an agent's tools and trust levels",
  request: { params },
  responses: trustResponses,
});

const patch = createRoute({
  method: 'patch',
  path: `${AGENT_PATH}/trust`,
  summary: 'Change them. This is the only way in which they are raised',
  request: {
    params,
    body: jsonBody(
      z
        .strictObject({
          tools: ToolPolicy.partial(),
          levels: z.record(z.string().max(100), Level),
          waived: WaiverChanges.describe('By the id of a ruling: true if it is to hold no call'),
        })
        .partial(),
    ),
  },
  responses: trustResponses,
});

const vouch = createRoute({
  method: 'post',
  path: `${AGENT_PATH}/trust/files`,
  summary: 'Mark a file as trusted. With `etag`, only if it is still the one that you read',
  request: { params, body: jsonBody(z.strictObject({ path: z.string(), etag: z.string().optional() })) },
  responses: { 204: { description: 'It has no labels now' }, ...problems },
});

const audit = createRoute({
  method: 'get',
  path: `${AGENT_PATH}/audit`,
  summary: 'List what the gate decided, and why',
  request: { params, query: pageQuery() },
  responses: { 200: json('Newest first', pageOf(ActionView)), ...problems },
});

export function trustRoutes(api: Api, features: Feature[]): void {
  levelRoutes(api, features);
  grantRoutes(api, features);
  auditRoute(api);
}

function levelRoutes(api: Api, features: Feature[]): void {
  api.openapi(get, async (c) =>
    c.json(
      await view(features, c.var.user, (await requireAgent(c.var.user, c.req.valid('param').agent)).value),
      200,
    ),
  );

  api.openapi(patch, async (c) => {
    const { agent } = c.req.valid('param');
    const { waived, ...changes } = c.req.valid('json');

    const known = await capabilitiesOf(features, { user: c.var.user, agent });
    const unknown = Object.keys(changes.levels ?? {}).find((capability) => !known.includes(capability));
    if (unknown !== undefined)
      throw new Fault(
        'invalid_request',
        `levels: there is no capability "${unknown}". They are ${known.join(', ')}.`,
      );
    await assertTools(features, { user: c.var.user, agent }, [
      ...(changes.tools?.allow ?? []),
      ...(changes.tools?.deny ?? []),
    ]);

    if (waived) await changeWaivers(c.var.user, agent, waived);
    return c.json(await view(features, c.var.user, await updateAgent(c.var.user, agent, changes)), 200);
  });

  api.openapi(vouch, async (c) => {
    const { path, etag } = c.req.valid('json');
    await vouchFor(
      await openWorkspace(c.var.user, { ...c.req.valid('param'), path }),
      path,
      (found) => etag === undefined || etag.replaceAll('"', '') === found,
    );
    return c.body(null, 204);
  });
}

function auditRoute(api: Api): void {
  api.openapi(audit, async (c) => {
    const { user, agent } = await openWorkspace(c.var.user, c.req.valid('param'));
    const page = await pageOfRecords(user, ActionRecord, actionsOf(agent), {
      ...c.req.valid('query'),
      reverse: true,
    });
    return c.json(
      mapPage(page, (action) => ({ ...action, at: iso(action.at) })),
      200,
    );
  });
}

async function view(features: Feature[], user: UserScope, agent: Agent): Promise<TrustView> {
  const [capabilities, streaks, rulings] = await Promise.all([
    capabilitiesOf(features, { user, agent: agent.id }),
    readStreaks(user, agent.id),
    viewRulings(user, agent.id),
  ]);
  const earned = capabilities.filter(
    (capability) => levelOf(agent, capability) === 'confirm' && (streaks[capability] ?? 0) >= SUGGEST_AFTER,
  );
  return {
    tools: toolPolicyOf(agent),
    levels: Object.fromEntries(capabilities.map((capability) => [capability, levelOf(agent, capability)])),
    suggestions: earned.map((capability) => ({
      capability,
      level: 'auto',
      approvals: streaks[capability] ?? 0,
    })),
    rulings,
  };
}
