import type { SecretsManagerClientConfig } from '@aws-sdk/client-secrets-manager';
import { MINUTE } from '../clock.ts';
import type { SecretName, Secrets } from '../platform.ts';
import { calling } from './aws-errors.ts';

/** A rotated key is in use within this time. */
const CACHE_MS = MINUTE;

export function managedSecrets(
  config: SecretsManagerClientConfig,
  ids: Record<SecretName, string | undefined>,
): Secrets {
  const cache = new Map<SecretName, { value: string | undefined; until: number }>();
  return {
    async get(name) {
      const id = ids[name];
      if (id && (cache.get(name)?.until ?? 0) < Date.now()) {
        cache.set(name, { value: await fetchSecret(config, id), until: Date.now() + CACHE_MS });
      }
      return cache.get(name)?.value;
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
