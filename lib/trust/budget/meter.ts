import { isSuspended, SUSPENDED } from '../../accounts/suspension.ts';
import { post } from '../../inbox/parcels.ts';
import type { Model, ModelResult } from '../../model/model.ts';
import { costOf } from '../../model/prices.ts';
import { addCall, NO_TOKENS, NO_USAGE, promptTokens, type Tokens } from '../../model/usage.ts';
import { pause } from '../../platform/clock.ts';
import { errorFields } from '../../platform/log.ts';
import { put } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import type { HealthCheck, Meter, Spender } from '../../runs/feature.ts';
import { MAIN_SESSION } from '../../runs/sessions.ts';
import type { Settings } from '../../runs/settings.ts';
import { type Account, readAccount, USAGE, UsageRecord } from './account.ts';
import { BACKGROUND_SHARE, charged, HOLD_MS, type Span, standing, THIS_PROCESS } from './tally.ts';
import { chargeTenant, hasCap, reserveForTenant, tenantStanding } from './tenant.ts';
import { mostFor } from './worst-case.ts';

const MAX_WAIT_MS = 1000;
const MAX_TOLD = 8;

/** Sets money aside before each call, and books what it cost after. A call waits while others' reservations are in its way. */
export function meterOf(model: Model, settings: Settings): Meter {
  return (spender) => async (request, options) => {
    const id = spender.user.newId();
    const most = mostFor(request, settings);
    for (let waitMs = 20; ; waitMs = Math.min(2 * waitMs, MAX_WAIT_MS)) {
      const outcome = await reserve(spender, settings, id, most);
      options.onMetered?.();
      if (outcome === 'reserved') break;
      if (outcome !== 'busy') return outcome;
      await pause(waitMs * (0.5 + Math.random()), options.signal);
      if (options.signal.aborted) return { kind: 'aborted', tokens: NO_TOKENS };
    }
    const startedAt = performance.now();
    const elapsed = () => Math.round(performance.now() - startedAt);
    let firstTokenMs: number | undefined;
    const onText = (text: string) => {
      firstTokenMs ??= elapsed();
      options.onText(text);
    };
    const result = await model(request, { ...options, onText });
    const usd = costOf(result.tokens, settings.prices[request.model]);
    const { user, agent } = spender;
    const kind = options.purpose ?? spender.kind;
    const code = result.kind === 'error' ? result.error.kind : undefined;
    const figures = {
      ...result.tokens,
      promptTokens: promptTokens(result.tokens),
      costUsd: usd,
      firstTokenMs,
      ms: elapsed(),
    };
    user.log(code ? 'warn' : 'info', 'model.called', {
      run: options.run,
      agent,
      kind,
      model: request.model,
      code,
      ...figures,
    });
    // The reply is paid for, and must not be lost with the booking.
    await book({ ...spender, kind }, settings, id, result.tokens, usd).catch((error: unknown) =>
      spender.user.log('error', 'spending.unbooked', { costUsd: usd, ...errorFields(error) }),
    );
    return result;
  };
}

function reserve(
  spender: Spender,
  settings: Settings,
  id: string,
  most: number,
): Promise<'reserved' | 'busy' | ModelResult> {
  const { user, background } = spender;
  const { tenantCaps } = settings;
  return untilUncontended<'reserved' | 'busy' | ModelResult>(async () => {
    const [account, suspended] = await Promise.all([readAccount(user, settings), isSuspended(user)]);
    if (suspended)
      return { kind: 'error', error: { kind: 'over_budget', message: SUSPENDED }, tokens: NO_TOKENS };
    const { tally } = account;
    const usd = Math.max(most, tally.lastUsd);
    const own = standing([tally], account.caps, background);
    const found = own === 'free' ? await reserveForTenant(user, tenantCaps, { id, usd, background }) : own;
    if (found === 'busy') return found;
    if (found !== 'free') return refuse(spender, account, found, own === 'free');
    const hold = { usd, until: user.clock.now() + HOLD_MS, process: THIS_PROCESS };
    const reservation = account.save({ ...tally, holds: { ...tally.holds, [id]: hold } });
    if ((await user.records.commit([reservation], { transient: true })).ok) return 'reserved';
    if (hasCap(tenantCaps)) await chargeTenant(user, id, 0);
    return CONTENDED;
  });
}

async function refuse(
  { user, agent, background }: Spender,
  account: Account,
  span: Span,
  isTenants: boolean,
): Promise<ModelResult | typeof CONTENDED> {
  const { tally, caps } = account;
  const message = describeCap(span, isTenants ? undefined : caps[span], background);
  const mark = [isTenants, tally[span].period, caps[span]].join();
  if (!tally.told.includes(mark)) {
    const notice = post(user, {
      agent,
      session: MAIN_SESSION,
      kind: 'notice',
      text: message,
      trust: 'trusted',
      wanted: !background,
    });
    if (
      !(
        await user.records.commit([
          account.save({ ...tally, told: [...tally.told, mark].slice(-MAX_TOLD) }),
          notice,
        ])
      ).ok
    )
      return CONTENDED;
  }
  user.log('warn', 'spending.refused', { span, tenant: isTenants, background });
  return { kind: 'error', error: { kind: 'over_budget', message }, tokens: NO_TOKENS };
}

function describeCap(span: Span, own: number | undefined, background: boolean): string {
  const cap =
    own === undefined
      ? `the server's spending cap for the ${span}`
      : `your spending cap of $${own} for the ${span}`;
  const until = span === 'day' ? 'tomorrow' : 'next month';
  return background
    ? `Background work has stopped until ${until}, at ${BACKGROUND_SHARE * 100}% of ${cap}. Chat goes on until the cap itself.`
    : `The model cannot be called until ${until}: ${cap} is reached.`;
}

async function book(
  { user, agent, kind }: Spender,
  settings: Settings,
  id: string,
  tokens: Tokens,
  usd: number,
): Promise<void> {
  const own = untilUncontended(async () => {
    const { date, tally, save } = await readAccount(user, settings);
    const key = `${USAGE}${date}/${agent}/${kind}`;
    // The tally's condition covers this row too.
    const usage = addCall((await user.records.get(UsageRecord, key))?.value ?? NO_USAGE, tokens, usd);
    return (
      (
        await user.records.commit([
          save(charged(tally, id, usd)),
          put(UsageRecord, key, { date, agent, kind, ...usage }),
        ])
      ).ok || CONTENDED
    );
  });
  await Promise.all([own, hasCap(settings.tenantCaps) && chargeTenant(user, id, usd)]);
}

export const budgetHealth: HealthCheck = {
  name: 'budget',
  async problem({ user, settings }) {
    const [{ tally, caps }, tenant] = await Promise.all([
      readAccount(user, settings),
      tenantStanding(user, settings.tenantCaps, true),
    ]);
    const own = standing([tally], caps, true);
    if (own === 'day' || own === 'month') return describeCap(own, caps[own], true);
    return tenant === 'day' || tenant === 'month' ? describeCap(tenant, undefined, true) : undefined;
  },
};
