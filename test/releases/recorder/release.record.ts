// Run by main.ts. It is a test file, because the mocks live as long as a test and check what they are sent.
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homedir, hostname, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { create } from 'tar';
import { expect, test } from 'vitest';
import { assembly } from '../../support/deployment.ts';
import { tempFolder } from '../../support/folders.ts';
import { startModel } from '../../support/scripts.ts';
import { nodeIn } from '../built.ts';
import { dumpAwsData } from '../story/aws-data.ts';
import { tellFirstHalf } from '../story/first-half.ts';
import { serverOnAws } from '../story/on-aws.ts';
import { serverOnDisk } from '../story/on-disk.ts';
import { RECORDED_AT, startSurroundings } from '../story/surroundings.ts';
import { observeApi } from '../surface/api.ts';
import { observeCommands } from '../surface/commands.ts';
import { observeExports, observeTypes } from '../surface/exports.ts';
import { observeSettings, observeStacks } from '../surface/stack.ts';
import { checkedVariables, refusalOf, variablesInBundles, variablesInCommand } from '../surface/variables.ts';
import { TENANTS, VARIABLES } from './samples.ts';

const { RELEASE_ROOT: root, RELEASE_OUT: out } = process.env;

function expectNothingOfThisMachine(name, contents) {
  const folders = [root, resolve('.'), homedir(), tmpdir()].map((folder) => `${folder}/`);
  const marks = [...folders, 'wakeful-test-', `"${hostname()}"`];
  expect(
    marks.filter((mark) => contents.includes(mark)),
    name,
  ).toEqual([]);
}

function save(name, value) {
  const text = JSON.stringify(value);
  expectNothingOfThisMachine(name, text);
  writeFileSync(join(out, `${name}.json`), text);
}

test('the API, the commands and the exports', async () => {
  save('openapi', await observeApi(root));
  save('commands', await observeCommands(root));
  save('exports', await observeExports(root));
  save('types', observeTypes(root));
});

test('the variables', async () => {
  const inCommand = variablesInCommand(root);
  for (const variables of VARIABLES) expect(await refusalOf(root, variables)).toBeUndefined();
  // A server that starts with a bot's token calls Telegram.
  const probed = inCommand.filter((name) => name !== 'WAKEFUL_TELEGRAM_TOKEN');
  const checked = await checkedVariables(root, probed);
  save('variables', { inCommand, inBundles: variablesInBundles(assembly()), checked, accepted: VARIABLES });
});

test('the stack', async () => {
  save('tenant-settings', await observeSettings(root));
  save('stack', { tenants: TENANTS, stacks: await observeStacks(root, TENANTS) });
});

test('a data folder', async () => {
  const [home, model, surroundings] = [tempFolder(), await startModel(), await startSurroundings()];
  const server = await serverOnDisk(root, { home, now: RECORDED_AT, model, surroundings });

  await tellFirstHalf({ server, model, surroundings });

  expect(server.errors()).toEqual([]);
  // The address was this run's alone, and the next server makes a signing key of its own.
  for (const name of ['server.url', 'signing.key']) rmSync(join(home, name), { force: true });
  for (const path of readdirSync(home, { recursive: true }))
    if (statSync(join(home, path)).isFile()) expectNothingOfThisMachine(path, readFileSync(join(home, path)));
  await create({ file: join(out, 'data.tar.gz'), cwd: home, gzip: { level: 9 }, portable: true }, ['.']);
});

test('a table and a bucket', async () => {
  const surroundings = await startSurroundings();
  const server = await serverOnAws(assembly(), { now: RECORDED_AT, surroundings });
  const { model, variables, operatorEnv } = server.stack;
  await nodeIn(root, ['bin/wakeful.js', 'admin', 'telegram'], operatorEnv).ended;
  const { url, secret_token } = surroundings.bot.calls.find(({ name }) => name === 'setWebhook');
  server.webhook = { path: new URL(url).pathname, secret: secret_token };

  await tellFirstHalf({ server, model, surroundings });

  expect(server.errors()).toEqual([]);
  const data = { ...(await dumpAwsData(variables)), webhook: server.webhook };
  for (const { Key, base64 } of data.versions) expectNothingOfThisMachine(Key, Buffer.from(base64, 'base64'));
  expectNothingOfThisMachine('The table', JSON.stringify(data.items));
  writeFileSync(join(out, 'aws.json.gz'), gzipSync(JSON.stringify(data), { level: 9 }));
});
