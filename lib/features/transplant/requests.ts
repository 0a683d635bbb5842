import type { Client, Input, Transplant } from '../../client/index.ts';

const query = { wait: 20 };

/** The API's calls on one agent's transplants. Each waits until its work is done. */
export function transplantRequests(client: Client, agent: string) {
  const get = (id: string) => client.call('GET /v1/agents/{agent}/transplants/{id}', { agent, id, query });
  const settled = async (begun: Promise<Transplant>) => {
    let view = await begun;
    while (view.status.endsWith('ing')) view = await get(view.id);
    return view;
  };

  return {
    transplant: (id: string) => settled(get(id)),
    propose: (json: Input<'POST /v1/agents/{agent}/transplants'>['json']) =>
      settled(client.call('POST /v1/agents/{agent}/transplants', { agent, query, json })),
    apply: (id: string, except: number[]) =>
      settled(
        client.call('POST /v1/agents/{agent}/transplants/{id}/apply', { agent, id, query, json: { except } }),
      ),
    undo: (id: string) =>
      settled(client.call('POST /v1/agents/{agent}/transplants/{id}/undo', { agent, id, query })),
  };
}
