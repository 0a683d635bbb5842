import { createHash } from 'node:crypto';
import { text as readBody } from 'node:stream/consumers';
import { serve } from './loopback.ts';

const object = (...names) => ({
  type: 'object',
  properties: Object.fromEntries(names.map((name) => [name, { type: 'string' }])),
});

export const MAIL_TOOLS = [
  { name: 'read_mail', description: 'Read the latest mail', inputSchema: object() },
  { name: 'save_draft', description: 'Save a draft of a mail', inputSchema: object('to', 'body') },
  { name: 'send_mail', description: 'Send a mail', inputSchema: object('to', 'body') },
];

export const MAIL_MARKS = {
  tools: { read_mail: { effect: 'read' }, save_draft: { effect: 'draft', output: 'trusted' } },
};

/** The world outside, on one loopback port: pages, both search providers, and a mail service over MCP with its sign-in server. */
export async function startOutside(start = serve) {
  const outside = {
    /** By path: text, or a function of the request and response. */
    pages: {},
    snippet: 'A result.',
    mail: 'No mail.',
    tools: MAIL_TOOLS,
    /** A whole result for each tool call, or a function of the request's id and the response. */
    result: undefined,
    /** The token that the mail service takes, if it needs one. */
    token: undefined,
    fetched: [],
    searches: [],
    calls: [],
    grants: [],
  };
  outside.url = await start(async (request, response) => {
    const url = new URL(request.url, outside.url);
    const body = await readBody(request);
    const reply = (json, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(json));
    const route =
      { '/search': searchRoute, '/mcp': mailRoute }[url.pathname] ??
      (/^\/(oauth|\.well-known)\//.test(url.pathname) ? signInRoute : pageRoute);
    await route(outside, { url, body, request, response, reply });
  });
  outside.env = {
    WAKEFUL_FETCH_ALLOW: new URL(outside.url).host,
    WAKEFUL_SEARCH: 'brave',
    WAKEFUL_SEARCH_URL: `${outside.url}/search`,
    WAKEFUL_SEARCH_API_KEY: 'test-key',
  };
  outside.sent = () => outside.calls.filter(({ name }) => name === 'send_mail').map((call) => call.arguments);
  return outside;
}

function pageRoute(outside, { url, request, response }) {
  outside.fetched.push(url.pathname + url.search);
  const page = outside.pages[url.pathname] ?? 'A page.';
  return typeof page === 'function'
    ? page(request, response)
    : response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(page);
}

function searchRoute(outside, { url, body, request: { method, headers }, reply }) {
  const isExa = method === 'POST';
  if (headers[isExa ? 'x-api-key' : 'x-subscription-token'] !== 'test-key') return reply({}, 401);
  outside.searches.push(isExa ? JSON.parse(body).query : url.searchParams.get('q'));
  const hits = [1, 2].map((number) => ({ title: `Hit ${number}`, url: `${outside.url}/hit${number}` }));
  reply(
    isExa
      ? { results: hits.map((hit) => ({ ...hit, text: outside.snippet })) }
      : { web: { results: hits.map((hit) => ({ ...hit, description: outside.snippet })) } },
  );
}

function mailRoute(outside, { body, request, response, reply }) {
  if (outside.token && request.headers.authorization !== `Bearer ${outside.token}`) {
    response.setHeader('www-authenticate', 'Bearer');
    return reply({ error: 'invalid_token' }, 401);
  }
  if (request.method !== 'POST') return response.writeHead(405).end();
  const { id, method, params } = JSON.parse(body);
  if (id === undefined) return response.writeHead(202).end();
  if (method === 'tools/call') outside.calls.push(params);
  if (method === 'tools/call' && outside.mail === 'drop') return response.destroy();
  if (method === 'tools/call' && typeof outside.result === 'function') return outside.result(id, response);
  const from = Number(params?.cursor ?? 0);
  const result = {
    initialize: {
      protocolVersion: '2025-06-18',
      capabilities: { tools: {}, resources: {}, extensions: { 'io.modelcontextprotocol/skills': {} } },
      serverInfo: { name: 'mail', version: '1' },
    },
    'tools/list': {
      tools: outside.tools.slice(from, from + 100),
      nextCursor: outside.tools.length > from + 100 ? String(from + 100) : undefined,
    },
    'tools/call': outside.result ?? {
      content: [{ type: 'text', text: params?.name === 'read_mail' ? outside.mail : 'Done.' }],
    },
    'skills/list': { skills: outside.skill ? [outside.skill.entry] : [] },
    'resources/read': {
      contents: [{ uri: params?.uri, text: outside.skill?.files[params?.uri?.split('/').at(-1)] }],
    },
  }[method];
  reply({
    jsonrpc: '2.0',
    id,
    ...(result ? { result } : { error: { code: -32_601, message: 'No such method' } }),
  });
}

/** Its code is the PKCE challenge, and each refresh token works once. */
function signInRoute(outside, { url: { pathname, origin }, body, request, reply }) {
  if (pathname.includes('oauth-protected-resource'))
    return reply({ resource: `${origin}/mcp`, authorization_servers: [origin] });
  if (pathname.includes('oauth-authorization-server')) {
    const endpoints = {
      authorization_endpoint: `${origin}/oauth/authorize`,
      token_endpoint: `${origin}/oauth/token`,
      registration_endpoint: `${origin}/oauth/register`,
    };
    return reply({
      issuer: origin,
      ...endpoints,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
    });
  }
  if (pathname === '/oauth/register') return reply({ ...JSON.parse(body), client_id: 'registered' }, 201);
  outside.clientCredentials = request.headers.authorization;
  const form = Object.fromEntries(new URLSearchParams(body));
  const challenge = createHash('sha256')
    .update(form.code_verifier ?? '')
    .digest('base64url');
  if (form.code !== challenge && form.refresh_token !== `refresh-secret-${outside.grants.length}`)
    return reply({ error: 'invalid_grant' }, 400);
  const number = outside.grants.push(form.grant_type);
  outside.token = `access-secret-${number}`;
  reply({
    access_token: outside.token,
    token_type: 'Bearer',
    expires_in: 3600,
    refresh_token: `refresh-secret-${number}`,
  });
}

/** Connects the mail service, with its reading and drafting tools marked. */
export async function connectMail(user, outside, level) {
  await user.post('/v1/agents/main/connectors', { id: 'mail', url: `${outside.url}/mcp` });
  await user.patch('/v1/agents/main/connectors/mail', MAIL_MARKS);
  if (level) await user.patch('/v1/agents/main/trust', { levels: { 'connector:mail': level } });
}

export const mail = (tool, input = {}) => ({
  name: 'connector_call',
  input: { tool: `mail/${tool}`, arguments: input },
});
