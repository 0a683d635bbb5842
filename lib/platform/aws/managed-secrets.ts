import { MINUTE } from '../clock.ts';
import type { Secrets } from '../platform.ts';
import { calling } from './aws-errors.ts';

/** A rotated key is in use within this time. */
const CACHE_MS = MINUTE;

export function managedSecrets(anthropicKeyId: string | undefined): Secrets {
  let cached: { value: string | undefined; until: number } | undefined;
  return {
    async get() {
      if (!anthropicKeyId) return undefined;
      if (!cached || cached.until < Date.now()) {
        cached = { value: await fetchSecret(anthropicKeyId), until: Date.now() + CACHE_MS };
      }
      return cached.value;
    },
  };
}

async function fetchSecret(SecretId: string): Promise<string | undefined> {
  // Only the turn function reads a secret; the others need not load this client.
  const { GetSecretValueCommand, SecretsManagerClient } = await import('@aws-sdk/client-secrets-manager');
  const client = new SecretsManagerClient();
  try {
    const secret = await calling('Secrets Manager', client.send(new GetSecretValueCommand({ SecretId })));
    return secret.SecretString?.trim();
  } finally {
    client.destroy();
  }
}
