import { connect, Refused } from '../../cli/client.ts';
import { Operator, type OperatorOptions } from '../../cli/operator/operator.ts';
import type { LoadApp } from '../../core/feature.ts';
import type { Environment } from '../../platform/environment.ts';
import { messageOf } from '../../platform/fault.ts';
import { randomId } from '../../platform/ids.ts';
import { type Check, smoke } from './smoke.ts';

/** Each turn holds one execution, and its stream another. A new account may have ten. */
const LEAST_SPARE_CONCURRENCY = 100;

/**
 * Runs the checks as a temporary user, who is erased afterwards. If the tenant has its own issuer, they run
 * as the user of `WAKEFUL_TOKEN`.
 */
export async function* smokeTenant(
  environment: Environment,
  options: OperatorOptions,
  loadApp: LoadApp,
): AsyncIterable<Check> {
  const operator = await Operator.open(options, loadApp);
  const { pool, deployment } = operator;
  const connectAs = (WAKEFUL_TOKEN: string) =>
    connect({ WAKEFUL_URL: deployment.outputs.ApiUrl, WAKEFUL_TOKEN });

  yield await checkQuota(operator.deployment);
  if (!pool) {
    if (!environment.WAKEFUL_TOKEN)
      throw new Refused('This tenant has its own issuer. Set WAKEFUL_TOKEN to a token from it.');
    return yield* smoke(connectAs(environment.WAKEFUL_TOKEN), { timers: true });
  }

  const [email, password] = [`smoke-${randomId()}@example.com`, `Aa1!${randomId()}`];
  const { id } = await pool.add(email, password);
  try {
    yield* smoke(connectAs(await operator.tokenFor(email, password)), { timers: true });
  } finally {
    await operator.erase(id);
  }
}

async function checkQuota({ concurrencyQuota, variables }: Operator['deployment']): Promise<Check> {
  const started = performance.now();
  const wanted = Number(variables.WAKEFUL_BACKGROUND_WORKERS) + LEAST_SPARE_CONCURRENCY;
  const warning = await concurrencyQuota().then(
    (quota = wanted) =>
      quota < wanted
        ? `Lambda runs at most ${quota} functions at once in this account, and a message that is throttled holds up its conversation for 15 minutes. In Service Quotas, ask for ${wanted} or more concurrent executions.`
        : undefined,
    (error: unknown) => `The account's Lambda quota cannot be read. ${messageOf(error)}`,
  );
  return {
    name: 'quota',
    ms: Math.round(performance.now() - started),
    warning,
    isRisk: warning !== undefined || undefined,
  };
}
