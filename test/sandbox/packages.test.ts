import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { create } from 'tar';
import { expect, test } from 'vitest';
import { HOUR } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { tempFolder } from '../support/folders.ts';
import { REAL, startApi, withPrograms } from '../support/programs.ts';

function wheelOf(name) {
  const info = `${name}-1.0.dist-info`;
  const files = {
    [`${name}.py`]: `word = "${name} here"`,
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n`,
    [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`${info}/RECORD`]: '',
  };
  return zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)])));
}

function tarballOf(name) {
  const cwd = tempFolder();
  writeFileSync(join(cwd, 'package.json'), JSON.stringify({ name, version: '1.0.0' }));
  writeFileSync(join(cwd, 'index.js'), `module.exports = '${name} here';`);
  create({ cwd, file: join(cwd, 'all.tgz'), gzip: true, sync: true, prefix: 'package' }, [
    'package.json',
    'index.js',
  ]);
  return readFileSync(join(cwd, 'all.tgz'));
}

async function withIndex() {
  const index = await startApi();
  for (const name of ['alpha', 'beta']) {
    const wheel = `/files/${name}-1.0-py3-none-any.whl`;
    const version = { name, version: '1.0.0', dist: { tarball: `${index.origin}/files/${name}.tgz` } };
    Object.assign(index.routes, {
      [`/simple/${name}/`]: (_, response) =>
        response.writeHead(200, { 'content-type': 'text/html' }).end(`<a href="${wheel}">${name}</a>`),
      [wheel]: wheelOf(name),
      [`/npm/${name}`]: JSON.stringify({
        name,
        'dist-tags': { latest: '1.0.0' },
        versions: { '1.0.0': version },
      }),
      [`/files/${name}.tgz`]: tarballOf(name),
    });
  }
  const indexes = {
    WAKEFUL_PIP_INDEX: `${index.origin}/simple`,
    WAKEFUL_NPM_REGISTRY: `${index.origin}/npm/`,
  };
  return Object.assign(
    await withPrograms({ env: { ...REAL, ...indexes, WAKEFUL_FETCH_ALLOW: index.host } }),
    { index },
  );
}

const importing = (name) => `python3 -c 'import ${name}; print(${name}.word)'`;

test('pip and npm install for one agent, outside its workspace, and the packages outlast the sandbox', async () => {
  const world = await withIndex();
  const { alice, sh, index } = world;
  await alice.write('app/package.json', '{"dependencies":{"beta":"1"}}');
  await alice.write('use.mjs', 'import word from "alpha"; console.log(word);');
  await alice.post('/v1/agents', { id: 'work' });

  expect(await sh('pip install alpha')).toBe('(no output)');
  expect(await sh('npm install alpha && cd app && npm install')).toMatch(
    /added 1 package.*\[Changed: app\/package-lock.json\]$/s,
  );
  await world.idle();
  await world.restart();
  index.seen.length = 0;

  expect(await sh(`${importing('alpha')}; node use.mjs; cd app; node -p 'require("beta")'`)).toBe(
    'alpha here\nalpha here\nbeta here\n',
  );
  expect(index.seen).toEqual([]);
  expect((await alice.get(`${A}/files`)).items.filter(({ path }) => /alpha|beta/.test(path))).toEqual([]);
  expect(await sh(importing('alpha'), { agent: 'work' })).toContain('No module named');
});

test('a tainted install asks, and its packages reach no clean command', async () => {
  const { sh, approve, index } = await withIndex();
  await sh('pip install alpha');
  expect(await sh('pip install beta', { tainted: true })).toMatch(/^Pending/);
  expect(index.calls().join()).not.toContain('beta');
  await approve();

  const both = `${importing('alpha')}; ${importing('beta')}`;
  expect(await sh(both, { tainted: true })).toBe('alpha here\nbeta here\n');
  expect(await sh(both)).toMatch(/^alpha here\n.*No module named 'beta'/s);
});

test('an index is only read, and an archive that is no longer used is erased', async () => {
  const { sh, index, live, home } = await withIndex();
  expect(await sh(`curl -s -d secret ${index.origin}/upload`)).toContain('may only be read');
  for (const name of ['a', 'b']) await sh(`touch /packages/${name}`);
  await live(2 * HOUR);

  expect(readdirSync(join(home, 'users/alice/agents/main/packages'))).toHaveLength(1);
  expect([index.seen, await sh('ls /packages')]).toEqual([[], 'a\nb\n']);
});

test('with no index allowed, an install says so and asks nobody', async () => {
  const { alice, sh, idle } = await withPrograms({ env: REAL });
  expect(await sh('pip install --retries 0 alpha')).toContain(
    'This server allows no packages from https://pypi.org',
  );
  await idle();
  expect(await alice.inbox()).toEqual([]);
});
