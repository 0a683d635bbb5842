import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { commandClient, folderWith } from '../support/command-client.ts';
import { wakeful } from '../support/processes.ts';
import { say } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

test('the official MCP client finds a broken skill, and mends it', async () => {
  const world = await newWorld();
  world.model.small = say('OK');
  await world.alice.write('skills/trips/SKILL.md', '---\nname: trips\n---\n');
  const { env } = await commandClient(world.fetch, world.alice);
  const admin = new Client({ name: 'coder', version: '1' });
  await admin.connect(
    new StdioClientTransport({ command: process.execPath, args: ['bin/wakeful.js', 'mcp'], env }),
  );
  onTestFinished(() => admin.close());
  const call = async (name, input = {}) =>
    JSON.parse((await admin.callTool({ name, arguments: input })).content[0].text);
  const errors = async () => (await call('doctor')).findings.filter(({ status }) => status === 'error');

  expect(await errors()).toMatchObject([{ check: 'skills' }]);
  const { path } = (await call('list_skills')).items.find(({ status }) => status === 'broken');
  const { text, etag } = await call('read_file', { path });
  const content = text.replace('trips\n', 'trips\ndescription: Plans trips\n');
  expect(await admin.callTool({ name: 'write_file', arguments: { path, content } })).toMatchObject({
    isError: true,
  });
  await call('write_file', { path, content, etag });

  expect(await errors()).toEqual([]);
  expect((await call('list_skills')).items[0]).toMatchObject({ description: 'Plans trips', status: 'ready' });
  expect(await admin.callTool({ name: 'delete_file', arguments: { path: '../../../me' } })).toMatchObject({
    isError: true,
  });
});

test('the commands import, list, show history and say what is wrong', async () => {
  const world = await newWorld();
  const { env } = await commandClient(world.fetch, world.alice);
  const run = (...args) => wakeful(args, env).ended;

  const imported = await run(
    'import',
    folderWith({ 'SOUL.md': 'Be brave.\n', 'skills/a/SKILL.md': 'Does A.', '.env': 'x' }),
  );
  const [skills, diff, doctor, unsure] = await Promise.all([
    run('skills'),
    run('history', 'SOUL.md', '--diff'),
    wakeful(['doctor'], { ...env, WAKEFUL_TOKEN: 'stale' }).ended,
    run('delete-account'),
  ]);

  expect(imported.stdout).toContain(
    'Agent main\n  files: 2 created\n\nNot imported\n  It may hold secrets.\n    .env\n',
  );
  expect(imported.stdout).toContain('Ready for main: 1 of 1 skills');
  expect(skills.stdout).toMatch(
    /^a +workspace +ready +Does A\.\n +skills\/a\/SKILL\.md: It has no front matter/,
  );
  expect(diff.stdout).toMatch(/by import.*\+Be brave\./s);
  expect(doctor).toMatchObject({ code: 1, stdout: expect.stringMatching(/^error +server +.*token/) });
  expect(unsure).toMatchObject({ code: 1, stderr: expect.stringContaining('--yes') });
});
