import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { create } from 'tar';
import { expect, test } from 'vitest';
import { Unobtainable } from '../../lib/platform/local/model-files.ts';
import { fetchRuntime, RUNTIME_PACKAGES } from '../../lib/platform/local/onnx-runtime.ts';
import { tempFolder } from '../support/folders.ts';
import { serve } from '../support/loopback.ts';

const OWN = `bin/napi-v6/${process.platform}/${process.arch}/binding.node`;
const hashOf = (bytes) => `sha512-${createHash('sha512').update(bytes).digest('base64')}`;

function tarballOf(binary) {
  const cwd = tempFolder();
  const manifest = JSON.stringify({ name: 'runtime', version: '1.0.0', scripts: { postinstall: 'exit 1' } });
  const files = { 'package.json': manifest, [OWN]: binary, 'bin/napi-v6/plan9/mips/binding.node': 'other' };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, 'package', name)), { recursive: true });
    writeFileSync(join(cwd, 'package', name), text);
  }
  create({ cwd, file: join(cwd, 'all.tar'), sync: true }, ['package']);
  return readFileSync(join(cwd, 'all.tar'));
}

/** A private registry, named only in the user's .npmrc. It vouches for whatever it serves. */
async function withRegistry(served, pinned = served) {
  const registry = { asked: [], progress: [], isDown: false, cache: tempFolder() };
  const url = await serve((request, response) => {
    registry.asked.push(request.headers.authorization);
    if (registry.isDown) return response.writeHead(503).end();
    const dist = { tarball: `${url}/runtime.tgz`, integrity: hashOf(served) };
    const versions = { '1.0.0': { name: 'runtime', version: '1.0.0', dist } };
    response.end(request.url.endsWith('.tgz') ? served : JSON.stringify({ name: 'runtime', versions }));
  });
  const npmrc = join(tempFolder(), '.npmrc');
  writeFileSync(npmrc, `registry=${url}/\nnoproxy=127.0.0.1\n${url.slice(5)}/:_authToken=made-up\n`);
  // npm passes its own settings to the scripts that it runs, and they would outrank the file.
  const inherited = Object.keys(process.env).filter((name) => /^npm_config_/i.test(name));
  const environment = {
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    npm_config_userconfig: npmrc,
  };
  const packages = [{ name: 'runtime', version: '1.0.0', bytes: pinned.length, integrity: hashOf(pinned) }];
  const download = {
    signal: new AbortController().signal,
    onProgress: (share) => registry.progress.push(share),
  };
  return Object.assign(registry, {
    fetch: () => fetchRuntime(packages, join(registry.cache, 'one'), environment, download),
  });
}

test("the runtime comes from the user's registry once it is up, and only this system's binaries are kept", async () => {
  const registry = await withRegistry(tarballOf('genuine'));
  registry.isDown = true;
  await expect(registry.fetch()).rejects.toThrow('npm failed with E503');
  expect(readdirSync(registry.cache)).toEqual([]);

  registry.isDown = false;
  await registry.fetch();

  const folder = join(registry.cache, 'one/node_modules/runtime');
  expect(readFileSync(join(folder, OWN), 'utf8')).toBe('genuine');
  expect(readdirSync(join(folder, 'bin/napi-v6'))).toEqual([process.platform]);
  expect(readdirSync(registry.cache)).toEqual(['one']);
  expect(registry.progress.at(-1)).toBe(1);
  expect(new Set(registry.asked.splice(0))).toEqual(new Set(['Bearer made-up']));
  await registry.fetch();
  expect(registry.asked).toEqual([]);
});

test('a runtime that differs from the pinned one is never unpacked', async () => {
  const registry = await withRegistry(tarballOf('altered'), tarballOf('genuine'));

  await expect(registry.fetch()).rejects.toThrow(Unobtainable);

  expect(readdirSync(registry.cache)).toEqual([]);
});

test("the runtime's types are those of the pinned version", () => {
  const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
  const { version, integrity } = packages['node_modules/onnxruntime-common'];

  expect(RUNTIME_PACKAGES).toMatchObject([{ version }, { version, integrity }]);
});
