import type { Environment } from '../platform/environment.ts';
import { connect } from './client.ts';
import { versionRequests } from './file-requests.ts';
import { type AgentOptions, columns, print, when } from './print.ts';

export async function history(
  environment: Environment,
  path: string,
  options: AgentOptions & { limit: number; diff?: string | true; restore?: string },
): Promise<void> {
  const api = versionRequests(connect(environment), options.agent);

  if (options.restore !== undefined) {
    await api.restore(path, options.restore);
    return print(options, { path, version: options.restore }, [
      `${path} is as it was at version ${options.restore}.`,
    ]);
  }

  if (options.diff !== undefined) {
    const view = await api.diff(path, options.diff === true ? undefined : options.diff);
    return print(options, view, [
      `Version ${view.id}, by ${view.author}, ${when(view.createdAt)}`,
      view.diff,
    ]);
  }

  const page = await api.versions(path, options.limit);
  const rows = page.items.map(({ id, createdAt, author, deleted, size }) => [
    id,
    when(createdAt),
    author,
    deleted ? 'deleted' : `${size} bytes`,
  ]);
  print(options, page, [
    ...columns(rows),
    ...(page.nextCursor ? ['There are more. Raise --limit to see them.'] : []),
  ]);
}
