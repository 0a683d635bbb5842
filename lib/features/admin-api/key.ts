import { secretNamed } from '../../core/secrets/feature-secret.ts';
import { Fault } from '../../platform/fault.ts';
import { isSameSecret } from '../../platform/ids.ts';
import type { Secrets } from '../../platform/platform.ts';

export const ADMIN_KEY = secretNamed('WAKEFUL_ADMIN_KEY');

const MIN_KEY_CHARS = 32;

/** The secret may hold several keys with commas between them, as while one replaces another. */
export async function assertAdminKey(secrets: Secrets, given: string): Promise<void> {
  const keys = (await secrets.get(ADMIN_KEY))?.split(',').map((key) => key.trim());
  if (!keys)
    throw new Fault('token_invalid', `The admin API is off, because ${ADMIN_KEY.variable} is not set.`);
  if (keys.some((key) => key.length >= MIN_KEY_CHARS && isSameSecret(given, key))) return;
  throw new Fault(
    'token_invalid',
    `That is not the admin key, or it has fewer than ${MIN_KEY_CHARS} characters.`,
  );
}
