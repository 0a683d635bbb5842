import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { rehearse } from '../rehearsal/rehearsal.ts';
import { readAssembly } from '../rehearsal/template.ts';
import { clientOf } from '../support/client.ts';
import { tempFolder } from '../support/folders.ts';
import { startMoto } from '../support/moto.ts';
import { usingModel, wakeful } from '../support/processes.ts';
import { resultsOf, say, startModel, systemOf, use } from '../support/scripts.ts';
import { TYPE_CHECK } from './type-check.ts';

function runnerIn(cwd) {
  const env = { ...process.env, NODE_ENV: '' };
  return (program, ...args) => execFileSync(program, args, { cwd, env, encoding: 'utf8' });
}

function folderOnDisk() {
  const folder = mkdtempSync(join(tmpdir(), 'wakeful-company-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** What the example's users get, before and after `upgrade` moves them to the second plan. */
async function useGarden({ fetcher, user, model, upgrade }) {
  const toolsOf = ({ tools }) => tools.map(({ name }) => name);
  model.will(
    say('Hello'),
    use('sowing_time', { crop: 'kale' }),
    use('sowing_time', { crop: 'Garlic' }),
    say('In autumn'),
  );

  await user.ask('Hello');
  await upgrade();
  expect(await user.ask('When do I sow garlic?')).toMatchObject({ reply: 'In autumn' });

  const [free, grower] = [model.requests[0], model.requests.at(-1)];
  expect([free.model, toolsOf(free).includes('sowing_time'), grower.model]).toEqual([
    'claude-haiku-5-5',
    false,
    'claude-sonnet-5-6',
  ]);
  expect(JSON.stringify(resultsOf(grower))).toMatch(/The calendar has only.*October to November/);
  expect(systemOf(grower)).toMatch(/^<operator_rules>.*mushroom.*Name: Sprout.*frost-check/s);
  expect(await user.get('/v1/crops')).toContain('garlic');
  expect((await user.get('/v1/usage')).day.capUsd).toBe(5);
  expect(await (await fetcher('/')).text()).toContain('<title>Garden</title>');
  expect((await fetcher('/icon-192.png')).status).toBe(200);
}

test('the example project installs the packed package, serves it, and runs its stack in the rehearsal', async () => {
  const folder = folderOnDisk();
  const run = runnerIn(folder);
  cpSync('examples/garden', folder, { recursive: true });
  const tarball = run('npm', 'pack', '--silent', resolve('.')).trim().split('\n').at(-1);
  run('npm', 'install', '--no-audit', '--no-fund', `./${tarball}`);
  run('npm', 'run', 'build');

  const model = await startModel();
  const env = {
    ...process.env,
    ...usingModel(model),
    PORT: '0',
    WAKEFUL_HOME: tempFolder(),
    WAKEFUL_EMBEDDINGS: 'off',
  };
  const [, ...args] = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
    .scripts.start.split('&& ')[1]
    .split(' ');
  const server = spawn(process.execPath, args, { cwd: folder, env });
  onTestFinished(() => void server.kill());
  const banner = String(await once(server.stdout, 'data'));
  const [, url, token] = /Open +(\S+)\/#token=(\S+)/.exec(banner);
  const fetcher = (path, init) => fetch(url + path, init);
  const admin = clientOf(fetcher, 'only-for-trying-the-example-on-a-laptop');
  expect(banner).not.toContain('Warning');
  await useGarden({
    fetcher,
    model,
    user: clientOf(fetcher, token),
    upgrade: () => admin.patch('/admin/v1/users/me', { plan: 'grower' }),
  });
  server.kill();
  await once(server, 'exit');

  run('npx', 'cdk', 'synth', '--quiet');
  const [moto, cloudModel] = await Promise.all([startMoto(), startModel()]);
  onTestFinished(moto.stop);
  const settings = { WAKEFUL_EMBEDDINGS: 'off' };
  const stack = await rehearse(readAssembly(join(folder, 'cdk.out'), 'garden'), {
    moto: moto.url,
    model: cloudModel,
    settings,
  });
  onTestFinished(stack.stop);
  const operate = async (...words) => {
    const env = { ...stack.operatorEnv, PASSWORD: 'Long-enough-1!' };
    const { stdout, stderr } = await wakeful(['admin', '--tenant', 'garden', ...words], env).ended;
    return stdout + stderr;
  };
  expect(await operate('add', 'ann@example.com', '--password-from', 'PASSWORD')).toMatch(/^Added/);
  const user = clientOf(
    stack.fetcher,
    (await operate('sign-in', 'ann@example.com', '--password-from', 'PASSWORD')).trim(),
  );
  await useGarden({
    fetcher: stack.fetcher,
    model: cloudModel,
    user,
    upgrade: () => operate('plan', 'ann@example.com', 'grower'),
  });
  expect(await operate('delete', 'ann@example.com', '--yes')).toContain('WAKEFUL_FEATURES=dist/sowing.js');
  expect(stack.services.denied).toEqual([]);
});

test('the TypeScript client packs alone, in under 1 MiB with what it needs, and has its types', () => {
  const folder = folderOnDisk();
  const run = runnerIn(folder);
  const tarball = runnerIn('.')('node', 'scripts/pack-client.js', folder).trim();
  writeFileSync(join(folder, 'package.json'), '{"type": "module"}');
  writeFileSync(
    join(folder, 'app.ts'),
    readFileSync('test/package/consumer/app.ts', 'utf8').replace('wakeful/client', 'wakeful-client'),
  );

  run('npm', 'install', '--no-audit', '--no-fund', `./${tarball}`);
  run(...TYPE_CHECK, '--typeRoots', resolve('node_modules/@types'), 'app.ts');

  const kib = Number.parseInt(run('du', '-sk', 'node_modules'), 10);
  console.log(`The client: ${statSync(join(folder, tarball)).size} bytes packed, ${kib} KiB installed`);
  expect(kib).toBeLessThan(1024);
  expect(
    run('node', '--input-type=module', '-e', "console.log(typeof (await import('wakeful-client')).Client)"),
  ).toBe('function\n');
});
