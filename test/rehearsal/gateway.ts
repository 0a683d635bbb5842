import { randomUUID } from 'node:crypto';

/** The template's methods, the most exact first, as API Gateway prefers them. */
function routesOf({ resources, functions }) {
  const parts = Object.fromEntries(
    resources('ApiGateway::Resource').map(({ id, Properties }) => [id, Properties]),
  );
  const pathOf = ({ Ref }) => (Ref ? `${pathOf(parts[Ref].ParentId)}/${parts[Ref].PathPart}` : '');
  const routes = resources('ApiGateway::Method').map(
    ({ Properties: { ResourceId, HttpMethod, Integration } }) => {
      const resource = pathOf(ResourceId) || '/';
      return {
        resource,
        method: HttpMethod,
        pattern: new RegExp(`^${resource.replace('{proxy+}', '.+').replace(/\{\w+\}/g, '[^/]+')}$`),
        streams: Integration.ResponseTransferMode === 'STREAM',
        name: Object.keys(functions).find((name) =>
          JSON.stringify(Integration.Uri).includes(`"${functions[name].id}"`),
        ),
      };
    },
  );
  const looseness = ({ resource, method }) =>
    (resource.includes('+') ? 100 - resource.length : 0) + Number(method === 'ANY');
  return routes.sort((a, b) => looseness(a) - looseness(b));
}

/** A `fetch` that takes a path, and goes through the template's routes. */
export function gateway(assembly, lambdas, onRequest) {
  const routes = routesOf(assembly);
  return async (target, init) => {
    const event = restEvent(target, init);
    const route = routes.find(
      ({ pattern, method }) => pattern.test(event.path) && ['ANY', event.httpMethod].includes(method),
    );
    if (!route) return Response.json({ message: 'Missing Authentication Token' }, { status: 403 });
    onRequest();
    const invoke = (onChunk) => lambdas[route.name].invoke({ ...event, resource: route.resource }, onChunk);
    return (route.streams ? streamed(invoke) : buffered(invoke)).catch(() =>
      Response.json({ message: 'Internal server error' }, { status: 502 }),
    );
  };
}

async function buffered(invoke) {
  const { statusCode, multiValueHeaders, body, isBase64Encoded } = await invoke();
  const bytes = [204, 304].includes(statusCode)
    ? null
    : Buffer.from(body, isBase64Encoded ? 'base64' : 'utf8');
  return new Response(bytes, { status: statusCode, headers: multiValueHeaders });
}

/** The first chunk is the metadata and eight zero bytes. */
function streamed(invoke) {
  const { readable, writable } = new TransformStream();
  const writer = writable.getWriter();
  let started = false;
  return new Promise((resolve, reject) => {
    const onChunk = (chunk) => {
      if (started) return void writer.write(chunk).catch(() => undefined);
      const { statusCode, headers } = JSON.parse(chunk.subarray(0, -8).toString());
      started = true;
      resolve(new Response(readable, { status: statusCode, headers }));
    };
    invoke(onChunk)
      .catch(reject)
      .then(() => writer.close().catch(() => undefined));
  });
}

/** Its path is still percent-encoded, and its body is base64 as every type is binary. */
function restEvent(target, { method = 'GET', headers = {}, body } = {}) {
  const [path, search] = target.split('?');
  const query = search ? Object.fromEntries(new URLSearchParams(search)) : null;
  const domainName = 'abcdef1234.execute-api.us-east-1.amazonaws.com';
  const { host: _, ...given } = headers;
  const all = { Host: domainName, 'X-Forwarded-Proto': 'https', ...given };
  const multi = (values) =>
    values && Object.fromEntries(Object.entries(values).map(([key, value]) => [key, [value]]));
  return {
    path,
    httpMethod: method,
    headers: all,
    multiValueHeaders: multi(all),
    queryStringParameters: query,
    multiValueQueryStringParameters: multi(query),
    requestContext: {
      domainName,
      httpMethod: method,
      identity: { sourceIp: '192.0.2.1' },
      path: `/api${path}`,
      requestId: randomUUID(),
      stage: 'api',
    },
    body: body === undefined || body.length === 0 ? null : Buffer.from(body).toString('base64'),
    isBase64Encoded: body !== undefined,
  };
}
