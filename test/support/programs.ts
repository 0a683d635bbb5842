import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import { text as readBody } from 'node:stream/consumers';
import { A } from './client.ts';
import { tempFolder } from './folders.ts';
import { serve } from './loopback.ts';
import { resultsOf, use } from './scripts.ts';
import { newWorld } from './world.ts';

export const REAL = { WAKEFUL_SANDBOX: 'auto' };
export const SIMULATED = { WAKEFUL_SANDBOX: 'off' };
export const KEY = 'sk-live/7Qx+never=seen';

/** A world whose model runs each command that `sh` is given. Each has a clean conversation, unless it is `tainted`. */
export async function withPrograms(options) {
  const world = await newWorld(options);
  let sessions = 0;
  world.sh = async (
    command,
    { tainted = false, user = world.alice, agent, session = `s${++sessions}`, ...input } = {},
  ) => {
    world.model.will(use('bash', { command, ...input }));
    await user.ask('Go', { session, agent, forwarded: tainted });
    return resultsOf(world.model.requests.at(-1)).at(-1).content;
  };
  world.pending = async () => (await world.alice.approvals()).filter(({ status }) => status === 'pending');
  /** Approves what is waiting, and returns the result that the model then gets. */
  world.approve = async (more = {}) => {
    await world.idle();
    const [{ id }] = await world.pending();
    await world.alice.post(`/v1/approvals/${id}`, { decision: 'approve', ...more });
    await world.idle();
    return resultsOf(world.model.requests.at(-1)).at(-1).content;
  };
  /** Has a tainted run write a file, which labels it. */
  world.writeLabelled = async (path, content) => {
    world.model.will(use('write', { path, content }));
    await world.alice.ask('Go', { session: `s${++sessions}`, forwarded: true });
  };
  return world;
}

/** An API on loopback that echoes each request's credentials. With `tls`, `authority` is the file that vouches for it. */
export async function startApi({ tls = false } = {}) {
  const api = { seen: [], routes: {}, authority: join(tempFolder(), 'api.pem') };
  const handle = async (request, response) => {
    const { method, url, headers } = request;
    api.seen.push({ method, url, authorization: headers.authorization, body: await readBody(request) });
    const route = api.routes[url];
    if (typeof route === 'function') return route(request, response);
    response.end(route ?? `${method} ${url} ${headers.authorization ?? 'anonymous'}`);
  };
  const url = await serve(
    handle,
    tls ? (handler) => createTlsServer(certify(api.authority), handler) : undefined,
  );
  const origin = tls ? url.replace('http:', 'https:') : url;
  return Object.assign(api, {
    origin,
    host: new URL(origin).host,
    calls: () => api.seen.map(({ method, url: path }) => `${method} ${path}`),
    addTo: (user, fields = {}) =>
      user.post(`${A}/services`, {
        id: 'api',
        origin,
        access: 'read',
        secret: { name: 'API_KEY', value: KEY },
        ...fields,
      }),
  });
}

function certify(file) {
  const options =
    '-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=api -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', ['req', ...options.split(' '), '-keyout', `${file}.key`, '-out', file], {
    stdio: 'ignore',
  });
  return { key: readFileSync(`${file}.key`), cert: readFileSync(file) };
}
