import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { node24 } from '../rehearsal/lambdas.ts';
import { pinned, RELEASES } from '../releases/pinned.ts';
import { importOfTypes } from '../releases/surface/exports.ts';
import { TYPE_CHECK } from './type-check.ts';

const { devDependencies, optionalDependencies, peerDependencies } = JSON.parse(
  readFileSync('package.json', 'utf8'),
);

const MAX_MIB = 450;

const SOURCES = {
  'a tarball': (run, folder) =>
    join(folder, run('npm', 'pack', '--silent', resolve('.')).trim().split('\n').at(-1)),
  'a git URL': () => `git+file://${resolve('.')}`,
};

test("LanceDB's binaries are of the version of its script", () => {
  const binaries = Object.entries(optionalDependencies).filter(([name]) => name.startsWith('@lancedb/'));

  expect(new Set(binaries.map(([, version]) => version))).toEqual(
    new Set([devDependencies['@lancedb/lancedb']]),
  );
});

test.each([
  ['a tarball', process.execPath, node24()],
  ['a git URL', node24(), process.execPath],
])(
  'installed from %s in an empty folder, it serves a turn and a search, and its exports have types',
  async (source, ...nodes) => {
    const folder = mkdtempSync(join(tmpdir(), 'wakeful-install-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const using = (node) => ({
      ...process.env,
      NODE_ENV: '',
      PATH: dirname(node) + delimiter + process.env.PATH,
      WAKEFUL_MODEL_CACHE: join(folder, 'models'),
    });
    const runWith =
      (env) =>
      (program, ...args) =>
        execFileSync(program, args, { cwd: folder, env, encoding: 'utf8' });
    const run = runWith(using(nodes[0]));
    writeFileSync(join(folder, 'package.json'), '{"type": "module"}');
    const [given, started] = [SOURCES[source](run, folder), performance.now()];

    run('npm', 'install', '--no-audit', '--no-fund', given);

    const seconds = Math.round((performance.now() - started) / 1000);
    expect(run('npx', 'wakeful', 'fetch-models')).toContain('is ready');
    const parts = ['node_modules', 'models/.runtime', 'models/Xenova', 'models/cross-encoder'];
    const [installed, runtime, ...models] = parts.map((path) => Number.parseInt(run('du', '-sm', path), 10));
    console.log(
      `From ${source}: ${installed} MiB in ${seconds} s, then ${runtime} of runtime and ${models.join(' and ')} of models`,
    );
    expect(installed + runtime).toBeLessThan(MAX_MIB);
    const tools = Object.entries({ ...peerDependencies, '@types/node': devDependencies['@types/node'] });
    run('npm', 'install', '--no-audit', '--no-fund', ...tools.map((pair) => pair.join('@')));
    cpSync('test/package/consumer', folder, { recursive: true });
    for (const release of RELEASES)
      writeFileSync(join(folder, `${release}.ts`), importOfTypes(pinned(release, 'types')));
    run(...TYPE_CHECK, 'app.ts', 'stack.ts', ...RELEASES.map((release) => `${release}.ts`));
    expect(run('node', 'stack.js')).toContain('8 functions');

    for (const [index, node] of nodes.entries()) {
      const env = {
        ...using(node),
        PORT: '0',
        WAKEFUL_HOME: join(folder, `home${index}`),
        ANTHROPIC_API_KEY: '',
      };
      const server = spawn(join(folder, 'node_modules/.bin/wakeful'), ['serve'], { env });
      onTestFinished(() => void server.kill());
      const [, url, token] = /Open +(\S+)#token=(\S+)/.exec(await once(server.stdout, 'data'));
      expect(runWith(env)('node', 'app.js', url, token)).toMatch(/Saved to MEMORY.md.*hybrid MEMORY.md/s);
      expect(await (await fetch(`${url}app.js`)).text()).toContain('Say hello');
      server.kill();
      await once(server, 'exit');
    }
  },
);
