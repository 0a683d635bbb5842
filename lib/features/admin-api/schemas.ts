import { createRoute, z } from '@hono/zod-openapi';
import { Plan } from '../../core/accounts/plans.ts';
import { Facts } from '../../core/accounts/trail.ts';
import { UsageRow } from '../../core/budget/account.ts';
import { Totals } from '../../core/budget/totals.ts';
import { json, jsonBody, problems } from '../../http/api.ts';
import { pageOf, pageQuery } from '../../http/paging.ts';
import { UserId } from '../../platform/tokens.ts';

const Period = z.object({ period: z.string(), costUsd: z.number(), capUsd: z.number().nullable() });

export const User = z
  .object({ id: z.string(), plan: z.string().nullable(), suspended: z.boolean(), day: Period, month: Period })
  .openapi('AdminUser');

const params = z.object({
  user: z.string().pipe(UserId).describe("The `sub` claim of the user's tokens"),
});
const month = z
  .string()
  .regex(/^\d{4}-(0[1-9]|1[0-2])$/, 'must be a month such as 2026-03')
  .describe("A month such as `2026-03`, in each user's own time zone");
const paging = pageQuery().extend({ limit: z.coerce.number().int().min(1).max(100).default(100) });
const security = [{ adminKey: [] }];
const user = { 200: json('The user', User), ...problems };

export const ROUTES = {
  plans: createRoute({
    method: 'get',
    path: '/admin/v1/plans',
    summary: 'List the plans',
    security,
    responses: { 200: json('The first is the default', pageOf(Plan)), ...problems },
  }),
  list: createRoute({
    method: 'get',
    path: '/admin/v1/users',
    summary: 'List the users',
    security,
    request: { query: paging },
    responses: { 200: json('In no order', pageOf(User)), ...problems },
  }),
  invite: createRoute({
    method: 'post',
    path: '/admin/v1/users',
    summary: "Add a user to the stack's own pool, which mails them a password",
    security,
    request: {
      body: jsonBody(z.strictObject({ email: z.email().max(128), plan: Plan.shape.name.optional() })),
    },
    responses: { 201: user[200], ...problems },
  }),
  get: createRoute({
    method: 'get',
    path: '/admin/v1/users/{user}',
    summary: 'Get a user',
    security,
    request: { params },
    responses: user,
  }),
  change: createRoute({
    method: 'patch',
    path: '/admin/v1/users/{user}',
    summary: "Set a user's plan, or suspend them. They need not have signed in yet",
    security,
    request: {
      params,
      body: jsonBody(z.strictObject({ plan: Plan.shape.name.nullable(), suspended: z.boolean() }).partial()),
    },
    responses: user,
  }),
  remove: createRoute({
    method: 'delete',
    path: '/admin/v1/users/{user}',
    summary: 'Erase a user, with all that they have',
    security,
    request: { params },
    responses: { 204: { description: 'Erased' }, ...problems },
  }),
  inspect: createRoute({
    method: 'get',
    path: '/admin/v1/users/{user}/inspection',
    summary: "See a user's schedules, devices, deliveries and failed runs, without their words",
    security,
    request: { params },
    responses: { 200: json('Tables, by name', z.record(z.string(), z.array(Facts))), ...problems },
  }),
  usage: createRoute({
    method: 'get',
    path: '/admin/v1/users/{user}/usage',
    summary: "See a user's usage in a month, by day, agent and kind of run",
    security,
    request: { params, query: z.object({ month }) },
    responses: {
      200: json('The rows and their totals', z.object({ totals: Totals, rows: z.array(UsageRow) })),
      ...problems,
    },
  }),
  totals: createRoute({
    method: 'get',
    path: '/admin/v1/usage',
    summary: "See each user's totals for a month",
    security,
    request: { query: paging.extend({ month }) },
    responses: { 200: json('In no order', pageOf(Totals.extend({ user: z.string() }))), ...problems },
  }),
};
