import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { handle } from 'hono/aws-lambda';
import { expect, test } from 'vitest';
import { readSettings } from '../../lib/core/runs/settings.ts';
import { createServer } from '../../lib/http/server.ts';
import { tempFolder } from '../support/folders.ts';
import { newPlatform } from '../support/storage.ts';

/** API Gateway takes the stage off `path`, and leaves it on that of the request's context. */
async function throughGateway(asked, path) {
  const folder = tempFolder();
  for (const name of ['index.html', 'app.js']) writeFileSync(join(folder, name), name);
  const server = await createServer(await newPlatform(), [], {
    maxHoldMs: 0,
    settings: readSettings({}),
    webFolder: pathToFileURL(`${folder}/`),
  });
  const requestContext = { path: asked, domainName: 'gateway.example' };
  return handle(server)({ httpMethod: 'GET', path, headers: {}, requestContext });
}

test("the web app's address without the slash after the stage leads to the one with it", async () => {
  const { statusCode, headers } = await throughGateway('/api', '/');

  expect(statusCode).toBe(302);
  expect(new URL(headers.location, 'https://gateway.example/api').pathname).toBe('/api/');
});

test.each([
  ['/api/', '/', 'index.html'],
  ['/api/app.js', '/app.js', 'app.js'],
  ['/', '/', 'index.html'],
])('%s is served with no redirect', async (asked, path, body) => {
  expect(await throughGateway(asked, path)).toMatchObject({ statusCode: 200, body });
});
