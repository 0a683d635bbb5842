import type { Checkup, Client, Input, Transplant } from '../client/index.ts';
import { assertPath } from '../workspace/paths.ts';

const query = { wait: 20 };

/** After this many waits, the workers are taken not to be running. */
const CHECKUP_WAITS = 6;

/** A URL could not carry some of the paths that the server refuses, so its reason is given here. */
export function checked(path: string): string {
  assertPath(path);
  return path;
}

/** What the commands and the admin server both do with one agent. */
export function ownerApi(client: Client, agent: string) {
  const transplant = (id: string) =>
    client.call('GET /v1/agents/{agent}/transplants/{id}', { agent, id, query });
  const settled = async (begun: Promise<Transplant>) => {
    let view = await begun;
    while (view.status.endsWith('ing')) view = await transplant(view.id);
    return view;
  };
  return {
    skills: () => client.list('GET /v1/agents/{agent}/skills', { agent }),
    context: (session: string) =>
      client.call('GET /v1/agents/{agent}/context', { agent, query: { session } }),
    versions: (path: string, limit: number) =>
      client.list('GET /v1/agents/{agent}/versions/{path}', { agent, path: checked(path) }, limit),
    diff: (path: string, version: string | undefined) =>
      client.call('GET /v1/agents/{agent}/diff/{path}', { agent, path: checked(path), query: { version } }),
    restore: (path: string, version: string) =>
      client.call('POST /v1/agents/{agent}/restore', { agent, json: { path, version } }),
    transplants: () => client.list('GET /v1/agents/{agent}/transplants', { agent }, 20),
    transplant: (id: string) => settled(transplant(id)),
    propose: (json: Input<'POST /v1/agents/{agent}/transplants'>['json']) =>
      settled(client.call('POST /v1/agents/{agent}/transplants', { agent, query, json })),
    apply: (id: string, except: number[]) =>
      settled(
        client.call('POST /v1/agents/{agent}/transplants/{id}/apply', { agent, id, query, json: { except } }),
      ),
    undo: (id: string) =>
      settled(client.call('POST /v1/agents/{agent}/transplants/{id}/undo', { agent, id, query })),

    async doctor(fix: boolean): Promise<Checkup> {
      let view = await client.call('POST /v1/agents/{agent}/doctor', { agent, query, json: { fix } });
      for (let waits = 1; view.status === 'pending' && waits < CHECKUP_WAITS; waits++)
        view = await client.call('GET /v1/agents/{agent}/doctor', { agent, query });
      const message = 'The API answers, but no worker has done the checkup in two minutes.';
      const advice = "See the server's log. On AWS, see the background queue and its function.";
      return view.status === 'done'
        ? view
        : { ...view, findings: [{ check: 'server', status: 'error', message, advice }] };
    },
  };
}
