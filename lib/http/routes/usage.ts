import { createRoute, z } from '@hono/zod-openapi';
import { readAccount, spendingOf, USAGE, UsageRecord, UsageRow } from '../../core/budget/account.ts';
import { readSandboxTime } from '../../core/budget/sandbox-time.ts';
import type { Api } from '../../core/feature.ts';
import { json, problems } from '../api.ts';
import { pageOf, pageOfRecords, pageQuery } from '../paging.ts';

const Period = z.object({ period: z.string(), costUsd: z.number(), capUsd: z.number().nullable() });

const UsageView = pageOf(UsageRow).extend({
  day: Period,
  month: Period,
  sandbox: z.object({ date: z.string(), seconds: z.number(), capSeconds: z.number() }),
});

const get = createRoute({
  method: 'get',
  path: '/v1/usage',
  summary: 'See tokens and money by day, agent and kind of run',
  request: { query: pageQuery() },
  responses: {
    200: json('The latest day first, with the totals that the caps apply to', UsageView),
    ...problems,
  },
});

export function usageRoutes(api: Api): void {
  api.openapi(get, async (c) => {
    const { user, settings } = c.var;
    const [page, account, sandbox] = await Promise.all([
      pageOfRecords(user, UsageRecord, USAGE, { ...c.req.valid('query'), reverse: true }),
      readAccount(user, settings),
      readSandboxTime(user, settings),
    ]);
    return c.json({ ...page, ...spendingOf(account), sandbox }, 200);
  });
}
