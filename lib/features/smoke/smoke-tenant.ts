import { connect, Refused } from '../../cli/client.ts';
import { Operator, type OperatorOptions } from '../../cli/operator/operator.ts';
import type { LoadApp } from '../../core/feature.ts';
import type { Environment } from '../../platform/environment.ts';
import { randomId } from '../../platform/ids.ts';
import { type Check, smoke } from './smoke.ts';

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

  if (!pool) {
    if (!environment.WAKEFUL_TOKEN)
      throw new Refused('This tenant has its own issuer. Set WAKEFUL_TOKEN to a token from it.');
    return yield* smoke(connectAs(environment.WAKEFUL_TOKEN), { timers: true });
  }

  const [email, password] = [`smoke-${randomId()}@example.com`, `Aa1!${randomId()}`];
  const { id } = await pool.add(email, password);
  try {
    yield* smoke(connectAs(await pool.signIn(email, password)), { timers: true });
  } finally {
    await operator.erase(id, email);
  }
}
