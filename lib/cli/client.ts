import { existsSync } from 'node:fs';
import { Client, Unreachable } from '../client/index.ts';
import type { Environment } from '../platform/environment.ts';
import { messageOf } from '../platform/fault.ts';
import { FOLDER_HEADER, folderId, homeOf, LOCAL_USER, localToken, localUrl } from './home.ts';

/** A refusal by the command itself. A refusal by the server is an `ApiError`. */
export class Refused extends Error {}

/** The local server is looked for at each request, because it may come back on another port. */
export function connect(environment: Environment): Client {
  const url = () => environment.WAKEFUL_URL || localUrl(environment);
  const fetch = usesFolder(environment) ? fetchFor(homeOf(environment)) : undefined;
  if (environment.WAKEFUL_TOKEN) return new Client({ url, fetch, token: environment.WAKEFUL_TOKEN });
  return new Client({
    fetch,
    url: () => onLoopback(url()),
    token() {
      onLoopback(url());
      return localToken(environment, LOCAL_USER, 1);
    },
  });
}

/** Whether the command takes its token or the server's address from a data folder. */
function usesFolder(environment: Environment): boolean {
  const { WAKEFUL_TOKEN, WAKEFUL_URL, WAKEFUL_HOME } = environment;
  return !WAKEFUL_TOKEN || (!WAKEFUL_URL && (Boolean(WAKEFUL_HOME) || existsSync(homeOf(environment))));
}

/** A copy of a folder has the same keys and address, so neither shows that the server is the right one. */
function fetchFor(home: string): typeof fetch {
  return (url, init) => {
    const headers = new Headers(init?.headers);
    headers.set(FOLDER_HEADER, folderId(home));
    return fetch(url, { ...init, headers });
  };
}

/** Returns the message to show the user for a failure. */
export function explain(error: unknown): string {
  return error instanceof Unreachable ? `${error.message} Start one with \`npm start\`.` : messageOf(error);
}

/** A token signed here would mean nothing to another server, and should not be sent to one. */
function onLoopback(url: string): string {
  if (!URL.canParse(url)) throw new Refused(`WAKEFUL_URL is not a URL: ${url}`);
  if (['127.0.0.1', 'localhost', '[::1]'].includes(new URL(url).hostname)) return url;
  throw new Refused('Set WAKEFUL_TOKEN to sign in to the server at WAKEFUL_URL.');
}
