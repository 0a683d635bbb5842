import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { Fault } from './fault.ts';
import type { Secrets } from './platform.ts';

const CIPHER = 'aes-256-gcm';

/** Encrypts a user's secrets before they are stored. What one user's vault has sealed, no other's opens. */
export interface Vault {
  seal(text: string): Promise<string>;
  open(sealed: string): Promise<string>;
}

export function vaultOf(secrets: Secrets, user: string): Vault {
  const ownKey = async () => {
    const master = await secrets.get('data-key');
    if (!master) throw new Fault('invalid_settings', 'The server has no key with which to seal secrets.');
    return Buffer.from(hkdfSync('sha256', master, user, 'wakeful vault 1', 32));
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
