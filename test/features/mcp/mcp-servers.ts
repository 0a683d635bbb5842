import { randomUUID } from 'node:crypto';
import { getRequestListener } from '@hono/node-server';
import { McpServer, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import { expect } from 'vitest';
import { z } from 'zod';
import { serve } from '../../support/loopback.ts';
import { resultsOf } from '../../support/scripts.ts';

/** What the model is given for each call, in a new conversation. */
export async function resultsFor({ alice, model }, ...tools) {
  model.will({ tools });
  const run = await alice.ask('Go', { session: `s${model.requests.length}` });
  expect(run.status).toBe('succeeded');
  return Object.assign(
    resultsOf(model.requests.at(-1)).map(({ content }) => content),
    { trust: run.trust },
  );
}

export const said = (text) => ({ content: [{ type: 'text', text }] });

export async function serveFetch(handler) {
  const url = await serve(getRequestListener(handler, { overrideGlobalObjects: false }));
  return { url, env: { WAKEFUL_FETCH_ALLOW: new URL(url).host } };
}

/** The SDK's server, with a page that is open in each session. `sessions` holds those that have not ended. */
export async function startBrowser() {
  const browser = { sessions: new Map(), started: 0, unknownStatus: 404 };
  const start = async () => {
    const server = new McpServer({ name: 'browser', version: '1' });
    let open = 'Nothing';
    server.registerTool('open', { inputSchema: z.object({ page: z.string() }) }, ({ page }) => {
      open = page;
      return said('Opened.');
    });
    server.registerTool('look', {}, () => said(`${open} is open.`));
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized(id) {
        browser.started++;
        browser.sessions.set(id, transport);
      },
      onsessionclosed: (id) => void browser.sessions.delete(id),
    });
    await server.connect(transport);
    return transport;
  };
  const served = await serveFetch(async (request) => {
    const id = request.headers.get('mcp-session-id');
    const transport = id ? browser.sessions.get(id) : await start();
    return transport?.handleRequest(request) ?? new Response(null, { status: browser.unknownStatus });
  });
  return Object.assign(browser, served);
}
