import type { Model, ModelError, ModelResult } from '../../model/model.ts';
import { costOf } from '../../model/prices.ts';
import { NO_TOKENS, promptTokens } from '../../model/usage.ts';
import { awaitedLater } from '../../platform/awaited-later.ts';
import { pause, SECOND } from '../../platform/clock.ts';
import { THIS_PROCESS } from '../../platform/ids.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { wordsIn } from '../../text/words.ts';
import { isSuspended, SUSPENDED } from '../accounts/suspension.ts';
import { postNotice } from '../outbox/outbox.ts';
import type { Meter, MeteredCall, Spender } from '../runs/meter.ts';
import { OVER_BUDGET } from '../runs/run.ts';
import { MAIN_SESSION } from '../runs/sessions.ts';
import type { Settings } from '../runs/settings.ts';
import { type Account, readAccount } from './account.ts';
import { book, bookWithResult } from './booking.ts';
import { capParams, describeCap } from './caps.ts';
import { HOLD_MS, type Span, standing } from './tally.ts';
import { chargeTenant, hasCap, reserveForTenant, tenantStanding } from './tenant.ts';
import { mostFor } from './worst-case.ts';

const MAX_WAIT_MS = 1000;
const MAX_NOTIFIED_CAPS = 8;

/** A reading of the budget that was made for an expected call is good for this long. */
const FRESH_MS = 5 * SECOND;

type Reading = Awaited<ReturnType<typeof readBudget>>;

async function readBudget({ user, background }: Spender, settings: Settings) {
  const [account, suspended, tenant] = await Promise.all([
    readAccount(user, settings),
    isSuspended(user),
    tenantStanding(user, settings.tenantCaps, background),
  ]);
  return { account, suspended, tenant };
}

export function meterOf(model: Model, settings: Settings): Meter {
  return (spender) => {
    let early: { reading: Promise<Reading>; at: number } | undefined;
    const read = () => {
      const taken = early;
      early = undefined;
      return taken && performance.now() - taken.at < FRESH_MS ? taken.reading : readBudget(spender, settings);
    };
    return {
      model: metered(model, spender, settings, read),
      expectCall() {
        early = { reading: awaitedLater(readBudget(spender, settings)), at: performance.now() };
      },
    };
  };
}

/**
 * Reserves money before each call, and books what it cost after. A call waits while the reservations of other calls are
 * in its way.
 */
function metered(
  model: Model,
  spender: Spender,
  settings: Settings,
  read: () => Promise<Reading>,
): MeteredCall {
  return async (request, options) => {
    const id = spender.user.newId();
    const worstCaseUsd = mostFor(request, settings);
    const heldUntil = spender.user.clock.now() + HOLD_MS;
    for (let waitMs = 20; ; waitMs = Math.min(2 * waitMs, MAX_WAIT_MS)) {
      const outcome = await reserve(spender, settings, { id, worstCaseUsd, read });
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

    const { scheduled, onSpent } = options;
    const call = { ...spender, kind, id, heldUntil, tokens: result.tokens, usd, scheduled };
    if (onSpent) onSpent(bookWithResult(call, settings));
    else await book(call, settings);
    return result;
  };
}

function reserve(
  spender: Spender,
  settings: Settings,
  { id, worstCaseUsd, read }: { id: string; worstCaseUsd: number; read(): Promise<Reading> },
): Promise<'reserved' | 'busy' | ModelResult> {
  const { user, background } = spender;
  const { tenantCaps } = settings;
  return untilUncontended<'reserved' | 'busy' | ModelResult>(async () => {
    const { account, suspended, tenant } = await read();
    if (suspended) return overBudget(SUSPENDED, { cap: 'suspended' });

    const { tally } = account;
    const usd = Math.max(worstCaseUsd, tally.lastUsd);
    const own = standing([tally], account.caps, background);
    const before = own === 'free' ? tenant : own;
    const found =
      before === 'free' ? await reserveForTenant(user, tenantCaps, { id, usd, background }) : before;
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
  isTenantCap: boolean,
): Promise<ModelResult | typeof CONTENDED> {
  const { tally, caps } = account;
  const own = isTenantCap ? undefined : caps[span];
  const cap = capParams(span, own, background);
  const mark = [isTenantCap, tally[span].period, caps[span]].join();

  if (!tally.told.includes(mark)) {
    const notice = postNotice(
      user,
      { agent, session: MAIN_SESSION, trust: 'trusted', wanted: !background },
      wordsIn(account.locale).notice(OVER_BUDGET, cap),
    );
    if (
      !(
        await user.records.commit([
          account.save({ ...tally, told: [...tally.told, mark].slice(-MAX_NOTIFIED_CAPS) }),
          notice,
        ])
      ).ok
    )
      return CONTENDED;
  }

  user.log('warn', 'spending.refused', { span, tenant: isTenantCap, background });
  return overBudget(describeCap(span, own, background), cap);
}

function overBudget(message: string, cap: ModelError['cap']): ModelResult {
  return { kind: 'error', error: { kind: 'over_budget', message, cap }, tokens: NO_TOKENS };
}
