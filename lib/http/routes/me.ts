import { createRoute, z } from '@hono/zod-openapi';
import { readPlan } from '../../core/accounts/plans.ts';
import { isZoneSet, Profile, readProfile } from '../../core/accounts/profile.ts';
import { readAccount } from '../../core/budget/account.ts';
import type { Api, Feature } from '../../core/feature.ts';
import { deleteAccount } from '../../core/lifecycle/delete-account.ts';
import { changeProfile, ProfileChanges } from '../../core/lifecycle/profile-changes.ts';
import type { Settings } from '../../core/runs/settings.ts';
import { Fault } from '../../platform/fault.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';
import { json, jsonBody, problems } from '../api.ts';

const Me = z
  .object({
    id: z.string(),
    ...Profile.shape,
    timezoneIsSet: z.boolean(),
    plan: z.string().nullable().describe('The name of your plan, where the operator has plans'),
    voice: z.boolean().describe('The server transcribes voice notes'),
  })
  .openapi('Me');

async function meOf(
  { user, settings }: { user: UserScope; settings: Settings },
  profile: Promise<Profile>,
): Promise<z.infer<typeof Me>> {
  return {
    id: user.id,
    ...(await profile),
    timezoneIsSet: await isZoneSet(user),
    plan: (await readPlan(user, settings.plans))?.name ?? null,
    voice: ports.transcriber(user) !== undefined,
  };
}

const get = createRoute({
  method: 'get',
  path: '/v1/me',
  summary: 'Get your settings',
  responses: { 200: json('You', Me), ...problems },
});

const patch = createRoute({
  method: 'patch',
  path: '/v1/me',
  summary: 'Change your settings',
  request: { body: jsonBody(ProfileChanges) },
  responses: { 200: json('You', Me), ...problems },
});

const remove = createRoute({
  method: 'delete',
  path: '/v1/me',
  summary: 'Erase your account: every agent, version, index, timer and device',
  responses: { 204: { description: 'Erased' }, ...problems },
});

export function meRoutes(api: Api, features: Feature[]): void {
  api.openapi(remove, async (c) => {
    await deleteAccount(c.var.user, features);
    return c.body(null, 204);
  });

  api.openapi(get, async (c) => c.json(await meOf(c.var, readProfile(c.var.user)), 200));

  api.openapi(patch, async (c) => {
    const { ceilings } = await readAccount(c.var.user, c.var.settings);
    for (const [field, span] of [
      ['dailyBudgetUsd', 'day'],
      ['monthlyBudgetUsd', 'month'],
    ] as const) {
      const ceiling = ceilings[span] ?? Number.POSITIVE_INFINITY;
      if ((c.req.valid('json')[field] ?? 0) > ceiling)
        throw new Fault('invalid_request', `${field}: the operator allows at most ${ceiling}.`, {
          errors: [{ field, code: 'too_big', limit: ceiling }],
        });
    }

    return c.json(await meOf(c.var, changeProfile(c.var.user, features, c.req.valid('json'))), 200);
  });
}
