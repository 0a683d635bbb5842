import { Client } from '../../lib/client/index.ts';

/** The package's client, for a user of a world or a deployment. */
export function typedClient(fetcher, { token }) {
  return new Client({ url: '', token, retryDelaysMs: [], fetch: async (path, init) => fetcher(path, init) });
}
