import type { Checkup, Client } from '../../client/index.ts';

const query = { wait: 20 };

/** After this many waits, the workers are taken not to be running. */
const MAX_WAITS = 6;

/** Asks the API for a checkup, and waits for its findings. */
export async function requestCheckup(client: Client, agent: string, fix: boolean): Promise<Checkup> {
  let view = await client.call('POST /v1/agents/{agent}/doctor', { agent, query, json: { fix } });
  for (let waits = 1; view.status === 'pending' && waits < MAX_WAITS; waits++)
    view = await client.call('GET /v1/agents/{agent}/doctor', { agent, query });

  const message = 'The API answers, but no worker has done the checkup in two minutes.';
  const advice = "See the server's log. On AWS, see the background queue and its function.";
  return view.status === 'done'
    ? view
    : { ...view, findings: [{ check: 'server', status: 'error', message, advice }] };
}
