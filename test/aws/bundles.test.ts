import { randomBytes, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { PurgeQueueCommand, SQSClient } from '@aws-sdk/client-sqs';
import { expect, inject, test } from 'vitest';
import { exportTo } from '../../lib/features/transfer/cli/export.ts';
import { pause } from '../../lib/platform/clock.ts';
import { synthesize } from '../rehearsal/template.ts';
import { holdersOnAws, makeEverythingDue } from '../support/aws-resources.ts';
import { said, startBotApi } from '../support/bot-api.ts';
import { A } from '../support/client.ts';
import { commandClient, filesIn, folderWith } from '../support/command-client.ts';
import { deploy } from '../support/deployment.ts';
import { attachedTo, pdfOf, picture } from '../support/documents.ts';
import { tempFolder } from '../support/folders.ts';
import { MAIL_MARKS, mail, startOutside } from '../support/outside.ts';
import { wakeful } from '../support/processes.ts';
import { armedTimers, takeTimers } from '../support/scheduler.ts';
import { byKind, plan, resultsOf, say, use } from '../support/scripts.ts';
import { smallModel } from '../support/small-model.ts';

test('the api bundle keeps bytes whole and refuses bad input as the local server does', async () => {
  const { user, fetcher } = await deploy();
  const alice = await user('alice');
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));

  await alice.write('photos/50% #1?.bin', bytes);

  expect(await alice.bytes('photos/50% #1?.bin')).toEqual(bytes);
  expect((await alice.request('DELETE', `${A}/files/../../main`)).body.code).toBe('invalid_path');
  expect(await (await fetcher('/v1/me')).json()).toMatchObject({ code: 'token_missing' });
});

test('the heartbeat bundle rings again for a message whose ring was lost', async () => {
  const { lambdas, poller, user, variables } = await deploy();
  const alice = await user('alice');
  const run = await alice.send('Hello');
  await new SQSClient().send(new PurgeQueueCommand({ QueueUrl: variables.WAKEFUL_CHAT_QUEUE_URL }));
  await lambdas.heartbeat.invoke({});
  await poller.idle();
  expect(await alice.get(`/v1/runs/${run.id}`)).toMatchObject({ status: 'queued' });

  await makeEverythingDue(variables.WAKEFUL_TABLE);
  await lambdas.heartbeat.invoke({});
  await poller.idle();

  expect(await alice.get(`/v1/runs/${run.id}`)).toMatchObject({ status: 'succeeded' });
});

test('through the bundles, a spawned task runs in the background function, is reviewed, and is delivered', async () => {
  const { model, poller, user } = await deploy();
  const alice = await user('alice');
  const spawn = use('sessions_spawn', {
    task: 'Count the birds',
    taskName: '数鸟',
    criteria: ['Gives a number'],
  });
  model.otherwise = byKind({ chat: plan(spawn, say('Started.')), task: say('Nine.') });
  model.small = smallModel({ checks: [{ criterion: 1, met: true, reason: 'It does.' }] });

  await alice.send('Go');
  await poller.idle();

  expect(await alice.task('数鸟')).toMatchObject({ status: 'succeeded', verdicts: [{ passed: true }] });
  expect(await alice.inbox()).toEqual(['I’ve finished “Count the birds”:\n\nNine.']);
  expect((await alice.get(`${A}/sentinels`)).checkedAt).not.toBeNull();
});

test('a schedule that the turn bundle arms is fired through the schedule bundle, which arms the next', async () => {
  const { model, lambdas, poller, user, variables } = await deploy();
  const alice = await user('alice');
  const anchorMs = Date.now() + 20_000;
  model.will(
    use('cron', { action: 'add', schedule: { kind: 'cron', expr: '0 9 1 1 *' }, reminder: 'Happy new year' }),
  );
  await alice.addSchedule({ schedule: { kind: 'every', everyMs: 3_600_000, anchorMs }, reminder: 'Stretch' });
  await alice.send('Go');
  await poller.idle();
  await pause(anchorMs - Date.now());

  const [timer] = await takeTimers(variables, anchorMs + 1000);
  await Promise.all([lambdas.schedule.invoke(timer), lambdas.schedule.invoke(timer)]);
  await poller.idle();

  expect(await alice.inbox()).toEqual(['Stretch']);
  const armed = (await armedTimers(variables)).map(({ timer }) => new Date(timer.at).toISOString());
  expect(armed).toEqual([
    new Date(anchorMs + 3_600_000).toISOString(),
    expect.stringContaining('-01-01T09:00'),
  ]);
});

test('through the bundles, a page is read, the shell runs, and a connector is called with a sealed token', async () => {
  const outside = Object.assign(await startOutside(), {
    token: 'bearer-secret-1',
    pages: { '/a': '<h2>Tides</h2>' },
  });
  const { model, poller, user, variables } = await deploy(outside.env);
  const alice = await user('alice');
  await alice.post(`${A}/connectors`, {
    id: 'mail',
    url: `${outside.url}/mcp`,
    auth: { kind: 'bearer', token: outside.token },
  });
  await alice.patch(`${A}/connectors/mail`, MAIL_MARKS);
  const reading = [
    { name: 'web_fetch', input: { url: `${outside.url}/a` } },
    { name: 'bash', input: { command: 'echo hi | tee a.txt | rev' } },
    mail('read_mail'),
  ];
  model.will({ tools: reading }, { tools: [mail('send_mail', { to: 'ada@example.com' })] });

  await alice.send('Go');
  await poller.idle();
  expect(resultsOf(model.requests[2]).map(({ content }) => content)).toEqual(
    [/## Tides/, /^ih/, /No mail/, /^Pending/].map((one) => expect.stringMatching(one)),
  );
  await alice.post(`/v1/approvals/${(await alice.approvals())[0].id}`, { decision: 'approve' });
  await poller.idle();

  expect(outside.sent()).toEqual([{ to: 'ada@example.com' }]);
  expect(await holdersOnAws(variables, outside.token)).toEqual([]);
});

test("an import and an export keep within Lambda's payload limit, and the doctor runs in the background function", async () => {
  const { user, fetcher, model, poller } = await deploy();
  const alice = await user('alice');
  const { client, bring } = await commandClient(fetcher, alice);
  const sizes = [9_000_000, 2_790_000, 1_990_000, 1_990_000, 900_000];
  const source = folderWith({
    ...Object.fromEntries(sizes.map((size, index) => [`photos/${index}.jpg`, randomBytes(size)])),
    'skills/a/SKILL.md': 'Does A.',
  });
  model.small = say('OK');

  await bring(source);
  const { folder } = await exportTo(client, 'main', tempFolder());
  await alice.post(`${A}/doctor`, {});
  await poller.idle();

  expect(filesIn(join(folder, 'workspace'))).toMatchObject(filesIn(source));
  expect((await alice.request('GET', `${A}/files/photos/0.jpg`)).body.detail).toContain('Range');
  const { findings } = await alice.get(`${A}/doctor`);
  expect(findings.filter(({ status }) => status !== 'ok')).toMatchObject([
    { check: 'skills' },
    { check: 'sandbox', status: 'warning' },
  ]);
});

test('the api bundle serves the web app, and takes a photo and a PDF from Telegram', async () => {
  const bot = await startBotApi();
  const { ARN } = await new SecretsManager({ endpoint: inject('moto') }).createSecret({
    Name: randomUUID(),
    SecretString: bot.token,
  });
  const settings = join(folderWith({ 'bot.json': { telegram: { tokenSecret: ARN } } }), 'bot.json');
  const from = await synthesize(tempFolder(), { settings });
  const stack = await deploy({ WAKEFUL_TELEGRAM_URL: bot.env.WAKEFUL_TELEGRAM_URL }, { from });
  const { fetcher, poller, model } = stack;
  Object.assign(bot.files, { photo: await picture(3000, 2000).jpeg().toBuffer(), pdf: pdfOf(2) });
  await wakeful(['admin', 'telegram'], stack.operatorEnv).ended;
  expect(bot.calls.find(({ name }) => name === 'setMyCommands').commands[0].command).toBe('new');
  const { url, secret_token } = bot.calls.find(({ name }) => name === 'setWebhook');
  const { code } = await (await stack.user('alice')).post('/v1/channels/telegram/pairings', {});

  const photo = said(7, undefined, { photo: [{ file_id: 'photo' }] });
  for (const update of [
    said(7, `/start ${code}`),
    photo,
    photo,
    said(7, undefined, { document: { file_id: 'pdf' } }),
  ]) {
    await fetch(url, {
      method: 'POST',
      body: JSON.stringify(update),
      headers: { 'x-telegram-bot-api-secret-token': secret_token },
    });
    await poller.idle();
  }

  expect(bot.texts()).toEqual([expect.stringContaining('paired'), 'OK', 'OK']);
  expect(attachedTo(model.requests[1]).map(({ type }) => type)).toEqual(['image', 'document']);
  const script = await fetcher('/app.js', { headers: { 'accept-encoding': 'gzip' } });
  expect(gunzipSync(await script.arrayBuffer()).equals(readFileSync('dist/web/app.js'))).toBe(true);
  expect(await (await fetcher('/')).text()).toContain('app.js');
});
