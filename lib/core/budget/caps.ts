import type { HealthCheck } from '../runs/health-check.ts';
import { readAccount } from './account.ts';
import { BACKGROUND_SHARE, type Span, standing } from './tally.ts';
import { tenantStanding } from './tenant.ts';

/** The parameters of the `budget_reached` notice. `own` is the user's cap, and undefined stands for the server's. */
export function capParams(span: Span, own: number | undefined, background: boolean) {
  const cap = own === undefined ? 'server' : 'own';
  return { cap, span, usd: own ?? 0, stops: background && own !== 0 ? 'background' : 'all' };
}

/** The cap as the doctor reports it. */
export function describeCap(span: Span, own: number | undefined, background: boolean): string {
  const cap =
    own === undefined
      ? `the server's spending cap for the ${span}`
      : `your spending cap of $${own} for the ${span}`;
  const until = span === 'day' ? 'tomorrow' : 'next month';
  return background
    ? `Background work has stopped until ${until}, at ${BACKGROUND_SHARE * 100}% of ${cap}. Chat goes on until the cap itself.`
    : `The model cannot be called until ${until}: ${cap} is reached.`;
}

export const budgetHealth: HealthCheck = {
  name: 'budget',
  async watch({ user, settings }) {
    const [{ tally, caps }, tenant] = await Promise.all([
      readAccount(user, settings),
      tenantStanding(user, settings.tenantCaps, true),
    ]);
    const own = standing([tally], caps, true);
    if (own === 'day' || own === 'month') return describeCap(own, caps[own], true);
    return tenant === 'day' || tenant === 'month' ? describeCap(tenant, undefined, true) : undefined;
  },
};
