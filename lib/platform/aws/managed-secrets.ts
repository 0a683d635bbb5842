import type { SecretsManagerClientConfig } from '@aws-sdk/client-secrets-manager';
import { MINUTE } from '../clock.ts';
import type { Environment } from '../environment.ts';
import type { Secrets } from '../platform.ts';
import { calling } from './aws-errors.ts';

/** A rotated key is in use within this time. */
const CACHE_MS = MINUTE;

export function managedSecrets(config: SecretsManagerClientConfig, environment: Environment): Secrets {
  const cache = new Map<string, { value: string | undefined; until: number }>();
  return {
    async get({ idVariable }) {
      const id = environment[idVariable]?.trim();
      if (!id) return undefined;
      if ((cache.get(id)?.until ?? 0) < Date.now())
        cache.set(id, { value: await fetchSecret(config, id), until: Date.now() + CACHE_MS });
      return cache.get(id)?.value;
    },
  };
}

async function fetchSecret(
  config: SecretsManagerClientConfig,
  SecretId: string,
): Promise<string | undefined> {
  // Most functions read no secret, and need not load this client.
  const { GetSecretValueCommand, SecretsManagerClient } = await import('@aws-sdk/client-secrets-manager');
  const client = new SecretsManagerClient(config);
  try {
    const secret = await calling('Secrets Manager', client.send(new GetSecretValueCommand({ SecretId })));
    return secret.SecretString?.trim();
  } finally {
    client.destroy();
  }
}
