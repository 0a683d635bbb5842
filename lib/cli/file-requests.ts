import type { Client } from '../client/index.ts';
import { assertPath } from '../core/workspace/paths.ts';

/** Validates a path before it is sent, because a URL cannot carry some of the paths that the server would refuse. */
export function checked(path: string): string {
  assertPath(path);
  return path;
}

/** The API's calls on the versions of one agent's files. */
export function versionRequests(client: Client, agent: string) {
  return {
    versions: (path: string, limit: number) =>
      client.list('GET /v1/agents/{agent}/versions/{path}', { agent, path: checked(path) }, limit),
    diff: (path: string, version: string | undefined) =>
      client.call('GET /v1/agents/{agent}/diff/{path}', { agent, path: checked(path), query: { version } }),
    restore: (path: string, version: string) =>
      client.call('POST /v1/agents/{agent}/restore', { agent, json: { path, version } }),
  };
}
