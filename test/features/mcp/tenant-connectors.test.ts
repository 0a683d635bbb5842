import { text } from 'node:stream/consumers';
import { jwtVerify } from 'jose';
import { expect, test } from 'vitest';
import { A } from '../../support/client.ts';
import { serve } from '../../support/loopback.ts';
import { resultsOf, say, use } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

const KEY = 'k'.repeat(32);

/** An MCP server whose tools answer with the user whom the header names. */
async function startShop() {
  const headers = [];
  const url = await serve(async (request, response) => {
    const { id, method, params } = JSON.parse((await text(request)) || '{}');
    const token = request.headers['wakeful-user'];
    headers.push(token);
    if (id === undefined) return response.writeHead(request.method === 'POST' ? 202 : 405).end();
    const who =
      token && (await jwtVerify(token, Buffer.from(KEY), { issuer: 'wakeful', audience: url })).payload.sub;
    const result = {
      initialize: {
        protocolVersion: params?.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: 'shop', version: '1' },
      },
      'tools/list': {
        tools: ['orders', 'refund'].map((name) => ({ name, inputSchema: { type: 'object' } })),
      },
      'tools/call': { content: [{ type: 'text', text: `Orders of ${who}` }] },
    }[method];
    return response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ jsonrpc: '2.0', id, result }));
  });
  return { url, headers };
}

async function withShop(more = {}) {
  const shop = await startShop();
  const connectors = [
    { id: 'shop', url: `${shop.url}/mcp`, tools: { orders: { effect: 'read', output: 'trusted' } } },
  ];
  const env = {
    WAKEFUL_CONNECTORS: JSON.stringify(connectors),
    WAKEFUL_CONNECTOR_KEY: KEY,
    WAKEFUL_FETCH_ALLOW: new URL(shop.url).host,
    ...more,
  };
  const world = await newWorld({ env });
  const call = async (user, tool) => {
    world.model.will(use('connector_call', { tool }), say('Done'));
    await user.ask('Go');
    return JSON.stringify(resultsOf(world.model.requests.at(-1)).at(-1));
  };
  return Object.assign(world, { shop, env, call });
}

test("every user has the tenant's connector, which is told who calls, and an unmarked tool still asks", async () => {
  const { alice, user, call } = await withShop();

  expect(await call(alice, 'shop/orders')).toContain('Orders of alice');
  expect(await call(await user('bob'), 'shop/orders')).toContain('Orders of bob');
  expect(await call(alice, 'shop/refund')).toContain('Pending');
});

test('a user cannot change it, their own connector to the same server is not vouched for, and it goes when it is withdrawn', async () => {
  const { alice, shop, env, restart } = await withShop();
  expect((await alice.get(`${A}/connectors`)).items).toMatchObject([{ id: 'shop', managed: true }]);

  const marking = { json: { tools: { refund: { effect: 'read' } } } };
  for (const request of [
    ['DELETE', `${A}/connectors/shop`],
    ['PATCH', `${A}/connectors/shop`, marking],
  ])
    expect((await alice.request(...request)).status).toBe(409);
  shop.headers.length = 0;
  await alice.post(`${A}/connectors`, { id: 'mine', url: `${shop.url}/mcp` });
  expect(new Set(shop.headers)).toEqual(new Set([undefined]));

  env.WAKEFUL_CONNECTORS = '';
  await restart();
  expect((await alice.get(`${A}/connectors`)).items).toMatchObject([{ id: 'mine', managed: false }]);
});

test("a plan can leave out a connector's tools", async () => {
  const { alice, call } = await withShop({ WAKEFUL_PLANS: '[{"name":"free","tools":{"deny":["shop/*"]}}]' });

  expect(await call(alice, 'shop/orders')).toContain('plan does not include');
});
