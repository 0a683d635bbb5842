import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { expect, inject, test } from 'vitest';
import { HOUR, iso, MINUTE, SimulatedClock } from '../../lib/platform/clock.ts';
import { lint, synthesize } from '../rehearsal/template.ts';
import { newBrowser } from '../support/browser.ts';
import { A, clientOf } from '../support/client.ts';
import { folderWith } from '../support/command-client.ts';
import { assembly, deploy } from '../support/deployment.ts';
import { tempFolder } from '../support/folders.ts';
import { serve } from '../support/loopback.ts';
import { API_KEY } from '../support/model-server.ts';
import { wakeful } from '../support/processes.ts';
import { say, use } from '../support/scripts.ts';

async function withUser(stack) {
  const admin = async (...words) =>
    (await wakeful(['admin', ...words], { ...stack.operatorEnv, PASSWORD: 'Long-enough-1!' }).ended).stdout;
  await admin('add', 'ann@example.com', '--password-from', 'PASSWORD');
  const ann = clientOf(
    stack.fetcher,
    (await admin('sign-in', 'ann@example.com', '--password-from', 'PASSWORD')).trim(),
  );
  return { admin, ann };
}

/** Runs one of the stack's saved queries, as far as its equalities and its fields. */
function savedQuery(stack, assembly, name, values) {
  const { QueryString } = assembly
    .resources('Logs::QueryDefinition')
    .find(({ Properties }) => Properties.Name.endsWith(name)).Properties;
  const conditions = [...QueryString.matchAll(/(\w+) = "(.*?)"/g)].map(([, field, value]) => [
    field,
    values[value] ?? value,
  ]);
  const fields = /^fields (.*)/.exec(QueryString)[1].split(', ');
  const found = stack.logs.filter((line) => conditions.every(([field, value]) => line[field] === value));
  return found.map((line) =>
    Object.fromEntries(fields.flatMap((field) => (field in line ? [[field, line[field]]] : []))),
  );
}

test("a lost push and a slow tool are each explained by the runbook's steps", async () => {
  const site = await serve(async ({ url }, response) =>
    url === '/push' ? response.writeHead(410).end() : sleep(3000).then(() => response.end('Late')),
  );
  const clock = new SimulatedClock(Date.now());
  const stack = await deploy(
    { WAKEFUL_FETCH_ALLOW: new URL(site).host, WAKEFUL_EMBEDDINGS: 'off' },
    { polling: true, clock },
  );
  const { admin, ann } = await withUser(stack);
  await ann.post('/v1/devices', { ...newBrowser(`${site}/push`).device, replies: false });
  await ann.post(`${A}/schedules`, {
    schedule: { kind: 'at', at: iso(clock.now() + MINUTE) },
    reminder: 'zanzibar',
  });
  clock.moveTo(clock.now() + 2 * MINUTE);
  await stack.fireTimers();
  await stack.poller.idle();
  stack.model.will(use('web_fetch', { url: `${site}/page` }), say('Read'));
  const { id } = await ann.ask(`Read ${site}/page`);

  // "A reminder never came"
  const report = await admin('inspect', 'ann@example.com');
  expect(report).toMatch(
    /DEVICES: none.*SCHEDULE RUNS.*posted.*DELIVERIES.*gone +main +\w+ +reminder +webpush +\w+ +unsubscribed/s,
  );
  expect(report).not.toContain('zanzibar');
  expect(stack.logs.filter((line) => line.DeliveriesToGone === 1)).toHaveLength(1);

  // "A turn was slow"
  const user = /ACCOUNT\n.*\n(\S+)/.exec(report)[1];
  const { run } = savedQuery(stack, assembly(), 'One user', { USER_ID: user }).findLast(
    ({ event }) => event === 'run.ended',
  );
  const steps = savedQuery(stack, assembly(), 'One run', { run_ID: run }).filter(
    ({ event, ms }) => ms && event !== 'run.ended',
  );
  expect([run, steps.sort((a, b) => b.ms - a.ms)[0]]).toMatchObject([
    id,
    { event: 'tool.called', tool: 'web_fetch' },
  ]);

  await admin('pause');
  clock.moveTo(Date.now() + 3 * HOUR);
  await stack.lambdas.heartbeat.invoke({});
  await expect.poll(() => stack.logs.at(-1).PausedTime).toBeGreaterThan(2 * HOUR);
});

test('a company tenant has sign-up, the admin API and webhooks, and a deleted account leaves its pool', async () => {
  const events = [];
  const backend = await serve(
    async (request, response) => events.push(await json(request)) && response.end(),
  );
  const manager = new SecretsManager({ endpoint: inject('moto') });
  const secretWith = async (SecretString) =>
    (await manager.createSecret({ Name: randomUUID(), SecretString })).ARN;
  const [key, clientSecret] = ['k'.repeat(32), await secretWith('social')];
  const settings = {
    signIn: {
      selfSignUp: true,
      google: { clientId: 'id', clientSecret },
      apple: { clientId: 'id', teamId: 'team', keyId: 'key', privateKeySecret: clientSecret },
      oidc: [{ name: 'Microsoft', issuer: 'https://issuer.example', clientId: 'id', clientSecret }],
    },
    plans: [{ name: 'free' }, { name: 'pro' }],
    webhookUrl: 'https://backend.example/events',
    secrets: {
      WAKEFUL_ADMIN_KEY: await secretWith(key),
      WAKEFUL_WEBHOOK_KEY: await secretWith(`whsec_${key}`),
    },
  };
  const from = await synthesize(tempFolder(), {
    settings: join(folderWith({ 'company.json': settings }), 'company.json'),
  });
  const propertiesOf = (type) => from.resources(`Cognito::${type}`)[0].Properties;
  expect(lint(from)).toBe('0');
  expect(propertiesOf('UserPool')).toMatchObject({
    AdminCreateUserConfig: { AllowAdminCreateUserOnly: false },
    AutoVerifiedAttributes: ['email'],
  });
  expect(propertiesOf('UserPoolClient').SupportedIdentityProviders).toHaveLength(4);

  const stack = await deploy(
    { WAKEFUL_WEBHOOK_URL: backend, WAKEFUL_EMBEDDINGS: 'off' },
    { from, polling: true },
  );
  const [{ admin, ann }, api] = [await withUser(stack), clientOf(stack.fetcher, key)];
  const bo = await api.post('/admin/v1/users', { email: 'bo@example.com', plan: 'pro' });
  await ann.get('/v1/push');
  await ann.ask('Hello');
  expect((await api.get('/admin/v1/users')).items.map(({ plan }) => plan).sort()).toEqual(['free', 'pro']);
  expect((await api.request('POST', '/admin/v1/users', { json: { email: 'bo@example.com' } })).status).toBe(
    409,
  );
  await manager.putSecretValue({
    SecretId: stack.variables.WAKEFUL_DATA_KEY_SECRET,
    SecretString: `new,${API_KEY}`,
  });
  expect(await admin('reseal')).toContain('first key: 1');

  await ann.request('DELETE', '/v1/me');
  await api.request('DELETE', `/admin/v1/users/${bo.id}`);
  await stack.poller.idle();
  stack.lambdas.api.recycle();

  expect(await admin('users')).toBe('There are no users.\n');
  expect((await ann.request('GET', '/v1/agents')).status).toBe(403);
  expect(events.filter(({ type }) => type === 'user.deleted')).toHaveLength(2);
});
