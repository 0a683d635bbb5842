import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { Fault } from '../../platform/fault.ts';
import { DATA_KEY } from '../../platform/platform.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';

const CIPHER = 'aes-256-gcm';

/** Encrypts a user's secrets before they are stored. What one user's vault has sealed, no other's opens. */
export interface Vault {
  seal(text: string): Promise<string>;
  open(sealed: string): Promise<string>;
  /** Whether the secret is sealed with the first of the data keys, with a later one, or with none of them. */
  stateOf(sealed: string): Promise<'current' | 'old' | 'lost'>;
}

export function vaultOf(user: UserScope): Vault {
  /** The data key is a list with commas, and its first seals. The whole may also be one key that has a comma. */
  const ownKeys = async (): Promise<[Buffer, ...Buffer[]]> => {
    const whole = await ports.secrets(user).get(DATA_KEY);
    const [first, ...rest] = whole?.split(',').flatMap((part) => part.trim() || []) ?? [];
    if (!whole || !first)
      throw new Fault('invalid_settings', 'The server has no key with which to seal secrets.');
    const derive = (master: string) =>
      Buffer.from(hkdfSync('sha256', master, user.id, 'wakeful vault 1', 32));
    return [derive(first), ...[...rest, ...(whole === first ? [] : [whole])].map(derive)];
  };
  const attempts = async (sealed: string) => (await ownKeys()).map((key) => opened(key, sealed));

  return {
    async seal(text) {
      const [[key], nonce] = [await ownKeys(), randomBytes(12)];
      const cipher = createCipheriv(CIPHER, key, nonce);
      const body = Buffer.concat([cipher.update(text), cipher.final()]);
      return ['1', ...[nonce, body, cipher.getAuthTag()].map((part) => part.toString('base64url'))].join('.');
    },

    async open(sealed) {
      const text = (await attempts(sealed)).find((one) => one !== undefined);
      if (text !== undefined) return text;
      throw new Fault(
        'invalid_settings',
        "A stored secret cannot be read, because the server's data key has changed.",
      );
    },

    async stateOf(sealed) {
      const index = (await attempts(sealed)).findIndex((one) => one !== undefined);
      return index === 0 ? 'current' : index > 0 ? 'old' : 'lost';
    },
  };
}

function opened(key: Buffer, sealed: string): string | undefined {
  const part = (index: number) => Buffer.from(sealed.split('.')[index] ?? '', 'base64url');
  try {
    const decipher = createDecipheriv(CIPHER, key, part(1), { authTagLength: 16 }).setAuthTag(part(3));
    return Buffer.concat([decipher.update(part(2)), decipher.final()]).toString();
  } catch {
    return undefined;
  }
}
