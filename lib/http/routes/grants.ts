import { createRoute, z } from '@hono/zod-openapi';
import { whileFree } from '../../core/accounts/agents.ts';
import { noteErasure } from '../../core/accounts/erasure-log.ts';
import { readProfile } from '../../core/accounts/profile.ts';
import type { Api, Feature } from '../../core/feature.ts';
import { takesLimit, usesToday } from '../../core/gate/coverage.ts';
import { grantInWords, isPaused } from '../../core/gate/grant-in-words.ts';
import {
  draftGrants,
  Grant,
  type Granted,
  GrantRecord,
  grantsOf,
  isOpen,
  Terms,
} from '../../core/gate/grants.ts';
import {
  digestOf,
  type GrantContext,
  requireScheduleFacts,
  scheduleFacts,
} from '../../core/gate/schedules.ts';
import { iso } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { remove } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { wordsIn } from '../../text/words.ts';
import { AgentParams, Instant, json, jsonBody, openWorkspace, problems } from '../api.ts';
import { assertTools } from '../known-rights.ts';
import { pageOf, pageOfRecords, pageQuery } from '../paging.ts';

const GrantView = z
  .object({
    ...Grant.pick({ id: true, agent: true, tool: true, fixed: true }).shape,
    free: Terms.shape.free.unwrap(),
    allFree: Terms.shape.allFree.unwrap(),
    scheduleId: Terms.shape.scheduleId.unwrap(),
    dailyLimit: Terms.shape.dailyLimit.unwrap(),
    usedToday: z.number().openapi({ description: 'The calls that have counted towards `dailyLimit` today' }),
    paused: z.boolean().openapi({ description: 'It covers nothing, because its schedule has changed' }),
    summary: z.string().openapi({ description: 'The permission in words. Its first line stands alone' }),
    warning: z.string().nullable(),
    createdAt: Instant,
  })
  .openapi('Grant');
type GrantView = z.infer<typeof GrantView>;

const PATH = '/v1/agents/{agent}/grants';
const params = AgentParams;

const list = createRoute({
  method: 'get',
  path: PATH,
  summary: 'List standing permissions',
  request: { params, query: pageQuery() },
  responses: { 200: json('Oldest first', pageOf(GrantView)), ...problems },
});

const post = createRoute({
  method: 'post',
  path: PATH,
  summary: 'Give a standing permission',
  request: { params, body: jsonBody(Terms) },
  responses: { 201: json('The permission', GrantView), ...problems },
});

const revoke = createRoute({
  method: 'delete',
  path: `${PATH}/{id}`,
  summary: 'Revoke a standing permission',
  request: { params: params.extend({ id: z.string().regex(/^\w{1,64}$/, 'is not the id of a permission') }) },
  responses: { 204: { description: 'Revoked' }, ...problems },
});

export function grantRoutes(api: Api, features: Feature[]): void {
  api.openapi(list, async (c) => {
    const { user, agent } = await openWorkspace(c.var.user, c.req.valid('param'));
    const page = await pageOfRecords(user, GrantRecord, grantsOf(agent), c.req.valid('query'));
    return c.json({ ...page, items: await views({ user, agent, features }, page.items) }, 200);
  });

  api.openapi(post, async (c) => {
    const { user, agent } = await openWorkspace(c.var.user, c.req.valid('param'));
    const context = { user, agent, features };
    const granted = await checked(context, c.req.valid('json'));
    const grants = await untilUncontended(async () => {
      const made = await draftGrants(user, agent, [granted]);
      const writes = [await whileFree(user, agent), ...made.map(({ write }) => write)];
      return (await user.records.commit(writes)).ok ? made.map(({ grant }) => grant) : CONTENDED;
    });
    return c.json(GrantView.parse((await views(context, grants))[0]), 201);
  });

  api.openapi(revoke, async (c) => {
    const { agent, id } = c.req.valid('param');
    if (!(await c.var.user.records.get(GrantRecord, grantsOf(agent) + id)))
      throw new Fault('not_found', `There is no standing permission "${id}".`);

    await noteErasure(c.var.user);
    await c.var.user.records.commit([remove(grantsOf(agent) + id)]);
    return c.body(null, 204);
  });
}

/** Refuses terms that would cover nothing, because the owner would not know. */
async function checked(context: GrantContext & { features: Feature[] }, terms: Terms): Promise<Granted> {
  const { features } = context;
  await assertTools(features, context, [terms.tool]);
  if (terms.dailyLimit !== null && !takesLimit(terms.tool))
    throw new Fault('invalid_request', "dailyLimit: only a connector's tool or web_fetch can have one.");

  const named = terms.scheduleId ? await requireScheduleFacts(context, terms.scheduleId) : undefined;
  const scheduleId = named?.id ?? terms.scheduleId;
  const schedule = isOpen(terms) ? named : undefined;
  if (schedule?.trust === 'untrusted')
    throw new Fault('invalid_request', 'scheduleId: its text is from outside, so an argument must be fixed.');
  // With nothing fixed and nothing named, the only thing that can be meant is that all is free.
  const allFree = terms.allFree || (isOpen(terms) && terms.free.length === 0);
  return { ...terms, allFree, scheduleId, trust: 'trusted', scheduleDigest: schedule && digestOf(schedule) };
}

async function views(context: GrantContext, grants: Grant[]): Promise<GrantView[]> {
  const profile = await readProfile(context.user);
  const words = wordsIn(profile);
  return Promise.all(
    grants.map(async (grant) => {
      const schedule = await scheduleFacts(context, grant.scheduleId);
      return GrantView.parse({
        ...grant,
        usedToday: usesToday(grant, context.user.clock.now(), profile.timezone),
        paused: isPaused(grant, schedule),
        summary: grantInWords(grant, schedule, words),
        warning: isOpen(grant) ? words.say('grant.warning') : null,
        createdAt: iso(grant.createdAt),
      });
    }),
  );
}
