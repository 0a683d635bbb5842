import { Fault } from '../platform/fault.ts';
import { isSameSecret } from '../platform/ids.ts';

export const notSigned = () =>
  new Fault('token_invalid', 'The signature or the secret token is missing, wrong or too old.');

/** Throws unless a webhook's request has the secret or the signature that it should. */
export function assertSame(given: string | undefined, expected: string): void {
  if (!isSameSecret(given ?? '', expected)) throw notSigned();
}
