import { execFile } from 'node:child_process';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import { serve } from '../support/loopback.ts';
import { startServer } from '../support/processes.ts';
import { pythonWith } from '../support/python.ts';

test('openapi-python-client makes every operation with no warning, and its client works', async () => {
  const [python, folder] = [
    pythonWith('test/package/python/requirements.txt', '.python-client'),
    tempFolder(),
  ];
  const mcp = await serve((_, response) => response.writeHead(404).end());
  const { url, me } = await startServer({
    WAKEFUL_HOME: tempFolder(),
    WAKEFUL_FETCH_ALLOW: new URL(mcp).host,
  });
  const run = (program, ...args) =>
    promisify(execFile)(program, args, { cwd: folder, env: { PATH: dirname(python), PYTHONPATH: folder } });

  const made = await run(
    join(dirname(python), 'openapi-python-client'),
    'generate',
    '--url',
    `${url}/openapi.json`,
    '--meta',
    'none',
  );
  expect(made.stdout + made.stderr).not.toMatch(/warning|error/i);
  const { stdout } = await run(python, resolve('test/package/python/use_client.py'), url, me.token, mcp);

  expect(stdout).toMatch(/^ConnectorDetail\nStartedEvent True .*I like tea.*\n\['DoneEvent'\]\n$/s);
});
