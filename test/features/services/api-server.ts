import { buffer } from 'node:stream/consumers';
import { forward, listServices, variablesOf } from '../../../lib/features/services/index.ts';
import { A } from '../../support/client.ts';
import { serve } from '../../support/loopback.ts';
import { newWorld } from '../../support/world.ts';

export const S = `${A}/services`;

/** It holds every character that some encoding escapes. */
export const KEY = `sk-Live/7+q="x" <&'>\\%41?$&~~~zz`;

/** A web API that keeps what it is sent. `answer` may be replaced. */
export async function startApi() {
  const api = { got: [], answer: (_, response) => response.end('ok') };
  api.url = await serve(async (request, response) => {
    const { method, url, headers } = request;
    api.got.push({ method, url, headers, body: (await buffer(request)).toString() });
    api.answer(api.got.at(-1), response);
  });
  return api;
}

/** A world whose agent has the service `api`, and a second origin that the operator allows. */
export async function withService(secret = {}) {
  const [api, other] = [await startApi(), await startApi()];
  const hosts = [api, other].map(({ url }) => new URL(url).host);
  const world = await newWorld({ inProcess: true, env: { WAKEFUL_FETCH_ALLOW: hosts.join() } });
  await world.alice.post(S, {
    id: 'api',
    origin: api.url,
    access: 'write',
    secret: { name: 'API_KEY', value: KEY, ...secret },
  });
  const services = (agent = 'main') => listServices(world.scope(), agent);

  async function send(path, { method = 'GET', headers = {}, body = '', using, signal } = {}) {
    const request = {
      method,
      url: new URL(path, api.url),
      headers: Object.entries(headers),
      body: Buffer.from(body),
    };
    const response = await forward(
      world.scope(),
      using ?? (await services()),
      request,
      signal ?? new AbortController().signal,
    );
    return { ...response, headers: Object.fromEntries(response.headers), text: response.body.toString() };
  }

  return { ...world, api, other, services, send, held: variablesOf(await services()).API_KEY };
}
