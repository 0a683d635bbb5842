import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { Fault } from './fault.ts';

/** IPv6's one block of global addresses. The parser takes whatever it has no name for to be ordinary. */
const GLOBAL_V6 = ipaddr.parseCIDR('2000::/3');

/** An IPv4 address inside an IPv6 one is judged as itself. */
export function isPublicAddress(address: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = ipaddr.process(address);
  return parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(GLOBAL_V6));
}

/** Formats a URL's host and port as the entries of `WAKEFUL_FETCH_ALLOW` are written. */
export function hostAndPort({ hostname, port, protocol }: URL): string {
  return `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
}

export function refuseAddress(host: string): Fault {
  return new Fault(
    'address_refused',
    `${host} is a private, local or reserved address, and may not be reached.`,
  );
}

/**
 * Checks what can be told from the URL alone. A host name is checked when it is resolved, by the address that
 * is then used.
 */
export function assertReachable(url: URL, allowed: ReadonlySet<string>): void {
  if (url.protocol !== 'https:' && url.protocol !== 'http:')
    throw new Fault('address_refused', 'Only http and https addresses can be reached.');
  if (url.username || url.password)
    throw new Fault('address_refused', 'An address may not hold a user name or password.');
  const literal = url.hostname.replace(/^\[|\]$/g, '');
  const local = isIP(literal) ? !isPublicAddress(literal) : /(^|\.)localhost\.?$/.test(literal);
  if (local && !allowed.has(hostAndPort(url))) throw refuseAddress(url.hostname);
}

/** Whether a URL names this machine. A service that runs here is taken to be free. */
export function isOnThisMachine(url: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}
