import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../support/command-client.ts';
import { tempFolder } from '../support/folders.ts';
import { startServer, usingModel, wakeful } from '../support/processes.ts';
import { say, startModel, use } from '../support/scripts.ts';

test("the chat names the agent's files, and download saves them without overwriting or hiding any", async () => {
  const model = await startModel();
  const env = { WAKEFUL_HOME: tempFolder() };
  const { me } = await startServer({ ...env, ...usingModel(model) });
  const folder = folderWith({ 'sum.csv': 'mine' });
  await me.write('out/sum.csv', 'theirs');
  await me.write('.profile', 'echo');
  model.will(use('attach', { path: 'out/sum.csv' }), use('attach', { path: '.profile' }), say('Here.'));

  const none = await wakeful(['download', '--to', folder], env).ended;
  const { stderr } = await wakeful(['chat', 'Sum it'], env).ended;
  const [, path] = /\[sum\.csv, 6 bytes\. Save it with: wakeful download (\S+)\]/.exec(stderr);
  await wakeful(['download', path, '--to', folder], env).ended;
  await wakeful(['download', '--to', folder], env).ended;

  expect([none.code, none.stderr]).toEqual([1, expect.stringContaining('has sent no file')]);
  const saved = readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]);
  expect(Object.fromEntries(saved)).toEqual({
    'sum.csv': 'mine',
    'sum (2).csv': 'theirs',
    'sum (3).csv': 'theirs',
    _profile: 'echo',
  });
});
