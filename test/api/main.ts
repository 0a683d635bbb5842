// Runs Schemathesis against the built server. Arguments are passed on to it, such as `--seed 7`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { Client } from '../../lib/client/index.ts';
import { signLocalToken } from '../../lib/platform/local/local-identity.ts';
import { startOutside } from '../support/outside.ts';
import { pythonWith } from '../support/python.ts';
import { furnish } from './furnish.ts';

const USERS = ['keeps', 'deletes', 'erases-0', 'erases-1', 'erases-2', 'administered'];
const ADMIN_KEY = 'k'.repeat(32);

const OPTIONS = {
  checks: 'not_a_server_error,response_schema_conformance,status_code_conformance,content_type_conformance',
  phases: 'coverage,fuzzing',
  seed: 1,
  'max-examples': 50,
  'max-redirects': 0,
  'request-timeout': 30,
  'generation-database': 'none',
  'generation-with-security-parameters': false,
  'suppress-health-check': 'all',
  warnings: 'off',
};

const python = pythonWith('test/api/requirements.txt', '.schemathesis');
const home = mkdtempSync(join(tmpdir(), 'wakeful-api-'));
const mock = await startOutside(async (handler) => {
  const http = createServer((request, response) =>
    handler(request, response).catch(() => response.destroy()),
  );
  await once(http.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${http.address().port}`;
});

const server = spawn(
  process.execPath,
  ['--require', './test/api/no-network.cjs', 'bin/wakeful.js', 'serve'],
  {
    env: {
      PORT: '0',
      ONLY_PORT: new URL(mock.url).port,
      WAKEFUL_HOME: home,
      WAKEFUL_EMBEDDINGS: 'off',
      WAKEFUL_RATE_LIMIT: 'off',
      WAKEFUL_ADMIN_KEY: ADMIN_KEY,
      WAKEFUL_FETCH_ALLOW: new URL(mock.url).host,
    },
  },
);
const exited = once(server, 'exit');
process.once('exit', () => server.kill());
createInterface(server.stderr).on(
  'line',
  (line) => /"level":"(info|warn)"/.test(line) || console.error(line),
);

try {
  const [banner] = await Promise.race([once(server.stdout, 'data'), exited]);
  const [url] = String(banner).match(/http:\S+/) ?? [];
  if (!url) throw new Error('The server did not start.');
  const users = {};
  for (const id of USERS) {
    const token = await signLocalToken(home, id, 1);
    users[id] = await furnish(new Client({ url, token }), token, mock.url);
  }
  const options = Object.entries(OPTIONS).map(([name, value]) => `--${name}=${value}`);
  const fuzzer = spawn(
    python,
    ['-B', '-m', 'schemathesis.cli', 'run', `${url}/openapi.json`, ...options, ...process.argv.slice(2)],
    {
      cwd: home,
      stdio: 'inherit',
      env: {
        PYTHONUTF8: '1',
        PYTHONHASHSEED: '0',
        SCHEMATHESIS_HOOKS: resolve('test/api/hooks.py'),
        FIXTURES: JSON.stringify({ mock: mock.url, users, adminKey: ADMIN_KEY }),
      },
    },
  );
  process.exitCode = (await once(fuzzer, 'exit'))[0] ?? 1;
} finally {
  server.kill();
  await exited;
  rmSync(home, { recursive: true });
}
