import { onTestFinished } from 'vitest';
import { openIssuer } from './issuer-server.ts';

export async function startIssuer() {
  const issuer = await openIssuer();
  onTestFinished(() => void issuer.stop());
  return issuer;
}
