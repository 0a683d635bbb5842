import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { Fault } from '../../platform/fault.ts';
import { DATA_KEY } from '../../platform/platform.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';

const CIPHER = 'aes-256-gcm';

/** Encrypts a user's secrets before they are stored. What one user's vault has sealed, no other's opens. */
export interface Vault {
  seal(text: string): Promise<string>;
  open(sealed: string): Promise<string>;
}

export function vaultOf(user: UserScope): Vault {
  const ownKey = async () => {
    const master = await ports.secrets(user).get(DATA_KEY);
    if (!master) throw new Fault('invalid_settings', 'The server has no key with which to seal secrets.');
    return Buffer.from(hkdfSync('sha256', master, user.id, 'wakeful vault 1', 32));
  };

  return {
    async seal(text) {
      const nonce = randomBytes(12);
      const cipher = createCipheriv(CIPHER, await ownKey(), nonce);
      const body = Buffer.concat([cipher.update(text), cipher.final()]);
      return ['1', ...[nonce, body, cipher.getAuthTag()].map((part) => part.toString('base64url'))].join('.');
    },

    async open(sealed) {
      const key = await ownKey();
      const part = (index: number) => Buffer.from(sealed.split('.')[index] ?? '', 'base64url');
      try {
        const decipher = createDecipheriv(CIPHER, key, part(1), { authTagLength: 16 }).setAuthTag(part(3));
        return Buffer.concat([decipher.update(part(2)), decipher.final()]).toString();
      } catch (cause) {
        throw new Fault(
          'invalid_settings',
          "A stored secret cannot be read, because the server's data key has changed.",
          { cause },
        );
      }
    },
  };
}
