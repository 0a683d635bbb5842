import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SNS } from '@aws-sdk/client-sns';
import { expect, test } from 'vitest';
import { lint, synthesize } from '../rehearsal/template.ts';
import { assembly, deploy } from '../support/deployment.ts';
import { tempFolder } from '../support/folders.ts';

const arn = (service, name) => `arn:aws:${service}:us-east-1:123456789012:${name}`;

const EVERYTHING = {
  region: 'us-east-1',
  models: { provider: 'bedrock' },
  reranker: { kind: 'bedrock' },
  search: { provider: 'brave', keySecret: arn('secretsmanager', 'secret:search-AbCdEf') },
  budgets: { userDailyUsd: 5, tenantDailyUsd: 100 },
  identity: { issuer: 'https://id.example.com', audiences: ['app'] },
  push: { fcm: arn('sns', 'app/GCM/acme') },
  sandbox: { dailySeconds: 600, pipIndex: 'https://pypi.org/simple', memoryMb: 4096, diskMb: 2048 },
  allowedOrigins: ['https://app.example.com'],
  alarmEmail: 'operator@example.com',
  domain: {
    name: 'agents.example.com',
    certificateArn: arn('acm', 'certificate/11111111-1111-1111-1111-111111111111'),
  },
};

/** The names that a template fixes. Any other is made up by CloudFormation. */
const fixedNames = ({ template }) =>
  Object.values(template.Resources).flatMap(({ Type, Properties = {} }) =>
    Object.entries(Properties).flatMap(([key, value]) =>
      /^(Function|Table|Bucket|Queue|Topic|Role|Alarm|Dashboard|LogGroup|UserPool)?Name$/.test(key) &&
      typeof value === 'string'
        ? `${Type} ${value}`
        : [],
    ),
  );

test('a tenant with every setting is clean, shares no name with another, answers through Bedrock and pushes', async () => {
  const folder = tempFolder();
  const settings = join(folder, 'acme.json');
  writeFileSync(settings, JSON.stringify(EVERYTHING));

  const acme = await synthesize(folder, { tenant: 'acme', settings });

  expect([lint(acme), acme.validation.pluginReports]).toEqual(['0', []]);
  expect(acme.resources('Cognito::UserPool')).toEqual([]);
  expect(acme.image).toMatchObject({
    Resources: [{ MinimumMemoryInMiB: 4096 }],
    EnvironmentVariables: [{ Value: '2048' }],
  });
  expect(acme.functions.turn.Environment.Variables).toMatchObject({
    WAKEFUL_SANDBOX_DAILY_SECONDS: '600',
    WAKEFUL_PIP_INDEX: 'https://pypi.org/simple',
  });
  expect(fixedNames(acme).length).toBeGreaterThan(5);
  expect(fixedNames(acme).filter((name) => fixedNames(assembly()).includes(name))).toEqual([]);
  const { user, model, fetcher, poller, services, embedded } = await deploy(
    {},
    { from: acme, polling: true },
  );
  await new SNS().createPlatformApplication({
    Name: 'acme',
    Platform: 'GCM',
    Attributes: { PlatformCredential: 'none' },
  });
  const alice = await user('alice');
  const device = await alice.post('/v1/devices', { platform: 'fcm', token: 'phone' });
  expect(await alice.ask('Hello')).toMatchObject({ status: 'succeeded', reply: 'OK' });
  expect(model.requests[0].model).toMatch(/^global\.anthropic\.claude/);
  await poller.idle();
  expect((await alice.request('DELETE', `/v1/devices/${device.id}`)).status).toBe(204);
  expect(services.calls.flatMap(({ needs }) => needs).map(({ action }) => action)).toContain('sns:Publish');
  await alice.write('house.md', 'The boiler was serviced in May.');
  expect(await alice.search('boiler')).toMatchObject({ items: [{ path: 'house.md' }] });
  expect(embedded.at(-1)).toMatchObject({
    path: '/model/cohere.rerank-v3-5:0/invoke',
    query: 'boiler',
    api_version: 2,
  });
  expect((await alice.get('/v1/usage')).items).toContainEqual(
    expect.objectContaining({ kind: 'rerank', costUsd: 0.002 }),
  );
  const preflight = await fetcher('/v1/runs/1/events', {
    method: 'OPTIONS',
    headers: { origin: 'https://app.example.com', 'access-control-request-method': 'GET' },
  });
  expect(preflight.headers.get('access-control-allow-origin')).toBe('https://app.example.com');
});
