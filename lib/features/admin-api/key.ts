import { secretNamed } from '../../core/secrets/feature-secret.ts';
import { Fault } from '../../platform/fault.ts';
import { isSameSecret } from '../../platform/ids.ts';
import type { Secrets } from '../../platform/platform.ts';

const MIN_KEY_CHARS = 32;

export const ADMIN_KEY = { ...secretNamed('WAKEFUL_ADMIN_KEY'), assertValid: keysIn };

/** The secret may hold several keys with commas between them, as while one replaces another. */
function keysIn(list: string): string[] {
  const keys = list.split(',').map((key) => key.trim());
  if (keys.every(({ length }) => length >= MIN_KEY_CHARS)) return keys;
  throw new Fault(
    'invalid_settings',
    `Each key in WAKEFUL_ADMIN_KEY must have at least ${MIN_KEY_CHARS} characters.`,
  );
}

export async function assertAdminKey(secrets: Secrets, given: string): Promise<void> {
  const list = await secrets.get(ADMIN_KEY);
  if (!list)
    throw new Fault('token_invalid', `The admin API is off, because ${ADMIN_KEY.variable} is not set.`);
  if (!keysIn(list).some((key) => isSameSecret(given, key)))
    throw new Fault('token_invalid', 'That is not the admin key.');
}
