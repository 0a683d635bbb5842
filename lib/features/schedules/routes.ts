import { createRoute, z } from '@hono/zod-openapi';
import { requireAgent } from '../../core/accounts/agents.ts';
import { localTime } from '../../core/accounts/local-time.ts';
import { readProfile } from '../../core/accounts/profile.ts';
import { occurrenceCosts, scheduleCosts } from '../../core/budget/schedule-costs.ts';
import type { Api, Feature } from '../../core/feature.ts';
import { checkedWatch } from '../../core/gate/watched-read.ts';
import { AgentParams, IdempotencyHeader, json, jsonBody, problems } from '../../http/api.ts';
import { addCarrierRoutes } from '../../http/carrier-routes.ts';
import { mapPage, pageOf, pageOfRecords, pageQuery } from '../../http/paging.ts';
import { derivedId } from '../../platform/ids.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { wordsIn } from '../../text/words.ts';
import { describeLacks, type SurveyContext } from '../requirements/index.ts';
import { scheduleCarrier } from './carrier.ts';
import { changeSchedule, createSchedule, draftOwnChange, draftRemoval } from './edit.ts';
import { ScheduleFields } from './fields.ts';
import { draftRunNow } from './fire.ts';
import { lacksOf } from './lacks.ts';
import { historyOf, liveOf, OccurrenceRecord, type Schedule, ScheduleRecord, spentOf } from './schedule.ts';
import { requireSchedule } from './store.ts';
import { OccurrenceView, ScheduleView, viewOccurrence, viewSchedule } from './view.ts';
import { watchProblems } from './watch-records.ts';

const params = AgentParams.extend({ id: z.string().max(200).openapi({ description: 'Its id or name' }) });
const ALL = '/v1/agents/{agent}/schedules';
const ONE = '/v1/agents/{agent}/schedules/{id}';
const Check = z.object({
  check: z
    .enum(['true', 'false'])
    .optional()
    .openapi({ description: 'Read its scripts, and give `problems`' }),
});
const theSchedule = json('The schedule', ScheduleView);

const list = createRoute({
  method: 'get',
  path: ALL,
  summary: 'List schedules',
  request: {
    params: AgentParams,
    query: pageQuery().extend({
      spent: z
        .enum(['true', 'false'])
        .optional()
        .openapi({ description: 'Only, or none of, the one-offs that have run' }),
      ...Check.shape,
    }),
  },
  responses: { 200: json('By id', pageOf(ScheduleView)), ...problems },
});

const create = createRoute({
  method: 'post',
  path: ALL,
  summary: 'Create a schedule, with a `message` or a `reminder`',
  request: {
    params: AgentParams,
    headers: IdempotencyHeader,
    body: jsonBody(ScheduleFields.required({ schedule: true })),
  },
  responses: { 201: json('The schedule, armed', ScheduleView), ...problems },
});

const get = createRoute({
  method: 'get',
  path: ONE,
  summary: 'Get a schedule',
  request: { params, query: Check },
  responses: { 200: theSchedule, ...problems },
});

const patch = createRoute({
  method: 'patch',
  path: ONE,
  summary: 'Change, pause or resume a schedule',
  request: { params, body: jsonBody(ScheduleFields) },
  responses: { 200: theSchedule, ...problems },
});

const remove = createRoute({
  method: 'delete',
  path: ONE,
  summary: 'Remove a schedule',
  request: { params },
  responses: { 204: { description: 'Removed' }, ...problems },
});

const run = createRoute({
  method: 'post',
  path: `${ONE}/run`,
  summary: 'Run it now, leaving its series as it is',
  request: { params },
  responses: { 202: theSchedule, ...problems },
});

const history = createRoute({
  method: 'get',
  path: `${ONE}/runs`,
  summary: 'List what became of each occurrence',
  request: { params, query: pageQuery() },
  responses: { 200: json('Newest first', pageOf(OccurrenceView)), ...problems },
});

/** Returns a function that shows a schedule in the user's zone and language. Throws if the agent does not exist. */
async function viewer(user: UserScope, agent: string): Promise<(schedule: Schedule) => ScheduleView> {
  const [profile] = await Promise.all([readProfile(user), requireAgent(user, agent)]);
  const audience = { words: wordsIn(profile), zone: profile.timezone, now: user.clock.now() };
  const costs = await scheduleCosts(user, agent, localTime(audience.now, audience.zone).date);
  return (schedule) => viewSchedule(schedule, audience, costs.get(schedule.id) ?? 0);
}

async function withProblems(
  context: SurveyContext,
  agent: string,
  schedules: Schedule[],
  views: ScheduleView[],
): Promise<ScheduleView[]> {
  const lacks = await lacksOf(context, (await requireAgent(context.user, agent)).value, schedules);
  const unread = await Promise.all(schedules.map((schedule) => watchProblems(context.user, schedule)));
  return views.map((view, index) => ({
    ...view,
    problems: [...describeLacks(lacks[index] ?? []), ...(unread[index] ?? [])],
  }));
}

export function addRoutes(api: Api, features: Feature[]): void {
  addCarrierRoutes(api, 'schedules', scheduleCarrier);

  api.openapi(list, async (c) => {
    const { agent } = c.req.valid('param');
    const { spent, check, ...query } = c.req.valid('query');
    const view = await viewer(c.var.user, agent);
    const prefixes = [
      ...(spent === 'true' ? [] : [liveOf(agent)]),
      ...(spent === 'false' ? [] : [spentOf(agent)]),
    ];
    const page = await pageOfRecords(c.var.user, ScheduleRecord, prefixes, query);
    const views = page.items.map(view);
    const items =
      check === 'true' ? await withProblems({ user: c.var.user, features }, agent, page.items, views) : views;
    return c.json({ ...page, items }, 200);
  });

  api.openapi(create, async (c) => {
    const { user } = c.var;
    const { agent } = c.req.valid('param');
    const view = await viewer(user, agent);
    const { watch } = c.req.valid('json');
    if (watch) await checkedWatch({ user, agent, features, settings: c.var.settings }, watch);
    const id = `sch_${derivedId(user.id, agent, c.req.valid('header')['idempotency-key'] ?? user.newId()).slice(0, 12)}`;
    return c.json(view(await createSchedule(user, agent, id, c.req.valid('json'))), 201);
  });

  api.openapi(get, async (c) => {
    const { agent, id } = c.req.valid('param');
    const view = await viewer(c.var.user, agent);
    const { value } = await requireSchedule(c.var.user, agent, id);
    const [checked] =
      c.req.valid('query').check === 'true'
        ? await withProblems({ user: c.var.user, features }, agent, [value], [view(value)])
        : [];
    return c.json(checked ?? view(value), 200);
  });

  api.openapi(patch, async (c) => {
    const { user } = c.var;
    const { agent, id } = c.req.valid('param');
    const view = await viewer(user, agent);
    const { watch } = c.req.valid('json');
    if (watch) await checkedWatch({ user, agent, features, settings: c.var.settings }, watch);
    return c.json(
      view(
        await changeSchedule(user, agent, id, (stored) => draftOwnChange(user, stored, c.req.valid('json'))),
      ),
      200,
    );
  });

  api.openapi(remove, async (c) => {
    const { user } = c.var;
    const { agent, id } = c.req.valid('param');
    await changeSchedule(user, agent, id, (stored) => draftRemoval(user, stored));
    return c.body(null, 204);
  });

  api.openapi(run, async (c) => {
    const { user } = c.var;
    const { agent, id } = c.req.valid('param');
    const view = await viewer(user, agent);
    return c.json(view(await changeSchedule(user, agent, id, (stored) => draftRunNow(user, stored))), 202);
  });

  api.openapi(history, async (c) => {
    const { agent, id } = c.req.valid('param');
    const { value } = await requireSchedule(c.var.user, agent, id);
    const page = await pageOfRecords(c.var.user, OccurrenceRecord, historyOf(agent, value.id), {
      ...c.req.valid('query'),
      reverse: true,
    });
    const costs = await occurrenceCosts(
      c.var.user,
      value,
      page.items.map(({ number }) => number),
    );
    return c.json(
      mapPage(page, (one) => viewOccurrence(one, costs.get(one.number) ?? 0)),
      200,
    );
  });
}
