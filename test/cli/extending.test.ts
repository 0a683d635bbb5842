import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { nodeIn, serving } from '../releases/built.ts';
import { A } from '../support/client.ts';
import { tempFolder } from '../support/folders.ts';
import { usingModel } from '../support/processes.ts';
import { say, startModel, use } from '../support/scripts.ts';

const COPIED = ['bin', 'infra', 'lib', 'scripts', 'web', 'functions', 'package.json', 'tsconfig.json'];
const TSX = ['--import', 'tsx', '--import', './scripts/markdown-hooks.js'];

/** Changes a copy of the project, and then builds and checks it as `npm run check` does. */
async function changedProject(change) {
  const root = tempFolder();
  for (const name of COPIED) cpSync(name, join(root, name), { recursive: true });
  symlinkSync(resolve('node_modules'), join(root, 'node_modules'));
  const editList = (edit) =>
    writeFileSync(join(root, 'lib/app.ts'), edit(readFileSync('lib/app.ts', 'utf8')));
  change(root, editList);

  const outputOf = async (...args) => {
    const { stdout, stderr } = await nodeIn(root, args, { PATH: process.env.PATH }).ended;
    return stdout + stderr;
  };
  expect(await outputOf('scripts/build.js')).toBe('');
  expect(await outputOf(...TSX, 'scripts/client-types.ts')).toBe('');
  expect(await outputOf('node_modules/.bin/tsc')).toBe('');
  expect(await outputOf(...TSX, 'scripts/check-imports.ts')).toContain('Imports point one way');

  const model = await startModel();
  const env = { WAKEFUL_HOME: tempFolder(), WAKEFUL_EMBEDDINGS: 'off' };
  const { me } = await serving(root, { ...env, ...usingModel(model) });
  const wakeful = async (...args) => {
    const { stdout, stderr } = await nodeIn(root, ['bin/wakeful.js', ...args], env).ended;
    return stdout + stderr;
  };
  return { me, model, wakeful };
}

/** Each block of the page's example starts with the path of its file. */
function addExample(root, editList) {
  const blocks = readFileSync('docs/extending.md', 'utf8').matchAll(/^```ts\n\/\/ (lib\/\S+)\n(.*?)^```/gms);
  for (const [, path, code] of blocks) {
    mkdirSync(join(root, dirname(path)), { recursive: true });
    if (path === 'lib/app.ts') editList((list) => list.replace(/^\]\);/m, `${code}]);`));
    else writeFileSync(join(root, path), code);
  }
}

test("the manual's example works, and its record is forgotten, exported and deleted", {
  timeout: 180_000,
}, async () => {
  const { me, model, wakeful } = await changedProject(addExample);
  const ferry = { title: 'Ferry times', url: 'https://ferry.example/times' };
  const clinic = { title: 'Knee clinic', url: 'https://example.org/appointments' };
  const listed = async (agent = 'main') => (await me.get(`/v1/agents/${agent}/bookmarks`)).items;
  const { nextCursor } = await me.get('/v1/changes');
  model.will(use('bookmark', ferry), use('bookmark', clinic), say('Kept.'));

  expect(await me.ask('Keep these two')).toMatchObject({ reply: 'Kept.' });
  expect(await listed()).toEqual(expect.arrayContaining([ferry, clinic]));
  expect(await wakeful('bookmarks')).toContain('Ferry times  https://ferry.example/times');
  expect((await me.get(`/v1/changes?cursor=${nextCursor}`)).items).toContainEqual({
    what: 'bookmarks',
    agent: 'main',
  });

  const { matches } = await me.post(`${A}/memory/forget`, { text: 'knee clinic', dryRun: true });
  expect(matches).toMatchObject([{ kind: 'bookmark', text: 'Knee clinic', whole: true }]);
  await me.post(`${A}/memory/forget`, { text: 'knee clinic' });
  expect(await listed()).toEqual([ferry]);

  const folder = join(tempFolder(), 'export');
  expect(await wakeful('export', folder)).toContain('bookmarks 1');
  expect(JSON.parse(readFileSync(join(folder, 'bookmarks.json'), 'utf8'))).toMatchObject([{ value: ferry }]);
  await wakeful('import', folder, '--agent', 'copy');
  expect(await listed('copy')).toEqual([ferry]);

  await wakeful('agents', 'delete', 'copy', '--yes');
  await wakeful('agents', 'add', 'copy');
  expect([await listed('copy'), await listed()]).toEqual([[], [ferry]]);
});

test('a channel is removed by deleting its folder and its line', { timeout: 180_000 }, async () => {
  const { me, model, wakeful } = await changedProject((root, editList) => {
    rmSync(join(root, 'lib/channels/telegram'), { recursive: true });
    editList((list) => list.replace(/^.*telegram.*\n/m, ''));
  });
  model.will(say('Hello.'));

  expect(await me.ask('Hi')).toMatchObject({ reply: 'Hello.' });
  expect((await me.get('/v1/channels')).items.map(({ id }) => id)).toEqual(['slack', 'feishu']);
  expect(await wakeful('admin', '--help')).toMatch(/^(?!.*telegram).*dead-letters/s);
});

test('the command loads no package but its parser before it knows what to run', () => {
  const loaded = new Set();
  const follow = (file) => {
    for (const [, name] of readFileSync(join('dist', file), 'utf8').matchAll(
      /\b(?:import|from)\s*"([@\w.][^"\s]*)"/g,
    )) {
      if (!loaded.has(name) && loaded.add(name) && name.startsWith('.')) follow(name);
    }
  };

  follow('main.js');

  expect([...loaded].filter((name) => !/^(\.|node:)/.test(name))).toEqual(['commander']);
});
