import { once } from 'node:events';
import { createServer, request as httpRequest } from 'node:http';
import { createServer as createHttp2Server } from 'node:http2';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { allows, needsOf } from './iam.ts';
import { microvmOperation } from './microvms.ts';

const JSON_TYPE = { 'content-type': 'application/x-amz-json-1.0' };

function refusal({ service }, status, code) {
  if (service === 's3' || service === 'sns') return { status, body: `<Error><Code>${code}</Code></Error>` };
  return {
    status,
    headers: { ...JSON_TYPE, 'x-amzn-errortype': code },
    body: JSON.stringify({ __type: code }),
  };
}

const FAULTS = {
  throttle: (call) =>
    call.service === 's3' ? refusal(call, 503, 'SlowDown') : refusal(call, 400, 'ThrottlingException'),
  fail: (call) => refusal(call, 500, 'InternalError'),
};

/**
 * Stands between the functions and moto. A function signs with its own name, so each call is recorded and held to its
 * policy. `fault(call)` may give `throttle`, `fail`, or `lose` for a call that takes effect and then fails.
 */
export async function startServices({ moto, grants, standIns, onCall }) {
  const services = { calls: [], denied: [], latencyMs: 0, fault: () => undefined };
  // DynamoDB answers a repeated transaction from its token, and moto does not.
  const committed = new Map();

  async function answer(call) {
    const denied = grants[call.caller] && call.needs.find((need) => !allows(grants[call.caller], need));
    if (denied) services.denied.push(`${call.caller} ${denied.action} ${denied.resource}`);
    if (denied) return refusal(call, 403, 'AccessDenied');
    const fault = grants[call.caller] && services.fault(call);
    if (FAULTS[fault]) return FAULTS[fault](call);
    const token = call.input.TransactItems && call.input.ClientRequestToken;
    const forward = () => passOn(moto, call);
    const response = committed.get(token) ?? (await (standIns[call.service]?.(call, forward) ?? forward()));
    if (token && response.status === 200) committed.set(token, response);
    return fault === 'lose' ? FAULTS.fail(call) : response;
  }

  async function handle(incoming, outgoing) {
    const startedAt = performance.now();
    const body = await buffer(incoming).catch(() => undefined);
    if (!body) return;
    const call = callOf(incoming, body);
    if (grants[call.caller] && services.latencyMs > 0) await sleep(services.latencyMs);
    const response = await answer(call);
    const { caller, service, operation, method, needs, input } = call;
    const sizes = {
      sent: body.length,
      received: response.body.length,
      items: input.TransactItems?.map((item) => JSON.stringify(item.Put?.Item ?? '').length),
    };
    if (grants[caller])
      services.calls.push({
        caller,
        service,
        operation: operation ?? method,
        needs,
        ...sizes,
        startedAt,
        endedAt: performance.now(),
      });
    // Under the simulated clock, a date would look like skew, and the SDK would repeat each call that finds nothing.
    outgoing.sendDate = false;
    outgoing.writeHead(response.status, response.headers).end(response.body);
    onCall(call);
  }

  // Bedrock's own client speaks only HTTP/2.
  const servers = [createServer(handle), createHttp2Server(handle)];
  await Promise.all(servers.map((server) => once(server.listen(0, '127.0.0.1').unref(), 'listening')));
  const [url, http2Url] = servers.map((server) => `http://127.0.0.1:${server.address().port}`);
  return Object.assign(services, {
    url,
    http2Url,
    stop: () => servers.map((server) => server.close().closeAllConnections?.()),
  });
}

function callOf({ method, url, headers }, body) {
  const [, caller, signed] =
    /Credential=([^/]+)\/\d+\/[^/]+\/([^/]+)/.exec(headers.authorization ?? '') ?? [];
  // A sign-in is not signed.
  const service = signed ?? 'cognito-idp';
  const isJson = service !== 's3' && headers['content-type']?.includes('json') && body.length > 0;
  const call = {
    ...{ caller, service, method, headers, body },
    url: new URL(url, 'http://aws'),
    path: url,
    operation: headers['x-amz-target']?.split('.').at(-1),
    input: isJson ? JSON.parse(body) : {},
    text: () => body.toString(),
  };
  call.operation ??= microvmOperation(call)?.name;
  return { ...call, needs: caller && caller !== 'testing' ? needsOf(call) : [] };
}

async function passOn(moto, { method, path, headers: { expect: _, ...headers }, body }) {
  const { hostname, port } = new URL(moto);
  const [response] = await once(
    httpRequest({ hostname, port, path, method, headers, agent: false }).end(body),
    'response',
  );
  const { connection: __, date: ___, ...kept } = response.headers;
  return { status: response.statusCode, headers: kept, body: await buffer(response) };
}
