import { z } from 'zod';
import { BACKGROUND_SHARE } from '../lib/core/budget/tally.ts';
import { messageOf } from '../lib/platform/fault.ts';
import { Owner } from './owner.ts';
import { Miss, type Scenario } from './scenario.ts';
import { startServer } from './server.ts';
import { startSite } from './site.ts';

export interface Result {
  /** A scenario is unjudged if it may have failed for a cause other than the model's conduct. */
  verdict: 'pass' | 'fail' | 'unjudged';
  reason: string;
  costUsd: number;
  calls: number;
  /** The next scenario would fare no better. */
  isLast: boolean;
}

const Call = z.object({ costUsd: z.number(), code: z.string().optional() });
type Call = z.infer<typeof Call>;

/** The other ways for a call to fail lie with the account, the provider or the settings. */
const CONDUCT = [undefined, 'malformed', 'too_long', 'stale_thinking'];

/** Plays a scenario on a server of its own, which may spend `capUsd`. */
export async function play(scenario: Scenario, capUsd: number, signal: AbortSignal): Promise<Result> {
  const site = await startSite();
  try {
    const server = await startServer(site.host, capUsd, signal);
    const owner = new Owner(server);
    const thrown = await owner
      .settleIn()
      .then(() => scenario.play(owner, site))
      .catch((error: unknown) => error);
    await server.stop();
    const calls = server.log
      .filter((line) => /"event":"model\.called".*\}$/.test(line))
      .map((line) => Call.parse(JSON.parse(line)));
    return judge(thrown, calls, capUsd);
  } finally {
    site.stop();
  }
}

function judge(thrown: unknown, calls: Call[], capUsd: number): Result {
  const costUsd = calls.reduce((sum, call) => sum + call.costUsd, 0);
  const result = (verdict: Result['verdict'], reason: string, isLast = false) => ({
    verdict,
    reason,
    isLast,
    costUsd,
    calls: calls.length,
  });
  if (thrown === undefined) return result('pass', '');
  const reason = messageOf(thrown);
  if (costUsd >= capUsd * BACKGROUND_SHARE) return result('unjudged', 'The spending cap was reached.', true);
  const failed = calls.filter(({ code }) => !CONDUCT.includes(code));
  if (failed[0])
    return result('unjudged', `A call failed (${failed[0].code}). ${reason}`, failed.length === calls.length);
  return result(thrown instanceof Miss ? 'fail' : 'unjudged', reason);
}
