import { createECDH, randomBytes } from 'node:crypto';
import ece from 'http_ece';

/** What a browser holds for a push subscription. */
export function newBrowser(endpoint) {
  const privateKey = createECDH('prime256v1');
  const keys = { p256dh: privateKey.generateKeys('base64url'), auth: randomBytes(16).toString('base64url') };
  return {
    device: { platform: 'webpush', subscription: { endpoint, expirationTime: null, keys } },
    read: (body) =>
      JSON.parse(ece.decrypt(body, { version: 'aes128gcm', privateKey, authSecret: keys.auth })),
  };
}
