import { join } from 'node:path';
import type { Feature } from '../core/feature.ts';
import { doubtsAbout } from '../core/health/unknown-names.ts';
import { modelsIn } from '../core/runs/settings.ts';
import { OFFLINE_NOTICE } from '../model/offline.ts';
import type { Environment } from '../platform/environment.ts';
import { jsonLog } from '../platform/log.ts';
import { userFolder } from '../platform/user-scope.ts';
import { LOCAL_USER, localToken } from './home.ts';
import { type LocalServer, startLocalServer } from './local-server.ts';

const LINK_DAYS = 30;

export async function serve(environment: Environment, features: Feature[]): Promise<void> {
  const secrets = features
    .flatMap(({ secrets = [] }) => secrets)
    .map((one) => ({ ...one, value: environment[one.variable] }));
  for (const { value, assertValid } of secrets) if (value) assertValid?.(value);
  const server = await startLocalServer(environment, features, jsonLog(process.stderr));
  const missing = secrets.flatMap(({ value, variable, ifMissing }) => {
    const message = value ? undefined : ifMissing?.(server.settings);
    return message ? `${message} Set ${variable}.` : [];
  });
  const warnings = [...doubtsAbout(server.settings, features), ...missing];
  // A second signal ends the process at once, which is as safe: the next start resumes the work.
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void server.close());
  console.log(
    await banner(
      server,
      warnings,
      server.issuer ? '' : `#token=${await localToken(environment, LOCAL_USER, LINK_DAYS)}`,
    ),
  );
}

async function banner(
  { url, home, settings, offline, issuer, sandbox }: LocalServer,
  warnings: string[],
  signIn: string,
): Promise<string> {
  const offer = await sandbox;
  const unpriced = modelsIn(settings).filter((model) => !settings.prices[model]);
  return [
    `Wakeful is serving on ${url}`,
    '',
    `  Open       ${url}/${signIn}`,
    '  Chat       npx wakeful chat',
    issuer
      ? `  Sign in    with a token from ${issuer}, in WAKEFUL_TOKEN`
      : `  Sign in    curl -H "Authorization: Bearer $(npx wakeful token ${LOCAL_USER})" ${url}/v1/me`,
    `  Workspace  ${join(home, userFolder(LOCAL_USER), 'agents/main/workspace')} (made on first use)`,
    `  Model      ${offline ? OFFLINE_NOTICE : settings.model}`,
    `  Programs   ${'toolset' in offer ? 'real ones, in a bubblewrap sandbox that has passed its self-test' : `only a simulated shell, with no Python or Node. ${offer.unavailable}`}`,
    ...warnings.map((warning) => `  Warning    ${warning}`),
    ...unpriced.map(
      (model) => `  Warning    ${model} has no price, so it is charged as the dearest. Set WAKEFUL_PRICES.`,
    ),
    '',
  ].join('\n');
}
