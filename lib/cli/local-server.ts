import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { getRequestListener, RequestError } from '@hono/node-server';
import { z } from 'zod';
import { agentKey, MAIN_AGENT } from '../core/accounts/agents.ts';
import { enrol, MEMBERS, MemberRecord } from '../core/accounts/directory.ts';
import { createApp } from '../core/create-app.ts';
import type { Api, Feature } from '../core/feature.ts';
import { putChanged } from '../core/runs/changes.ts';
import { readSettings, type Settings } from '../core/runs/settings.ts';
import { problemResponse, toFault } from '../http/problem.ts';
import { createServer } from '../http/server.ts';
import { anthropicModel } from '../model/anthropic.ts';
import { offlineModel } from '../model/offline.ts';
import { HOUR, realClock, SECOND, SimulatedClock } from '../platform/clock.ts';
import { commaList, type Environment, readEnvironment } from '../platform/environment.ts';
import { Fault, systemCodeOf } from '../platform/fault.ts';
import { type LocalPlatform, openLocalPlatform } from '../platform/local/local-platform.ts';
import { clockMover, repeat, tick } from '../platform/local/local-timers.ts';
import { editedSinceLastLook } from '../platform/local/outside-edits.ts';
import { errorFields, type Log } from '../platform/log.ts';
import type { Platform } from '../platform/platform.ts';
import type { SandboxOffer } from '../platform/sandbox/sandbox.ts';
import { partitionOf, scopeOfPartition, tenantRecords, userScope } from '../platform/user-scope.ts';
import { announce, DEFAULT_PORT, FOLDER_HEADER, folderId, homeOf } from './home.ts';
import { serveNewcomersFirst } from './newcomers-first.ts';
import { explainUnparsedRequests } from './unparsed-requests.ts';

const Variables = z
  .object({
    PORT: z.coerce.number().int().min(0).max(65_535).default(DEFAULT_PORT),
    ANTHROPIC_API_KEY: z.string().optional(),
    ANTHROPIC_BASE_URL: z.url().optional(),
    WAKEFUL_DEV_CLOCK: z.iso.datetime({ offset: true }).transform(Date.parse).optional(),
    WAKEFUL_OIDC_ISSUER: z.url().optional(),
    WAKEFUL_OIDC_AUDIENCE: commaList.optional(),
  })
  .refine(
    (variables) => !variables.WAKEFUL_OIDC_ISSUER === !variables.WAKEFUL_OIDC_AUDIENCE,
    'Set both WAKEFUL_OIDC_ISSUER and WAKEFUL_OIDC_AUDIENCE, or neither.',
  );

/** How often the data folder is scanned for watched files that were saved from an editor. */
const EDIT_SCAN_MS = 30 * SECOND;

export interface LocalServer {
  url: string;
  home: string;
  settings: Settings;
  offline: boolean;
  issuer: string | undefined;
  sandbox: Promise<SandboxOffer>;
  close(): Promise<void>;
}

/** Starts the API, the worker and the sweep in one process, on a data folder. */
export async function startLocalServer(
  environment: Environment,
  features: Feature[],
  log: Log,
): Promise<LocalServer> {
  const variables = readEnvironment(Variables, environment);
  const {
    ANTHROPIC_API_KEY: key,
    WAKEFUL_OIDC_ISSUER: issuer,
    WAKEFUL_OIDC_AUDIENCE: audiences = [],
  } = variables;
  const settings = readSettings(environment, features);
  const home = homeOf(environment);
  const simulated =
    variables.WAKEFUL_DEV_CLOCK === undefined ? undefined : new SimulatedClock(variables.WAKEFUL_DEV_CLOCK);
  const oidc = issuer ? { issuer, audiences } : undefined;

  const platform = openLocalPlatform({
    home,
    clock: simulated ?? realClock,
    log,
    environment,
    report: console.error,
    oidc,
  });
  // The self-test runs while the rest starts.
  const sandbox = platform.sandbox.offer();
  const app = createApp(platform, settings, features);
  const watched = features.flatMap(({ watchedFiles = [] }) => watchedFiles);

  const moveClock = simulated && clockMover(platform, simulated, app.sweep);
  const advanceClock =
    moveClock && ((ms: number) => noticeEdits(platform, home, watched).then(() => moveClock(ms)));
  const api = await createServer(platform, features, {
    maxHoldMs: HOUR,
    settings,
    advanceClock,
    webFolder: new URL('web/', import.meta.url),
  });
  const http = createHttpServer();
  serveNewcomersFirst(
    http,
    getRequestListener(onlyForFolder(home, api), { errorHandler: unreadableRequest }),
  );
  explainUnparsedRequests(http);
  const url = await listen(http, variables.PORT).catch(async (error: unknown) => {
    await platform.close();
    throw error;
  });
  const removeAddress = announce(home, url);

  platform.queue.consume(
    app.worker(key ? anthropicModel(platform.secrets, variables.ANTHROPIC_BASE_URL) : offlineModel),
  );
  const closing = new AbortController();
  const ticking = app
    .resume()
    .then(() =>
      Promise.all([
        enrolEarlierUsers(platform).catch((error: unknown) =>
          log('warn', 'users.unlisted', errorFields(error)),
        ),
        tick(platform, app.sweep, closing.signal),
        ...features.map((feature) => feature.listen?.(platform, settings, closing.signal)),
        repeat(() => noticeEdits(platform, home, watched), EDIT_SCAN_MS, log, closing.signal),
      ]),
    );

  const close = async () => {
    removeAddress();
    closing.abort();
    http.close().closeAllConnections();
    await ticking;
    await platform.close();
  };
  return { url, home, settings, offline: !key, issuer, sandbox, close };
}

/** A release before 0.2.0 kept no list of its users. */
async function enrolEarlierUsers(platform: LocalPlatform): Promise<void> {
  const listed = await tenantRecords(platform).list(MemberRecord, { prefix: MEMBERS });
  const known = new Set(listed.map(({ value }) => partitionOf(value.id)));
  for (const partition of platform.table.partitionsWith(agentKey(MAIN_AGENT)))
    if (!known.has(partition)) await enrol(scopeOfPartition(platform, partition));
}

async function noticeEdits(platform: Platform, home: string, names: string[]): Promise<void> {
  for (const name of names) {
    for await (const { user: id, agent } of editedSinceLastLook(home, name)) {
      const user = userScope(platform, id);
      await user.records.commit([putChanged(user, agent)]);
    }
  }
}

function onlyForFolder(home: string, api: Api): Api['fetch'] {
  const own = folderId(home);
  const refusal =
    'The server at this address runs on another data folder, or its folder was moved while it ran, so nothing was done. Start a server on the folder in WAKEFUL_HOME, with a PORT of its own. To use this one all the same, set both WAKEFUL_URL and WAKEFUL_TOKEN.';
  return (request, ...rest) =>
    (request.headers.get(FOLDER_HEADER) ?? own) === own
      ? api.fetch(request, ...rest)
      : problemResponse(new Fault('other_folder', refusal));
}

/** Answers a request that Node's server cannot even hand to the API. */
function unreadableRequest(error: unknown): Response {
  const detail = 'The path or the Host header is refused: it is not valid in a URL.';
  return problemResponse(error instanceof RequestError ? new Fault('invalid_path', detail) : toFault(error));
}

async function listen(http: ReturnType<typeof createHttpServer>, port: number): Promise<string> {
  try {
    await once(http.listen(port, '127.0.0.1'), 'listening');
  } catch (cause) {
    if (systemCodeOf(cause) !== 'EADDRINUSE') throw cause;
    throw new Fault('invalid_settings', `Port ${port} is in use. Set PORT to another.`, { cause });
  }
  const address = http.address();
  return `http://127.0.0.1:${typeof address === 'object' ? address?.port : port}`;
}
