import pMap from 'p-map';
import { agentIdsOf } from '../../core/accounts/agents.ts';
import { isEnrolled, MEMBERS, MemberRecord } from '../../core/accounts/directory.ts';
import { isSuspended } from '../../core/accounts/suspension.ts';
import { readAccount, spendingOf } from '../../core/budget/account.ts';
import { totalsOf, usageIn } from '../../core/budget/totals.ts';
import type { Api, Feature } from '../../core/feature.ts';
import { inspectUser } from '../../core/health/inspect.ts';
import { administer, assertPlan, expel } from '../../core/lifecycle/administer.ts';
import type { Settings } from '../../core/runs/settings.ts';
import { bearerIn, limitBody } from '../../http/guards.ts';
import { type PageQuery, pageOfRecords } from '../../http/paging.ts';
import { Fault } from '../../platform/fault.ts';
import type { Platform } from '../../platform/platform.ts';
import { tenantRecords, type UserScope, userScope } from '../../platform/user-scope.ts';
import { assertAdminKey } from './key.ts';
import { ROUTES } from './schemas.ts';

const CONCURRENCY = 16;

/** No user's token opens these routes, and the admin key opens no other. */
export function addPublicRoutes(api: Api, platform: Platform, settings: Settings, features: Feature[]): void {
  api.openAPIRegistry.registerComponent('securitySchemes', 'adminKey', { type: 'http', scheme: 'bearer' });
  api.use('/admin/*', limitBody, async (c, next) => {
    await assertAdminKey(platform.secrets, bearerIn(c));
    await next();
    c.res.headers.set('cache-control', 'no-store');
    if (c.req.method !== 'GET')
      platform.log('info', 'admin.changed', { method: c.req.method, path: c.req.path, status: c.res.status });
  });

  const view = async (user: UserScope) => {
    const [account, suspended] = await Promise.all([readAccount(user, settings), isSuspended(user)]);
    return { id: user.id, plan: account.plan?.name ?? null, suspended, ...spendingOf(account) };
  };
  const known = async ({ user: id }: { user: string }) => {
    const user = userScope(platform, id);
    if (
      (await isEnrolled(user)) ||
      (await agentIdsOf(user)).length > 0 ||
      (await platform.identity.pool?.find(id))?.id === id
    )
      return user;
    throw new Fault('not_found', `There is no user "${id}".`);
  };
  const eachUser = async <T>(query: PageQuery, describe: (user: UserScope) => Promise<T>) => {
    const page = await pageOfRecords({ records: tenantRecords(platform) }, MemberRecord, MEMBERS, query);
    return {
      ...page,
      items: await pMap(page.items, ({ id }) => describe(userScope(platform, id)), {
        concurrency: CONCURRENCY,
      }),
    };
  };

  api.openapi(ROUTES.plans, (c) => c.json({ items: settings.plans, nextCursor: null }, 200));
  api.openapi(ROUTES.list, async (c) => c.json(await eachUser(c.req.valid('query'), view), 200));
  api.openapi(ROUTES.get, async (c) => c.json(await view(await known(c.req.valid('param'))), 200));
  api.openapi(ROUTES.inspect, async (c) =>
    c.json(await inspectUser(await known(c.req.valid('param')), features, settings), 200),
  );

  api.openapi(ROUTES.invite, async (c) => {
    const [{ pool }, { email, plan }] = [platform.identity, c.req.valid('json')];
    if (!pool)
      throw new Fault(
        'switched_off',
        'This server has no pool of its own. Add the user at your issuer, and set their plan with PATCH.',
      );
    assertPlan(settings.plans, plan);
    const user = userScope(platform, (await pool.add(email)).id);
    await administer(user, settings.plans, { plan });
    return c.json(await view(user), 201);
  });

  api.openapi(ROUTES.change, async (c) => {
    const user = userScope(platform, c.req.valid('param').user);
    await administer(user, settings.plans, c.req.valid('json'));
    return c.json(await view(user), 200);
  });

  api.openapi(ROUTES.remove, async (c) => {
    await expel(await known(c.req.valid('param')), features);
    return c.body(null, 204);
  });

  api.openapi(ROUTES.usage, async (c) => {
    const rows = await usageIn(await known(c.req.valid('param')), c.req.valid('query').month);
    return c.json({ totals: totalsOf(rows), rows }, 200);
  });

  api.openapi(ROUTES.totals, async (c) => {
    const query = c.req.valid('query');
    return c.json(
      await eachUser(query, async (user) => ({
        user: user.id,
        ...totalsOf(await usageIn(user, query.month)),
      })),
      200,
    );
  });
}
