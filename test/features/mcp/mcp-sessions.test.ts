import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { A } from '../../support/client.ts';
import { resultsOf } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';
import { resultsFor, said, serveFetch, startBrowser } from './mcp-servers.ts';

const call = (tool, input = {}) => ({
  name: 'connector_call',
  input: { tool: `web/${tool}`, arguments: input },
});
const [OPEN, LOOK] = [call('open', { page: 'Tides' }), call('look')];
const lastResult = ({ model }) => resultsOf(model.requests.at(-1)).at(-1).content;
const IN_NEW_SESSION = /^\[This call opened a new session.*\]\nNothing is open\.$/;

async function connect(user, { url }) {
  const connector = await user.post(`${A}/connectors`, { id: 'web', url });
  const marks = connector.tools.map(({ name }) => [name, { effect: 'read', output: 'trusted' }]);
  await user.patch(`${A}/connectors/web`, { tools: Object.fromEntries(marks) });
  return connector;
}

async function withBrowser(options) {
  const browser = await startBrowser();
  const world = await newWorld({ env: browser.env, ...options });
  await connect(world.alice, browser);
  browser.started = 0;
  return { browser, world };
}

test('a run has one session, which ends with the run, and the next run is told that it has a new one', async () => {
  const { browser, world } = await withBrowser();
  world.model.will({ tools: [OPEN] }, { tools: [LOOK] });

  await world.alice.ask('Open it, and look');
  expect([lastResult(world), browser.started, browser.sessions.size]).toEqual(['Tides is open.', 1, 0]);

  world.model.will({ tools: [LOOK] });
  await world.alice.ask('Look again');
  expect(lastResult(world)).toMatch(IN_NEW_SESSION);
});

test('runs that overlap share no session, whether of one user or of two', async () => {
  const { browser, world } = await withBrowser();
  const bob = await world.user('bob');
  await connect(bob, browser);
  const seenByOthers = [];
  world.model.will({ tools: [OPEN] }, async () => {
    for (const alice of [bob, world.alice])
      seenByOthers.push(...(await resultsFor({ ...world, alice }, LOOK)));
    return { tools: [LOOK] };
  });

  await world.alice.ask('Open it, and look');

  expect([...seenByOthers, lastResult(world)]).toEqual([
    'Nothing is open.',
    'Nothing is open.',
    'Tides is open.',
  ]);
});

test('a run that moves to another worker has a new session, and is told so', async () => {
  const { browser, world } = await withBrowser({ deadline: (given) => ({ ...given, timeLeftMs: () => 0 }) });
  world.model.will({ tools: [OPEN, LOOK] });

  await world.alice.ask('Open it, and look');

  expect(lastResult(world)).toMatch(IN_NEW_SESSION);
  await expect.poll(() => browser.sessions.size).toBe(0);
});

test.each([
  [404, [IN_NEW_SESSION, /^Nothing is open/]],
  [400, [/answered with the status 400/, IN_NEW_SESSION]],
])('a session that the server has ended, with a %i, is replaced', async (unknownStatus, expected) => {
  const { browser, world } = await withBrowser();
  browser.unknownStatus = unknownStatus;
  world.model.will({ tools: [OPEN] }, () => {
    browser.sessions.clear();
    return { tools: [LOOK, LOOK] };
  });

  await world.alice.ask('Open it, and look');

  expect(resultsOf(world.model.requests.at(-1)).slice(-2)).toMatchObject(
    expected.map((one) => ({ content: expect.stringMatching(one) })),
  );
});

test('a server that speaks only 2026-07-28 is listed and called, and its unusable tool is named', async () => {
  const inputSchema = z.object({ region: z.string().meta({ 'x-mcp-header': 'Region' }) });
  const handler = createMcpHandler(
    () => {
      const server = new McpServer({ name: 'tides', version: '1' });
      server.registerTool('tide', { inputSchema }, () => ({
        ...said('Two tides.'),
        structuredContent: [4, 6],
      }));
      return server;
    },
    { legacy: 'reject' },
  );
  const headers = [];
  const server = await serveFetch(async (request) => {
    headers.push(Object.fromEntries(request.headers));
    const response = await handler.fetch(request);
    if (request.headers.get('mcp-method') !== 'tools/list') return response;
    const answer = await response.json();
    answer.result.tools.push({ name: 'either', inputSchema: { oneOf: [] } });
    return Response.json(answer);
  });
  const world = await newWorld({ env: server.env });

  expect(await connect(world.alice, server)).toMatchObject({
    problem: null,
    tools: [{ name: 'tide' }],
    unusableTools: [{ name: 'either' }],
  });
  expect([...(await resultsFor(world, call('tide', { region: 'north' })))]).toEqual(['Two tides.\n\n[4,6]']);
  expect(headers.at(-1)).toMatchObject({ 'mcp-protocol-version': '2026-07-28', 'mcp-param-region': 'north' });
});
