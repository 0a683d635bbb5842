import { Client, Unreachable } from '../client/index.ts';
import type { Environment } from '../platform/environment.ts';
import { messageOf } from '../platform/fault.ts';
import { LOCAL_USER, localToken, localUrl } from './home.ts';

/** The command itself says no. The server's refusal is an `ApiError`. */
export class Refused extends Error {}

/** The local server is looked for at each request, because it may come back on another port. */
export function connect(environment: Environment): Client {
  const url = () => environment.WAKEFUL_URL || localUrl(environment);
  if (environment.WAKEFUL_TOKEN) return new Client({ url, token: environment.WAKEFUL_TOKEN });
  return new Client({
    url: () => onLoopback(url()),
    token() {
      onLoopback(url());
      return localToken(environment, LOCAL_USER, 1);
    },
  });
}

/** What to tell the user of a failure. */
export function explain(error: unknown): string {
  return error instanceof Unreachable ? `${error.message} Start one with \`npm start\`.` : messageOf(error);
}

/** A token signed here would mean nothing to another server, and should not be sent to one. */
function onLoopback(url: string): string {
  if (!URL.canParse(url)) throw new Refused(`WAKEFUL_URL is not a URL: ${url}`);
  if (['127.0.0.1', 'localhost', '[::1]'].includes(new URL(url).hostname)) return url;
  throw new Refused('Set WAKEFUL_TOKEN to sign in to the server at WAKEFUL_URL.');
}
