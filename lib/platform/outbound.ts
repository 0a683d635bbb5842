import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import type { LookupFunction } from 'node:net';
import type { Agent, RequestInit, Response } from 'undici';
import { z } from 'zod';
import { assertReachable, hostAndPort, isPublicAddress, refuseAddress } from './addresses.ts';
import { commonJs } from './common-js.ts';
import { commaList, type Environment, readEnvironment } from './environment.ts';
import { Fault } from './fault.ts';

const Variables = z.object({
  WAKEFUL_FETCH_ALLOW: commaList
    .pipe(z.array(z.string().regex(/^(\[[\da-f:.]+\]|[^\s:/]+):\d{1,5}$/i, 'each must be host:port')))
    .default([]),
});

export interface Outbound {
  /** Throws `address_refused` for a URL that could never be fetched. */
  check(url: URL): void;
  /** Whether the operator has listed the URL's host and port in `WAKEFUL_FETCH_ALLOW`. */
  isListed(url: URL): boolean;
  /** Fetches without following redirects, so that every address passes through the guard. */
  fetch(url: URL, init: RequestInit): Promise<Response>;
}

export type Resolver = (hostname: string) => Promise<LookupAddress[]>;

/** The socket connects to the very addresses that were judged, so a name cannot change its answer in between. */
export function publicLookup(resolve: Resolver): LookupFunction {
  return (hostname, { all }, answer) => {
    resolve(hostname).then(
      (found) => {
        const [first] = found;
        if (!first || !found.every(({ address }) => isPublicAddress(address)))
          answer(refuseAddress(hostname), '');
        else if (all) answer(null, found);
        else answer(null, first.address, first.family);
      },
      (error: Error) => answer(error, ''),
    );
  };
}

/** Reaches only public addresses, and those that `WAKEFUL_FETCH_ALLOW` lists. */
export function guardedOutbound(
  environment: Environment,
  resolve: Resolver = (hostname) => lookup(hostname, { all: true }),
): Outbound {
  const allowed = new Set(
    readEnvironment(Variables, environment).WAKEFUL_FETCH_ALLOW.map((entry) => entry.toLowerCase()),
  );
  let agents: { open: Agent; guarded: Agent } | undefined;

  return {
    check: (url) => assertReachable(url, allowed),
    isListed: (url) => allowed.has(hostAndPort(url)),
    async fetch(url, init) {
      assertReachable(url, allowed);
      const { Agent, fetch } = await commonJs(import('undici'));
      agents ??= { open: new Agent(), guarded: new Agent({ connect: { lookup: publicLookup(resolve) } }) };
      const dispatcher = allowed.has(hostAndPort(url)) ? agents.open : agents.guarded;
      return fetch(url, { ...init, redirect: 'manual', dispatcher }).catch((error: unknown) => {
        throw error instanceof Error && error.cause instanceof Fault ? error.cause : error;
      });
    },
  };
}
