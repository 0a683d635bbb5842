import { connect, Refused } from '../../cli/client.ts';
import { Operator, type OperatorOptions } from '../../cli/operator/operator.ts';
import type { LoadApp } from '../../core/feature.ts';
import type { Environment } from '../../platform/environment.ts';
import { randomId } from '../../platform/ids.ts';
import { type Check, smoke } from './smoke.ts';

/** As a user who is made for it, and erased after. With the tenant's own issuer, as `WAKEFUL_TOKEN`. */
export async function* smokeTenant(
  environment: Environment,
  options: OperatorOptions,
  loadApp: LoadApp,
): AsyncIterable<Check> {
  const operator = await Operator.open(options, loadApp);
  const { pool, deployment } = operator;
  const as = (WAKEFUL_TOKEN: string) => connect({ WAKEFUL_URL: deployment.outputs.ApiUrl, WAKEFUL_TOKEN });
  if (!pool) {
    if (!environment.WAKEFUL_TOKEN)
      throw new Refused('This tenant has its own issuer. Set WAKEFUL_TOKEN to a token from it.');
    return yield* smoke(as(environment.WAKEFUL_TOKEN), { timers: true });
  }
  const [email, password] = [`smoke-${randomId()}@example.com`, `Aa1!${randomId()}`];
  const { id } = await pool.add(email, password);
  try {
    yield* smoke(as(await pool.signIn(email, password)), { timers: true });
  } finally {
    await operator.erase(id, email);
  }
}
